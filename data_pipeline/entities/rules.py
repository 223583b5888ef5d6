"""Rules that find values which no lexicon can list. Training decides which kinds each serves."""

import itertools
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from data_pipeline.entities import phrases
from data_pipeline.entities.lattice import Constant
from data_pipeline.formalisms import Formalism, Leaf, Role
from data_pipeline.text import Extent, Words
from data_pipeline.values import FORMS, Reader, clock, plain

_QUOTES = dict(zip("\"'“‘„«「", "\"'”’“»」", strict=True))
_LONGEST_NAME = 3
# A name's shape has a letter for each word: n if it is new, f if familiar, and its case.
_WHOLE_NAME = re.compile(r"((?:n-)?[NF](?:-?[NF]|(?<=N)nn?N)*)(?:-n)?|(n(?:-?n)*)")

NAME = "name"
CAPITALISED_NAME = "name with capitals"
QUOTED = "quoted"
CONVERTED = " as "
SPAN = "name by its place"
SPAN_WITH_MARKS = "name with the final marks"
# Where two rules explain the training data equally well, the earlier one is taken.
RULES = (*FORMS, QUOTED, NAME)
CASES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "typed": str,
    "title": str.title,
}


class Match(NamedTuple):
    """A rule's claim that a span stands for a value. `form` tells its surer cases from the rest.

    If it `is_whole`, no part of the span is a value of the same kind, as 23 is none in "minus 23".
    """

    span: Extent
    value: str
    rule: str
    form: str
    is_whole: bool = False

    @property
    def sources(self) -> list[str]:
        """The names by which it is weighed."""
        if self.rule == SPAN:
            return [SPAN, self.form]
        is_converted = self.is_whole and self.rule != "number" and self.rule not in clock.FORMS
        return [f"{self.form}{CONVERTED}{self.rule}" if is_converted else self.form]


class RuleUse(NamedTuple):
    """A rule's values are constants of `kind`, in this letter case and written `like` a token."""

    rule: str
    kind: str
    like: str
    case: str

    def constant(self, value: str, formalism: Formalism) -> Constant:
        like = Leaf(self.like, Role.ENTITY, self.kind)
        return Constant(self.kind, formalism.constant(CASES[self.case](value), like))


def are_guesses(sources: Iterable[str]) -> bool:
    """Returns whether only its novelty or its place speaks for a name."""
    return all(source.startswith(NAME) for source in sources)


def matches(
    words: Sequence[str], vocabulary: Container[str], reader: Reader, *, long_names: bool = True
) -> Iterator[Match]:
    """Yields every rule's matches.

    Args:
        words: The utterance.
        vocabulary: The keys of the familiar words. Any other word may be a name.
        reader: Reads dates, and the numbers that are not plain.
        long_names: Whether a new name runs on over hyphens and particles, and past three words.
    """
    words = Words(words)
    plain_matches = [
        Match(span, value, form, wording, is_whole=form in clock.FORMS)
        for span, value, form, wording in plain.find(words)
    ]
    yield from plain_matches
    yield from _read(words, reader, plain_matches)
    yield from quoted(words)
    names = list(_names(words, vocabulary))
    yield from _with_long_names(names, words, vocabulary) if long_names else names


def _read(words: Words, reader: Reader, plain_matches: Sequence[Match]) -> Iterator[Match]:
    """Yields what the reader adds to the plain numbers."""
    numbers = [match for match in plain_matches if match.rule == "number"]
    for span, forms in reader.find(words):
        inside = [m for m in numbers if span[0] <= m.span[0] and m.span[1] <= span[1]]
        same = next((m for m in inside if m.value == forms.get("number")), None)
        form = "digits" if re.search(r"\d", words.said(span)) else "cardinal"
        for rule, value in forms.items():
            if rule.startswith("date"):
                yield Match(span, value, rule, "date", is_whole=True)
            elif not same:
                yield Match(span, value, rule, form, is_whole=True)
            elif same.span == span or rule == "number:fraction":
                yield Match(span, value, rule, same.form, is_whole=True)


def quoted(words: Words) -> Iterator[Match]:
    """Yields the text within each pair of quotation marks, as it was typed."""
    start = 0
    while start < len(words):
        closing = _QUOTES.get(words[start])
        if closing and closing in words[start + 2 :]:
            end = words.index(closing, start + 2)
            typed = words.text[words.offsets[start][1] : words.offsets[end][0]].strip()
            yield Match((start, end + 1), typed, QUOTED, QUOTED)
            start = end
        start += 1


def _names(words: Words, vocabulary: Container[str]) -> Iterator[Match]:
    """Any short phrase with a word that training never saw may be a name."""
    keys = [phrases.word_key(word) for word in words]
    new = [key[:1].isalpha() and key not in vocabulary for key in keys]
    if not any(new):
        return
    capital = [position > 0 and word[0].isupper() for position, word in enumerate(words)]
    for (start, end), _ in phrases.spans(words, _LONGEST_NAME):
        if any(new[start:end]) and keys[start][0].isalnum() and keys[end - 1][0].isalnum():
            value = _name(words.said((start, end)))
            capitalised = all(capital[start:end]) and not _cuts(capital, start, end)
            if capitalised or not _cuts(new, start, end):
                form = "name " + "".join("?" if flag else "." for flag in new[start:end])
                yield Match((start, end), value, NAME, form)
            if capitalised:
                yield Match((start, end), value, NAME, CAPITALISED_NAME)


def _with_long_names(names: list[Match], words: Words, known: Container[str]) -> list[Match]:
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
            forms = ["name ??"] if run[0].islower() else ["name ??", CAPITALISED_NAME]
            value = _name(words.said((start, end)))
            names += [Match((start, end), value, NAME, form) for form in forms]
    return names


def _name(said: str) -> str:
    return re.sub(r"(?<=\w)['’]s$", "", said)


def _cuts(flags: list[bool], start: int, end: int) -> bool:
    """Says whether either end of a span falls inside a run of flagged words."""
    return any(0 < edge < len(flags) and flags[edge - 1] and flags[edge] for edge in (start, end))
