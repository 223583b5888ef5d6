"""Lets regular expressions search a request, and gives their matches as runs of its pieces."""

import re
from collections.abc import Iterable, Iterator, Sequence

from data_pipeline import text
from data_pipeline.text import Extent, Words

# These group the digits of one number, which an ordinary space may not.
_GROUPING_SPACES = frozenset("\u00a0\u2009\u202f")
# No phrase looks further than this many characters to either side.
_CONTEXT = 60


class FoldedRequest:
    """A request in lower case and with single spaces.

    Attributes:
        words: Its `text.pieces`, without their spaces.
        text: What the patterns search.

    >>> request = FoldedRequest(text.pieces("Up at  7AM"))
    >>> request.text, [span for span, _ in request.matches(re.compile("7am|p"))]
    ('up at 7am', [(2, 4)])
    """

    def __init__(self, pieces: Sequence[str]) -> None:
        words = [text.folded(piece) for piece in pieces]
        self.text = ""
        offsets = []
        for piece, word in zip(pieces, words, strict=True):
            if self.text and piece[:1].isspace():
                groups_digits = piece[0] in _GROUPING_SPACES and self.text[-1].isdigit()
                self.text += piece[0] if groups_digits and word.isdigit() else " "
            offsets.append((len(self.text), len(self.text) + len(word)))
            self.text += word
        self.words = Words(words, self.text)
        self.words.offsets = tuple(offsets)
        self._starts = {start: position for position, (start, _) in enumerate(offsets)}
        self._ends = {end: position + 1 for position, (_, end) in enumerate(offsets)}

    def span(self, start: int, end: int) -> Extent | None:
        """Returns the pieces that some characters are, or None if they cut through a piece."""
        if start in self._starts and end in self._ends:
            return self._starts[start], self._ends[end]
        return None

    def matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[Extent, re.Match[str]]]:
        """Yields each match that is a run of whole pieces, with that run."""
        for match in pattern.finditer(self.text):
            if span := self.span(*match.span()):
                yield span, match

    def word(self, position: int) -> str:
        """Returns a piece, or nothing for a position outside the request."""
        return self.words[position] if 0 <= position < len(self.words) else ""

    def between(self, left: Extent, right: Extent) -> str:
        """Returns the text from the end of one run to the start of a later one."""
        return self.text[self.words.characters(left)[1] : self.words.characters(right)[0]]

    def preceding(self, span: Extent, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Searches the text before a run, for a pattern that ends in `$`."""
        start, _ = self.words.characters(span)
        return pattern.search(self.text, max(start - _CONTEXT, 0), start)

    def following(self, span: Extent, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Matches a pattern right after a run."""
        return pattern.match(self.text, self.words.characters(span)[1])

    def widened(self, span: Extent, match: re.Match[str] | None) -> Extent:
        """Returns a run together with what `preceding` or `following` matched, if anything."""
        if not match:
            return span
        start, end = self.words.characters(span)
        return self.span(min(start, match.start()), max(end, match.end())) or span


def any_of(words: Iterable[str]) -> str:
    """Returns a pattern for any of some words, which tries the longer ones first.

    >>> any_of(["six", "sixty"])
    '(?:sixty|six)'
    """
    return f"(?:{'|'.join(sorted(words, key=lambda word: (-len(word), word)))})"


def lies_within(part: Extent, whole: Extent) -> bool:
    """Returns whether a run is inside a longer one."""
    return part != whole and whole[0] <= part[0] and part[1] <= whole[1]


def overlap(first: Extent, second: Extent) -> bool:
    """Returns whether two runs share a piece."""
    return first[0] < second[1] and second[0] < first[1]
