"""A frame laid over the pieces of its utterance."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from data_pipeline.text import Span


class Slot(NamedTuple):
    """One way to fill a role.

    Attributes:
        role: The argument's name.
        source: Whether the filler is the words themselves, a fixed value or another frame.
        name: The form in which the words are written, the value's text or the frame's label.
        kind: A value's `Value.kind`.
    """

    role: str
    source: Literal["span", "constant", "frame"]
    name: str
    kind: str = ""


class Part(NamedTuple):
    """A slot that is filled by the pieces from `start` up to `end`.

    If the filler is a frame, `parts` has its arguments that lie on those pieces, from left to
    right, and `constants` has its arguments that no word in particular says.
    """

    slot: Slot
    start: int
    end: int
    parts: tuple["Part", ...] = ()
    constants: tuple[Slot, ...] = ()

    def walk(self) -> Iterator["Part"]:
        """Yields this part, and then those within it."""
        yield self
        for part in self.parts:
            yield from part.walk()

    def shifted(self, first: int, by: int) -> "Part":
        """Returns the part with every boundary from `first` on moved to the right."""
        start, end = (at + by if at >= first else at for at in (self.start, self.end))
        parts = tuple(part.shifted(first, by) for part in self.parts)
        return self._replace(start=start, end=end, parts=parts)


class Aligned(NamedTuple):
    """An utterance, as `text.pieces` cuts it, and the part that is its whole meaning."""

    pieces: Sequence[str]
    root: Part

    def spans(self) -> tuple[Span, ...]:
        """Returns the values that are taken from the words."""
        spans = []
        for slot, start, end, *_ in self.root.walk():
            if slot.source == "span":
                words, stop = said(self.pieces, start, end), sum(map(len, self.pieces[:end]))
                spans.append(Span(slot.role, words, stop - len(words), stop))
        return tuple(spans)

    def tags(self) -> tuple[str | None, ...]:
        """Returns the innermost role that each piece fills."""
        tags: list[str | None] = [None] * len(self.pieces)
        for slot, start, end, *_ in self.root.walk():
            tags[start:end] = [slot.role or None] * (end - start)
        return tuple(tags)


def said(pieces: Sequence[str], start: int, end: int) -> str:
    """Returns the text of some pieces, as typed."""
    return "".join(pieces[start:end]).strip()
