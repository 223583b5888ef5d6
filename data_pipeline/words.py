"""The words of an utterance, with their places in the text that its user typed."""

import functools
import itertools
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from data_pipeline import phrases


class Words(tuple[str, ...]):
    """Words as `text.tokenize` cuts them, which remember the characters that they were cut from.

    Attributes:
        text: The utterance. If none is given, it is the words with the usual spacing.

    >>> Words(["to", "St.", "Ives"], "to St.  Ives?").said((1, 3))
    'St.  Ives'
    """

    text: str

    def __new__(cls, words: Sequence[str], text: str = "") -> "Words":
        if isinstance(words, Words):
            return words
        self = super().__new__(cls, words)
        self.text = text or phrases.join(words)
        return self

    @functools.cached_property
    def offsets(self) -> tuple[phrases.Extent, ...]:
        """Where each word starts and ends in `text`."""
        return tuple(_offsets(self, self.text))

    def characters(self, span: phrases.Extent) -> phrases.Extent:
        """Returns where a run of words starts and ends in `text`."""
        return self.offsets[span[0]][0], self.offsets[span[1] - 1][1]

    def said(self, span: phrases.Extent) -> str:
        """Returns a run of words exactly as it was typed."""
        return self.text[slice(*self.characters(span))]


def _offsets(words: Sequence[str], text: str) -> Iterator[phrases.Extent]:
    """Words have their accents composed, so both sides are compared with accents taken apart."""
    apart, end = _decomposed(text), 0
    is_plain = len(apart) == len(text)
    places = () if is_plain else [0, *itertools.accumulate(map(len, map(_decomposed, text)))]
    for word in map(_decomposed, words):
        start = max(apart.find(word, end), end)
        end = start + len(word)
        yield (start, end) if is_plain else (bisect_left(places, start), bisect_left(places, end))


_decomposed = functools.partial(unicodedata.normalize, "NFD")
