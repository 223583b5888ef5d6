"""Rules that find values which no lexicon can list. Training decides which kinds each serves."""

import itertools
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from data_pipeline.linking import phrases
from data_pipeline.linking.numerals import CARDINALS, ORDINALS, numerals
from data_pipeline.linking.values import clock

_DIGITS = re.compile(r"(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)(st|nd|rd|th)?")
_NUMBER_WORDS = {*CARDINALS, *ORDINALS, *clock.NAMED_HOURS}
_CURRENCY_SIGNS = {"$", "€", "£", "¥"}
_CURRENCY_WORDS = {"dollar", "dollars", "euro", "euros"}
_QUOTES = dict(zip("\"'“‘„«「", "\"'”’“»」", strict=True))
_LONGEST_NAME = 3
# A name's shape has a letter for each word: n if it is new, f if familiar, and its case.
_WHOLE_NAME = re.compile(r"((?:n-)?[NF](?:-?[NF]|(?<=N)nn?N)*)(?:-n)?|(n(?:-?n)*)")

NAME = "name"
CAPITALISED_NAME = "name with capitals"
# Where two rules explain the training data equally well, the earlier one is taken.
RULES = ("number", *clock.FORMS, "quoted", NAME)


class Match(NamedTuple):
    """A rule's claim that a span stands for a value. `form` tells its surer cases from the rest."""

    span: phrases.Span
    value: str
    rule: str
    form: str


def matches(
    words: Sequence[str], vocabulary: Container[str], *, whole_names: bool = False
) -> Iterator[Match]:
    """Yields every rule's matches. `vocabulary` holds the keys of the familiar words."""
    lowered = [word.lower().replace("’", "'") for word in words]
    for start, word in enumerate(lowered):
        if word.isalpha() and word not in _NUMBER_WORDS:
            continue
        yield from _numbers(lowered, start)
        for end, hour, minute, form in clock.times(lowered, start):
            for rule, write in clock.FORMS.items():
                yield Match((start, end), write(hour, minute), rule, form)
    yield from _quoted(words)
    names = list(_names(words, vocabulary))
    yield from _made_whole(names, words, vocabulary) if whole_names else names


def _numbers(words: Sequence[str], start: int) -> Iterator[Match]:
    if digits := _DIGITS.fullmatch(words[start]):
        found = [(start + 1, digits[1].replace(",", ""), "ordinal" if digits[2] else "digits")]
    else:
        found = [
            (end, str(value), "ordinal" if words[end - 1] in ORDINALS else "cardinal")
            for end, value in numerals(words, start)
        ]
    for end, value, form in found:
        if start and words[start - 1] in _CURRENCY_SIGNS:
            yield Match((start - 1, end), value, "number", "money")
        elif end < len(words) and words[end] in _CURRENCY_WORDS:
            yield Match((start, end + 1), value, "number", "money")
        else:
            yield Match((start, end), value, "number", form)


def _quoted(words: Sequence[str]) -> Iterator[Match]:
    start = 0
    while start < len(words):
        closing = _QUOTES.get(words[start])
        if closing and closing in words[start + 2 :]:
            end = words.index(closing, start + 2)
            yield Match((start, end + 1), phrases.join(words[start + 1 : end]), "quoted", "quoted")
            start = end
        start += 1


def _names(words: Sequence[str], vocabulary: Container[str]) -> Iterator[Match]:
    """Any short phrase with a word that training never saw may be a name."""
    keys = [phrases.word_key(word) for word in words]
    new = [key[:1].isalpha() and key not in vocabulary for key in keys]
    if not any(new):
        return
    capital = [position > 0 and word[0].isupper() for position, word in enumerate(words)]
    for (start, end), _ in phrases.spans(words, _LONGEST_NAME):
        if any(new[start:end]) and keys[start][0].isalnum() and keys[end - 1][0].isalnum():
            value = _name(words[start:end])
            capitalised = all(capital[start:end]) and not _cuts(capital, start, end)
            if capitalised or not _cuts(new, start, end):
                form = "name " + "".join("?" if flag else "." for flag in new[start:end])
                yield Match((start, end), value, NAME, form)
            if capitalised:
                yield Match((start, end), value, NAME, CAPITALISED_NAME)


def _made_whole(names: list[Match], words: Sequence[str], known: Container[str]) -> list[Match]:
    """Adds the names that are long or have hyphens or particles, and drops their fragments."""

    def letter(position: int, word: str) -> str:
        if not word[0].isalpha():
            return "-" if word == "-" else " "
        lower = "f" if phrases.word_key(word) in known else "n"
        return lower.upper() if position and word[0].isupper() else lower

    shape = "".join(itertools.starmap(letter, enumerate(words)))
    for run in _WHOLE_NAME.finditer(shape):
        start, end = run.span()
        is_plain = run[0].isalpha() and (run[0].isupper() or run[0].islower())
        if "n" in run[0].lower() and (end - start > _LONGEST_NAME or not is_plain):
            # A familiar capital may be another word, as may the "bound" of "Oban-bound".
            inner = range(start, max(run.end(1), run.end(2)))
            core = {i for i in inner if shape[i] != "F" or "-" in shape[i - 1 : i + 2]}
            names = [n for n in names if core & {*range(*n.span)} in (set(), core)]
            forms = ["name ??", *[CAPITALISED_NAME] * (not run[0].islower())]
            names += [Match((start, end), _name(words[start:end]), NAME, form) for form in forms]
    return names


def _name(words: Sequence[str]) -> str:
    return re.sub(r"(?<=\w)['’]s$", "", phrases.join(words))


def _cuts(flags: list[bool], start: int, end: int) -> bool:
    """Says whether either end of a span falls inside a run of flagged words."""
    return any(0 < edge < len(flags) and flags[edge - 1] and flags[edge] for edge in (start, end))
