"""A frame laid over the pieces of its utterance."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from data_pipeline import text
from data_pipeline.text import Extent, Span
from data_pipeline.values import requests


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

    @property
    def truth(self) -> bool | None:
        """Whether it is the constant true or the constant false, or None for any other slot."""
        return (
            {"true": True, "false": False}.get(self.name.lower())
            if self.kind == "literal"
            else None
        )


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
    """An utterance, as `text.pieces` cuts it, the part that is its meaning, and its time."""

    pieces: Sequence[str]
    root: Part
    now: datetime.datetime | None = None

    def replaced(self, start: int, end: int, pieces: Sequence[str]) -> "Aligned":
        """Returns the pair with other pieces in place of some. What covered those covers these."""
        if pieces:
            has_space = start > 0 and (start == end or self.pieces[start][0].isspace())
            pieces = [(" " if has_space else "") + pieces[0].strip(), *pieces[1:]]
        return self._replace(
            pieces=[*self.pieces[:start], *pieces, *self.pieces[end:]],
            root=self.root.shifted(end, len(pieces) - (end - start)),
        )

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


class Request(NamedTuple):
    """The pieces that the model reads, and when they were said."""

    pieces: tuple[str, ...]
    now: datetime.datetime | None = None

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(map(text.folded, self.pieces))

    def cut(self, start: int, end: int) -> "Request":
        """Returns some of its pieces, as if they had been typed alone."""
        return Request((self.pieces[start].lstrip(), *self.pieces[start + 1 : end]), self.now)


class Joined(NamedTuple):
    """An utterance, and the first piece of each request in it but the first."""

    pieces: Sequence[str]
    cuts: tuple[int, ...] = ()


def joins(pieces: Sequence[str]) -> list[Extent]:
    """Returns each run of pieces that may stand between two requests, such as ", then"."""
    return requests.joins(list(map(text.folded, pieces)), [piece[0].isspace() for piece in pieces])


def between(runs: Iterable[Extent], length: int) -> list[Extent]:
    """Returns what is left of `length` pieces without some runs of them.

    >>> between([(2, 4)], 7)
    [(0, 2), (4, 7)]
    """
    edges = [0, *sorted(edge for run in runs for edge in run), length]
    return list(zip(edges[::2], edges[1::2], strict=True))


def said(pieces: Sequence[str], start: int, end: int) -> str:
    """Returns the text of some pieces, as typed."""
    return "".join(pieces[start:end]).strip()
