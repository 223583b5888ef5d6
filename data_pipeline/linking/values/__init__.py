"""Reads numbers, dates and times, and writes each in all the forms that a meaning may want."""

import collections
import dataclasses
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from data_pipeline import text
from data_pipeline.linking.phrases import Extent
from data_pipeline.linking.values import amounts, clock, dates
from data_pipeline.linking.words import Words

# Where two forms explain the training pairs equally well, the earlier one is the better guess.
FORMS = (amounts.FORMS[0], *clock.FORMS, *dates.FORMS, *amounts.FORMS[1:])

_MOST_WORDS = 12
_MOST_CHARACTERS = 100
_SAMPLE_SIZE = 500
# What joins two things is no sign or decimal point: "9 minus 4", "up.5 more", "$5-$9".
_JOINS = re.compile(r"(?<=\d )minus|(?<=\w)[-−–.]")


@dataclasses.dataclass(frozen=True)
class Reader:
    """How the questions of one corpus say their values. The fields are plain, to be saved.

    Attributes:
        language: That of number words and months, besides English.
        date_order: "DMY" or "MDY" for 03/04/2031, or nothing if no training pair tells.
        decimal_comma: Whether 1,200 is a little more than one.
    """

    language: str = "en"
    date_order: str = ""
    decimal_comma: bool = False

    @classmethod
    def learn(cls, pairs: Sequence[tuple[str, str]]) -> Self:
        """Returns the reader that finds the most of the meanings' values in their utterances."""
        sample = [(text.tokenize(u), u, m) for u, m in pairs[:: len(pairs) // _SAMPLE_SIZE + 1]]
        said = [(Words(words, utterance), meaning) for words, utterance, meaning in sample]

        def explained(reader: Reader) -> int:
            """Counts the words of the values that the meanings hold, less what they only copy."""
            return sum(
                end - start
                for words, meaning in said
                for (start, end), forms in reader.find(words)
                if _holds(meaning, forms) and words.said((start, end)) not in meaning
            )

        reader = max(map(cls, amounts.LANGUAGES), key=explained)
        reader = max(reader, dataclasses.replace(reader, decimal_comma=True), key=explained)
        votes: collections.Counter[str] = collections.Counter()
        for utterance, meaning in pairs:
            for date in re.findall(r"\b\d\d?[-/.]\d\d?[-/.]\d+", utterance):
                read = {order: dates.forms(date, "en", order) for order in dates.orders(date)}
                votes.update(order for order in read if _holds(meaning, read[order]))
        lead = votes["DMY"] - votes["MDY"]
        return dataclasses.replace(reader, date_order=("DMY" if lead > 0 else "MDY") * bool(lead))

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
        sorts = [_sort(word.lower(), self.language) for word in words]
        if "value" not in sorts:
            return
        for start, (first, _) in enumerate(words.offsets):
            if _JOINS.match(words.text, first):
                continue
            for end in range(start + 1, min(start + _MOST_WORDS, len(words)) + 1):
                if not sorts[end - 1]:
                    break
                if "value" in sorts[start:end] and (
                    forms := _forms(self, words.said((start, end)))
                ):
                    yield (start, end), forms

    def find_in_pieces(self, pieces: Sequence[str]) -> Iterator[tuple[Extent, Mapping[str, str]]]:
        """Yields each run of `text.pieces` that is a number, a date or a time, with its forms."""
        yield from self.find(Words([piece.strip() for piece in pieces], "".join(pieces)))
        for start, piece in enumerate(pieces):
            if not clock.forms(piece):
                continue
            for end in range(start + 1, min(start + _MOST_WORDS, len(pieces)) + 1):
                if forms := clock.forms("".join(pieces[start:end]).strip()):
                    yield (start, end), forms


conversions = Reader().conversions


@functools.lru_cache(maxsize=1 << 16)
def _sort(word: str, language: str) -> str:
    """Says whether a word is a "value", may be a "part" of one, or neither."""
    if re.search(r"\d", amounts.in_digits(word, language)) or word in dates.month_names(language):
        return "value"
    return "part" if len(word) <= 4 or amounts.PARTS.fullmatch(word) else ""


@functools.lru_cache(maxsize=1 << 16)
def _forms(reader: Reader, said: str) -> Mapping[str, str]:
    said, language = " ".join(said.lower().split()), reader.language
    return amounts.forms(said, language, decimal_comma=reader.decimal_comma) or dates.forms(
        amounts.in_digits(said, language), language, reader.date_order
    )


def _holds(meaning: str, forms: Mapping[str, str]) -> bool:
    return any(
        value in meaning and re.search(rf"(?<![\w.$]){re.escape(value)}(?!\w|\.\d)", meaning)
        for value in forms.values()
    )
