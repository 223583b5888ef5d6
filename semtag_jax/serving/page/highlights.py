"""Gives one label to the words of a question and to the part of its meaning that they gave.

It reads only what every family's `Parse` has, and the meaning's tree.
"""

import collections
import difflib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from data_pipeline import MeaningError
from data_pipeline.batches import Preprocessor
from data_pipeline.formalisms import Leaf, Role, tree
from semtag_jax.prediction import Parse
from semtag_jax.serving.page import labels, places

_NAME = re.compile(r"\w+")
_TOKEN = re.compile(r"\w+|\W")
# A meaning that is longer than a line gets a new one at each clause of SQL.
_LINE_LENGTH = 80
_JOIN_KINDS = ("LEFT", "RIGHT", "FULL", "INNER", "OUTER", "CROSS", "NATURAL")
_CLAUSES = ("FROM", "JOIN", *_JOIN_KINDS, "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT")


class Mark(NamedTuple):
    """The characters of a question from `start` up to `end`, and what they stand for."""

    start: int
    end: int
    label: str


class Highlights(NamedTuple):
    """What the page colours.

    Attributes:
        marks: On the question, from left to right. One may lie within another.
        pieces: The meaning's text in pieces, each with its label or None. It may have more lines.
    """

    marks: list[Mark]
    pieces: list[tuple[str, str | None]]


def of(question: str, parse: Parse, preprocessor: Preprocessor) -> Highlights:
    """Returns the highlights of a parse. If it is malformed, only its question has any."""
    written = parse.meaning or parse.guess
    try:
        meaning = preprocessor.parse(written)
    except MeaningError:
        marks = [Mark(span.start, span.end, span.role) for span in parse.spans]
        return Highlights(_ordered(marks + _tags(question, parse, marks)), [(written, None)])
    spans = places.of_values(question, parse.spans, meaning, preprocessor)
    value_labels = labels.of_values(meaning, spans, preprocessor.formalism)
    marks = [Mark(span.start, span.end, value_labels[at]) for at, span in spans.items()]
    marks += [Mark(s.start, s.end, s.role) for s in parse.spans if s not in spans.values()]
    # The "not" of "not in Oslo" may have that value's role as its tag, and then shares its label.
    renamed = collections.defaultdict(set)
    for at, span in spans.items():
        renamed[span.role].add(value_labels[at])
    marks += [
        tag._replace(label=min(renamed[tag.label])) if len(renamed[tag.label]) == 1 else tag
        for tag in _tags(question, parse, marks)
    ]
    leaves = list(tree.leaves(meaning))
    leaf_labels = _symbol_labels(leaves, marks) | _with_their_keys(leaves, value_labels)
    return Highlights(_ordered(marks), list(_pieces(written, leaves, leaf_labels)))


def differences(meaning: str, other: str) -> list[tuple[str, bool]]:
    """Returns a meaning in pieces, each with whether another meaning lacks it.

    An empty piece stands where only the other meaning has something.

    >>> differences("fan(on=True)", "fan(on=False)")
    [('fan(on=', False), ('True', True), (')', False)]
    """
    tokens = _TOKEN.findall(meaning)
    changes = difflib.SequenceMatcher(a=_TOKEN.findall(other), b=tokens).get_opcodes()
    return [("".join(tokens[i:j]), kind != "equal") for kind, _, _, i, j in changes]


def _ordered(marks: Sequence[Mark]) -> list[Mark]:
    return sorted(marks, key=lambda mark: (mark.start, -mark.end))


def _tags(question: str, parse: Parse, values: Sequence[Mark]) -> list[Mark]:
    """Returns a mark for each run of words that have one tag and are in none of the values."""
    words = []
    for (start, end), tag in zip(_located(parse.words, question), parse.tags, strict=False):
        is_free = start < end and not any(start < v.end and v.start < end for v in values)
        words.append(Mark(start, end, tag.strip('"([') if tag and is_free else ""))
    runs = (list(run) for label, run in itertools.groupby(words, lambda w: w.label) if label)
    return [run[0]._replace(end=run[-1].end) for run in runs]


def _located(tokens: Sequence[str], text: str) -> Iterator[tuple[int, int]]:
    """Yields where each token lies, whatever its case and spacing. A missing one is empty."""
    end = 0
    for token in tokens:
        pattern = re.compile(r"\s*".join(map(re.escape, token.split())), re.IGNORECASE)
        start, end = found.span() if (found := pattern.search(text, end)) else (end, end)
        yield start, end


def _with_their_keys(leaves: Sequence[Leaf], value_labels: Mapping[int, str]) -> dict[int, str]:
    """Gives a value's label to its key or column as well, and so to both ends of a BETWEEN."""
    keys, latest = {}, {}
    for position, leaf in enumerate(leaves):
        latest[leaf.token] = position
        if leaf.implies in latest:
            keys[position] = latest[leaf.implies]
    key_labels = {keys[at]: value_labels[at] for at in sorted(value_labels)[::-1] if at in keys}
    shared = {at: key_labels[key] for at, key in keys.items() if key in key_labels}
    return key_labels | shared | dict(value_labels)


def _symbol_labels(leaves: Sequence[Leaf], marks: Sequence[Mark]) -> dict[int, str]:
    """Gives a symbol or a function the label that names it, unless several do equally well.

    A label may be a keyword with its subject, as `select:SUM(trips.fare)` is. It then holds only
    after that keyword, and goes to the keyword itself if the meaning does not spell its subject.
    """
    names = {mark.label: _names(mark.label) for mark in marks}
    keywords = {label: names[label][0] for label in names if re.match(r"[a-z]+:", label)}
    keyword_places: dict[str, int] = {}
    symbol_labels, keyword = {}, ""
    for position, (leaf, following) in enumerate(itertools.pairwise([*leaves, Leaf("")])):
        own = _names(leaf.token)
        if leaf.role is Role.SYNTAX and leaf.token.lower() in keywords.values():
            keyword = leaf.token.lower()
            keyword_places.setdefault(keyword, position)
        elif own and (leaf.role is Role.SYMBOL or following.token == "("):
            exact = [label for label in names if names[label] == own]
            in_force = (label for label in keywords if keywords[label] == keyword)
            subjects = [label for label in in_force if set(own) <= set(names[label][1:])]
            if len(fitting := exact or subjects) == 1:
                symbol_labels[position] = fitting[0]
    for label, keyword in keywords.items():
        if keyword in keyword_places and label not in symbol_labels.values():
            symbol_labels[keyword_places[keyword]] = label
    return symbol_labels


def _names(text: str) -> list[str]:
    return _NAME.findall(text.lower())


def _pieces(
    written: str, leaves: Sequence[Leaf], leaf_labels: Mapping[int, str]
) -> Iterator[tuple[str, str | None]]:
    tokens, done = [leaf.token for leaf in leaves], 0
    for position, (start, end) in enumerate(_located(tokens, written)):
        opens_clause = position > 0 and tokens[position] in _CLAUSES
        if opens_clause and tokens[position - 1] not in _JOIN_KINDS and len(written) > _LINE_LENGTH:
            yield written[done:start].rstrip() + "\n", None
            done = start
        if position in leaf_labels and start < end:
            yield written[done:start], None
            yield written[start:end], leaf_labels[position]
            done = end
    yield written[done:], None
