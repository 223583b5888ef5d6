"""The names that columns and JSON fields go by, and which of them hold the pair."""

import functools
import re
from collections.abc import Sequence

from data_pipeline import InputError

# A later set counts only where the earlier are absent: beside "question", a column called
# "source" says where the question came from.
_UTTERANCE = (
    {"utterance", "question"},
    {"text", "source", "src", "input", "sentence", "nl"},
    {"prompt"},
)
_MEANING = (
    {"meaning", "query", "sql", "program", "logicalform", "lf", "mr"},
    {"target", "tgt", "output"},
    {"toolcall", "toolcalls", "functioncall", "semanticparse", "completion", "answers"},
)
_CATEGORY = ({"category"},)

# The fields of the other shapes that a row can have, each in order of preference.
UTTERANCE = (
    "utterance", "question", "text", "sentence", "utt", "nl", "query", "prompt", "input", "src",
    "source",
)  # fmt: skip
MEANING = tuple(name for names in _MEANING for name in sorted(names))
HEAD = ("intent", "name", "tool", "function")
ARGUMENTS = ("slots", "arguments", "parameters", "args", "params")
CHAT = ("messages", "conversations", "conversation", "contents")
WORDS = ("tokens", "words", "seqin")
TAGS = ("tags", "slots", "labels", "slotlabels", "nertags", "bio", "seqout")
ANNOTATED = ("annotutt", "sentenceannotation", "annotated", "annotation")
_KNOWN = {
    *UTTERANCE, *MEANING, *HEAD, *ARGUMENTS, *CHAT, *WORDS, *TAGS, *ANNOTATED, "instruction"
}  # fmt: skip

REMEDY = "Give the names or numbers of the utterance and meaning columns in data.columns."


@functools.lru_cache(maxsize=1024)  # JSON repeats its keys in every record.
def normalize(name: str) -> str:
    """Returns the name without case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]", "", name).casefold()


def is_usual(name: str) -> bool:
    """Returns whether this is a usual name for the utterance or the meaning column."""
    return any(normalize(name) in names for names in (*_UTTERANCE, *_MEANING))


def is_known(name: str) -> bool:
    """Returns whether some shape of row has a field of this name."""
    return normalize(name) in _KNOWN


def are_explicit(header: Sequence[str]) -> bool:
    """Returns whether two names can only be a pair's, unlike "source" and "target"."""
    names = set(map(normalize, header))
    return bool(names & _UTTERANCE[0] and names & _MEANING[0])


def numbered(columns: Sequence[str]) -> list[int]:
    """Returns the positions from 0 if `columns` are numbers from 1, and otherwise nothing."""
    if all(re.fullmatch(r"[1-9]\d{0,5}", column) for column in columns):
        return [int(column) - 1 for column in columns]
    return []


def find(header: Sequence[str], columns: Sequence[str], origin: str) -> list[int]:
    """Returns the positions of the utterance, the meaning and any category, or nothing.

    It looks for the names in `columns`, or else the usual ones. If two fit equally well, the error
    names the header by its `origin`.
    """
    names = [normalize(name) for name in header]
    wanted: list[Sequence[set[str]]] = [[{normalize(column)}] for column in columns]
    if not wanted and "query" in names and set().union(*_UTTERANCE[:2]).isdisjoint(names):
        wanted = [[{"query"}], [choice - {"query"} for choice in _MEANING]]  # As in "query,sql".
    wanted = wanted or [_UTTERANCE, _MEANING]
    candidates = [_fitting(names, choices) for choices in [*wanted, _CATEGORY][:3]]
    if not all(candidates[: len(wanted)]):
        return []
    if len(rivals := max(candidates, key=len)) > 1:
        listed = " and ".join(repr(header[index]) for index in rivals)
        raise InputError(f"{origin}: cannot choose between the columns {listed}. {REMEDY}")
    return [index for positions in candidates for index in positions]


def _fitting(names: Sequence[str], choices: Sequence[set[str]]) -> list[int]:
    best = next((choice for choice in choices if not choice.isdisjoint(names)), set())
    return [index for index, name in enumerate(names) if name in best]


def not_found(header: Sequence[str], columns: Sequence[str], origin: str) -> InputError:
    """Returns the error for a header in which `find` found nothing."""
    wanted = f"the columns {', '.join(columns)}" if columns else "an utterance and a meaning column"
    present = ", ".join(repr(name.strip()[:40]) for name in header[:20])
    return InputError(f"{origin}: cannot find {wanted} among {present or 'nothing'}. {REMEDY}")
