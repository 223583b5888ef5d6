"""Reads numbers, dates and times, and writes each in all the forms that a meaning may want."""

import collections
import dataclasses
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from data_pipeline.sampling import evenly_spaced
from data_pipeline.text import Extent, Words
from data_pipeline.values import amounts, centuries, clock, dates, idioms
from data_pipeline.values.neighbours import Setting

# Where two forms explain the training pairs equally well, the earlier one is the better guess.
FORMS = (amounts.FORMS[0], *clock.FORMS, *dates.FORMS, *amounts.FORMS[1:])

_MOST_WORDS = 12
_MOST_CHARACTERS = 100
_SAMPLE_SIZE = 500
# What joins two things is no sign or decimal point: "up.5 more", "$5-$9", "5%-9%".
_JOINS = re.compile(r"(?<=[\w%])[-−–.]")
# Such a word is no value by its digits alone: "ci0" and "b12" are none, unlike "usd5" and "may3".
_CODE = re.compile(r"([^\W\d]+)\d+")
_GROUPED = re.compile(r"\d+ \d{3}")
_INSIDE_A_WORD = re.compile(r"(?<=\w)|(?<=\d[-:.,/])")


@dataclasses.dataclass(frozen=True)
class Reader:
    """How the questions of one corpus say their values. The fields are plain, to be saved.

    Attributes:
        language: That of number words and months, besides English.
        date_order: "DMY" or "MDY" for 03/04/2031, or nothing if no training pair tells.
        decimal_comma: Whether 1,200 is a little more than one.
        spaced_thousands: Whether 5 100 is one number, even with nothing around it to say so.
        first_year: The first of the hundred years that a year of two digits can mean.
    """

    language: str = "en"
    date_order: str = ""
    decimal_comma: bool = False
    spaced_thousands: bool = False
    first_year: int = centuries.FIRST_YEAR

    @classmethod
    def learn(cls, pairs: Sequence[tuple[str, str]]) -> Self:
        """Returns the reader that finds the most of the meanings' values in their utterances."""
        sample = evenly_spaced(pairs, _SAMPLE_SIZE)
        said = [(Words.of(utterance), meaning) for utterance, meaning in sample]

        def explained(reader: Reader) -> int:
            """Counts the words of the values that the meanings hold, less what they only copy."""
            return sum(
                end - start
                for words, meaning in said
                for (start, end), forms in reader.find(words)
                if _holds(meaning, forms) and words.said((start, end)) not in meaning
                if not _is_short_month(words.said((start, end)), forms)
            )

        first_year = centuries.learn_first_year(pairs)
        readers = (cls(language, first_year=first_year) for language in amounts.LANGUAGES)
        reader = max(readers, key=explained)
        reader = max(reader, dataclasses.replace(reader, decimal_comma=True), key=explained)
        reader = max(reader, dataclasses.replace(reader, spaced_thousands=True), key=explained)
        votes: collections.Counter[str] = collections.Counter()
        for utterance, meaning in pairs:
            for date in re.findall(r"\b\d\d?[-/.]\d\d?[-/.]\d+", utterance):
                for order in dates.orders(date):
                    votes[order] += _holds(meaning, dates.forms(date, "en", order, first_year))
        if votes["DMY"] == votes["MDY"]:
            return reader
        date_order = "DMY" if votes["DMY"] > votes["MDY"] else "MDY"
        return dataclasses.replace(reader, date_order=date_order)

    def conversions(self, said: str) -> dict[str, str]:
        """Returns the values that a whole text can be read as, by the names of their `FORMS`.

        >>> Reader().conversions("two million")["number"]
        '2000000'
        >>> Reader().conversions("15 Jan 2032")["date:%Y-%m-%d"]
        '2032-01-15'
        """
        if len(said) > _MOST_CHARACTERS:
            return {}
        return {**_forms(self, said), **clock.forms(said)}

    def is_ambiguous(self, said: str) -> bool:
        """Returns whether a date may have its day or its month first, for all that pairs show."""
        return not self.date_order and len(dates.orders(said)) > 1

    def find(self, words: Words) -> Iterator[tuple[Extent, Mapping[str, str]]]:
        """Yields each run of words that is a number or a date, with its forms."""
        values = {
            span: forms
            for span, forms in self._candidates(words)
            if self._stands_alone(words, span, forms)
        }
        months = self._months_of_dates(words, values)
        for span, forms in values.items():
            if "number" not in forms or months.isdisjoint(range(*span)):
                yield span, forms

    def read(self, words: Words, span: Extent) -> Mapping[str, str]:
        """Returns the forms of the number or date that one run of words is where it stands.

        >>> Reader().read(Words.of("nine minus four"), (1, 3))
        {}
        """
        said = words.said(span)
        forms = _forms(self, said) if len(said) <= _MOST_CHARACTERS else {}
        return forms if forms and self._stands_alone(words, span, forms) else {}

    def _candidates(self, words: Words) -> Iterator[tuple[Extent, Mapping[str, str]]]:
        """Yields the runs of words that would be values if nothing stood around them."""
        sorts = [_sort(word.lower(), self.language) for word in words]
        if "value" not in sorts:
            return
        for start in range(len(words)):
            for end in range(start + 1, min(start + _MOST_WORDS, len(words)) + 1):
                if not sorts[end - 1]:
                    break
                if "value" in sorts[start:end] and (
                    forms := _forms(self, words.said((start, end)))
                ):
                    yield (start, end), forms

    def _stands_alone(self, words: Words, span: Extent, forms: Mapping[str, str]) -> bool:
        """Returns whether neither end of a value belongs to what stands beside it."""
        setting, (first, _) = Setting.of(words, *span), words.characters(span)
        if _JOINS.match(words.text, first):
            return False
        if "number" not in forms:
            return setting.ends_a_phrase or not dates.has_loose_year(setting.said, self.language)
        if setting.said.startswith("minus"):  # "nine minus four"
            return "number" not in _forms(self, setting.before)
        if _GROUPED.match(setting.said):  # "May 3 500 dollars", "7:30 500 dollars"
            follows_month = setting.before in dates.month_names(self.language)
            return not follows_month and not _INSIDE_A_WORD.match(words.text, first)
        return True

    def _months_of_dates(
        self, words: Words, values: Mapping[Extent, Mapping[str, str]]
    ) -> set[int]:
        """Returns where the dates name their months. The "sept" of "7 sept. 2024" is no seven."""
        positions: set[int] = set()
        for span in (span for span, forms in values.items() if "number" not in forms):
            names = dates.month_names(self.language)
            months = [i for i in range(*span) if words[i].lower() in names]
            if len(months) == 1:
                positions.update(months)
        return positions


conversions = Reader().conversions


@functools.lru_cache(maxsize=1 << 16)
def _sort(word: str, language: str) -> str:
    """Says whether a word is a "value", may be a "part" of one, or neither."""
    code = _CODE.fullmatch(word)
    if code and _sort(code[1], language) != "value" and not amounts.PARTS.fullmatch(code[1]):
        return "part"
    if re.search(r"\d", amounts.in_digits(word, language)) or word in dates.month_names(language):
        return "value"
    if idioms.WORDS.fullmatch(word):
        return "value"
    return "part" if len(word) <= 4 or amounts.PARTS.fullmatch(word) else ""


@functools.lru_cache(maxsize=1 << 16)
def _forms(reader: Reader, said: str) -> Mapping[str, str]:
    said = amounts.without_group_spaces(said.lower(), always=reader.spaced_thousands)
    said = " ".join(said.split())
    amount = amounts.forms(said, reader.language, decimal_comma=reader.decimal_comma)
    return amount or dates.forms(said, reader.language, reader.date_order, reader.first_year)


def _is_short_month(said: str, forms: Mapping[str, str]) -> bool:
    """Alone, such a word shows no language: the English "set" and "ago" are Spanish months."""
    return "date:%B" in forms and len(said.rstrip(" .,")) <= 3


def _holds(meaning: str, forms: Mapping[str, str]) -> bool:
    return any(
        value in meaning and re.search(rf"(?<![\w.$]){re.escape(value)}(?!\w|\.\d)", meaning)
        for value in forms.values()
    )
