"""The English words that change what a question asks: they negate, compare, count or measure."""

import enum
import functools
import re
from collections.abc import Sequence

from data_pipeline import text


class Cue(enum.Enum):
    """What a word does. Each value completes a sentence that begins with the word."""

    NEGATION = "negates"
    COMPARISON = "compares"
    COUNT = "counts"
    AGGREGATE = "sums up"
    MEASURE = "gives an amount or a date"
    VALUE = "gives a value"
    QUESTION = "asks whether something is so"
    SYMBOL = "asks for something else in training"


# In a cue of two words, the second is the one that is weighed: "least" of "at least".
_LISTS = {
    Cue.NEGATION: """
        not, no, never, none, nobody, nothing, nowhere, neither, nor, non, without, except,
        exclude, besides, unless, lack, omit, avoid, skip, ignore, outside, instead, apart from,
        aside from, other than, rather than, leave out, all but, anything but, everything but,
        everyone but, everybody but, cancel, undo, delete, remove, stop, disable, off
    """,
    Cue.COMPARISON: """
        than, more, less, fewer, over, under, above, below, beneath, beyond, exceed, between,
        before, after, since, until, till, prior, within, at least, at most, up to, exceeds,
        exceeding, greater, larger, bigger, smaller, higher, lower, longer, shorter, older,
        newer, younger, earlier, later, cheaper, faster, slower, better, worse, most, least, worst,
        best,
        top, bottom, maximum, minimum, max, min, first, last, ascending, descending
    """,
    Cue.COUNT: "how many, number of, count, tally",
    Cue.AGGREGATE: """
        how much, sum, total, average, avg, mean, median, per, percentage, proportion, ratio,
        distinct, unique, each, every
    """,
    Cue.MEASURE: """
        half, quarter, dozen, couple, double, twice, minus, negative, ago, today, tonight,
        tomorrow, yesterday, second, minute, hour, day, week, weekend, weekday, fortnight, month,
        year, decade, monday, tuesday, wednesday, thursday, friday, saturday, sunday, january,
        february, march, april, june, july, august, september, october, november, december
    """,
    Cue.VALUE: "morning, afternoon, evening, night, noon, midnight",
}
_SUPERLATIVE = re.compile(
    r"(?!(?:arr|cont|dig|for|harv|hon|inter|inv|manif|mod|pri|prot|requ|sugg)est$)"
    r"(?!(?:north|south|mid)west$)[a-z]{3,}est"
)
# People often leave the apostrophe out.
_CONTRACTED = re.compile(r"\w+n't|cannot|(?:do|does|did|is|are|was|were|has|have|had|ca|wo)nt")
# A request that begins so, such as "is the door locked", must not be taken for an order.
_YES_OR_NO = frozenset(["is", "are", "was", "were", "has", "did", "does"])
_stem = text.Normalizer()


@functools.lru_cache(maxsize=1 << 16)
def key(word: str) -> str:
    """Returns what the forms of a word share, even if a corpus has stemmed them already.

    >>> key("Excluding"), key("doesn't")
    ('exclud', 'not')
    """
    word = text.folded(word)
    if _CONTRACTED.fullmatch(word):
        return "not"
    return _stem(_stem(word))


def find(words: Sequence[str]) -> dict[int, tuple[str, Cue]]:
    """Returns the key of each cue and what it does, by the position of its last word.

    >>> find(["at", "least", "the", "cheapest"])
    {1: ('at least', <Cue.COMPARISON: 'compares'>), 3: ('cheapest', <Cue.COMPARISON: 'compares'>)}
    """
    keys, cues = [key(word) for word in words], {}
    for position, word in enumerate(keys):
        pair = f"{keys[position - 1]} {word}" if position else word
        cue = _cue(words[position], is_first=not position)
        if pair in _cues() and position:
            cues[position] = pair, _cues()[pair]
        elif cue:  # "5 or older" is not "older than 5".
            cues[position] = pair if cue is Cue.COMPARISON and pair.startswith("or ") else word, cue
        elif not position and words[0].lower() in _YES_OR_NO:
            cues[position] = f"^{word}", Cue.QUESTION
    return cues


def negates(word: str) -> bool:
    """Returns whether a word negates, undoes or switches off."""
    return _cues().get(key(word)) is Cue.NEGATION


@functools.lru_cache(maxsize=1 << 16)
def _cue(word: str, *, is_first: bool) -> Cue | None:
    """A word that compares is no name, as "Budapest" is, and has no plural, as "mins" has."""
    cue, lowered = _cues().get(key(word)), word.lower()
    if cue is Cue.COMPARISON and lowered != key(word) and lowered not in _comparisons():
        return None
    return Cue.COMPARISON if _SUPERLATIVE.fullmatch(lowered if is_first else word) else cue


@functools.cache
def _comparisons() -> set[str]:
    return {phrase.strip() for phrase in _LISTS[Cue.COMPARISON].split(",")}


@functools.cache
def _cues() -> dict[str, Cue]:
    return {
        " ".join(map(key, phrase.split())): cue
        for cue, phrases in _LISTS.items()
        for phrase in phrases.split(",")
    }
