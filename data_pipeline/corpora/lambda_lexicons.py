"""Linkers that turn raw questions into the markers of the preprocessed λ-calculus corpora.

They are learned from the raw training files, which overlap the query split's test side. They serve
prediction only, and must never touch a reported score.
"""

import pathlib
import re
import time
from collections.abc import Callable

from data_pipeline.entities import Entry, Linker, learn_linker, read_lexicon
from data_pipeline.files import SourceFile, fetch, read_lines
from data_pipeline.files.downloads import UNIMER
from data_pipeline.formalisms import LambdaCalculus, Tree
from data_pipeline.formalisms.tree import entities
from data_pipeline.text import tokenize

_LAMBDA = LambdaCalculus()

# The preprocessed corpora leave the other kinds, such as `morning:pd`, to the parser.
_ATIS_KINDS = ("ac", "al", "ap", "ci", "da", "dn", "do", "fb", "fn", "mn", "rc", "st", "ti", "yr")
# Its markers do not take in these words, as the lexicon's phrases do: "fare code fb0".
_ATIS_CUES = {"aircraft", "code", "fare", "restriction", "restrictions"}
_ATIS_COLUMNS = {
    "al": ("airline_code",),
    "ap": ("airport_code",),
    "ci": ("city_name",),
    "dn": ("day_number",),
    "mn": ("month_number",),
    "ti": ("departure_time", "arrival_time"),
}
_GEO_KINDS = ("c", "co", "m", "n", "r", "s")

_RAW_ATIS = SourceFile(
    "atis_lambda/atis_lambda_train.tsv",
    f"{UNIMER}/atis/atis_lambda_train.tsv",
    "5858bfd5592cd217db2d315322ada3cc42251adee6dc505b0446f6b27de2c722",
)
_ATIS_LEXICON = SourceFile(
    "atis_lambda/lexicon.txt",
    f"{UNIMER}/atis/db/lexicon.txt",
    "4606ddbbf6128287b10d56765031a7935167ccc1623b6d9063a0972f201740ce",
)
_RAW_GEO = SourceFile(
    "geo_lambda/geo_lambda_calculus_train.tsv",
    f"{UNIMER}/geo/geo_lambda_calculus_train.tsv",
    "77643b53ab83368a8c9d6aee9457947af9ca8ff4115cdc62b24f47026a5cdbe5",
)


def atis_linker() -> Linker:
    """Returns the linker for `atis_lambda`: "Boston" is ci0, which stands for `boston:ci`."""
    train, lexicon = fetch([_RAW_ATIS, _ATIS_LEXICON])
    pairs = _read(train, lambda meaning: meaning.replace(":_", ":"))
    entries = [e for e in read_lexicon(lexicon) if _ATIS_CUES.isdisjoint(e.phrase.split())]
    return learn_linker(pairs, _LAMBDA, entries, kinds=_ATIS_KINDS, spans=False)


def atis_sql_entries() -> list[Entry]:
    """Returns how the values of `atis_sql` are said, for `learn_marker_linker`."""
    (lexicon,) = fetch([_ATIS_LEXICON])
    entries = []
    for entry in read_lexicon(lexicon):
        name, _, kind = entry.constant.partition(":")
        value = (
            str(time.strptime(name, "%B").tm_mon)
            if kind == "mn"
            else name.replace("_", " ").upper()
        )
        value = re.sub("^ST ", "ST. ", value)
        entries += [Entry(entry.phrase, value, column) for column in _ATIS_COLUMNS.get(kind, ())]
    return entries


def geo_linker() -> Linker:
    """Returns the linker for `geo_lambda`: "Texas" is s0, which stands for `texas:s`."""
    (train,) = fetch([_RAW_GEO])
    # The preprocessed corpus counts places as mountains, and takes "named" into a name's marker.
    pairs = _read(train, lambda meaning: meaning.replace(":p)", ":m)").replace(":p ", ":m "))
    names = [leaf for _, tree in pairs for leaf in entities(tree) if leaf.kind == "n"]
    entries = [
        Entry(f"{verb} {name.phrase}", name.token) for name in names for verb in ("named", "called")
    ]
    return learn_linker(pairs, _LAMBDA, entries, kinds=_GEO_KINDS, spans=False)


def _read(path: pathlib.Path, retype: Callable[[str], str]) -> list[tuple[list[str], Tree]]:
    rows = (line.split("\t") for line in read_lines(path))
    return [(tokenize(utterance), _LAMBDA.parse(retype(meaning))) for utterance, meaning in rows]
