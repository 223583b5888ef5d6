"""Finds where its utterance says each argument of a training frame."""

import collections
import dataclasses
import heapq
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Self

from data_pipeline import text
from data_pipeline.formalisms.frames import WORDS, Frame, Value
from data_pipeline.values import Reader
from semtag_jax.families.spans import forms
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.parts import Aligned, Part, Slot

Pair = tuple[Sequence[str], Frame]
# The ways to place an argument on an utterance, as (cost, part).
_Options = list[tuple[float, Part]]

_BEAM = 16
# These only break ties, in favour of short spans and of arguments in the order written.
_COST_OF_A_PIECE, _COST_OF_DISORDER = 0.01, 0.1


def align(
    pairs: Sequence[Pair], *, keep_words: bool, synonyms: Mapping[str, str] = {}
) -> tuple[list[Aligned], Catalogue]:
    """Returns the pairs that can be aligned, and the catalogue of their labels and slots."""
    frames = [frame for _, root in pairs for frame in root.walk()]
    roles = (collections.Counter(role for role, _ in frame.arguments) for frame in frames)
    repeated = {role for counts in roles for role in counts if counts[role] > 1} - {WORDS}
    aligner = None if keep_words else _Aligner.learn(pairs, repeated, synonyms)
    attempts = (
        (aligner.align(pieces, root) if aligner else _as_written(root), root)
        for pieces, root in pairs
    )
    kept = [(aligned, root) for aligned, root in attempts if aligned and aligned.pieces]
    catalogue = Catalogue.learn(kept, repeated, aligner.reader if aligner else Reader(), synonyms)
    return [aligned for aligned, _ in kept], catalogue


@dataclasses.dataclass(frozen=True)
class _Aligner:
    """Puts a value on the words that say it, and a frame on the span of all its arguments.

    A constant needs no words, unless its role repeats. In that case it is put on the word with
    which it most often occurs. So is a frame that has no argument on any words.

    Attributes:
        reader: How the utterances say numbers and dates.
        synonyms: The value that each lower-cased phrase stands for.
        forms: The form of each (role, kind) whose values are taken from the utterance.
        repeated: The roles that a frame may fill several times.
        dice: The Dice coefficient of each word with each label and each value.
    """

    reader: Reader
    synonyms: Mapping[str, str]
    forms: Mapping[tuple[str, str], str]
    repeated: Collection[str]
    dice: Mapping[tuple[str, str], float]

    @classmethod
    def learn(
        cls, pairs: Sequence[Pair], repeated: Collection[str], synonyms: Mapping[str, str]
    ) -> Self:
        sets = [(set(map(text.folded, pieces)), _names(root, repeated)) for pieces, root in pairs]
        words, names = (collections.Counter(x for s in sets for x in s[side]) for side in (0, 1))
        both = collections.Counter(pair for s in sets for pair in itertools.product(*s))
        dice = {
            (w, name): 2 * count / (words[w] + names[name]) for (w, name), count in both.items()
        }
        texts = [("".join(p), " ".join(v.text for _, v in root.values())) for p, root in pairs]
        reader = Reader.learn(texts)
        return cls(reader, synonyms, forms.learn(pairs, reader, synonyms), repeated, dice)

    def align(self, pieces: Sequence[str], frame: Frame) -> Aligned | None:
        """Returns None if the arguments' words interleave, or if there are too few words."""
        if not (options := self._inside("", frame, pieces)):
            return None
        _, root = options[0]
        return Aligned(pieces, root._replace(start=0, end=len(pieces)))

    def _inside(self, role: str, frame: Frame, pieces: Sequence[str]) -> _Options:
        """Returns the ways to place all of a frame's arguments, the cheapest first."""
        beam = [(0.0, Part(Slot(role, "frame", frame.label), 0, 0))]
        for argument in frame.arguments:
            options = itertools.product(beam, self._options(*argument, pieces))
            beam = heapq.nsmallest(_BEAM, (new for pair in options for new in _joined(*pair)))
        return [(cost, part._replace(parts=_in_order(part.parts))) for cost, part in beam]

    def _options(self, role: str, filler: Frame | Value, pieces: Sequence[str]) -> _Options:
        """Returns the ways to place one argument."""
        if isinstance(filler, Frame):
            options = []
            for cost, part in self._inside(role, filler, pieces):
                start, end = (part.parts[0].start, part.parts[-1].end) if part.parts else (0, 0)
                hull = cost + _COST_OF_A_PIECE * (end - start), part._replace(start=start, end=end)
                options += [hull] if part.parts else self._anchored(*hull, pieces)
            return options
        form = self.forms.get((role, filler.kind), "")
        spans = forms.places(filler, form, pieces, self.reader, self.synonyms) if form else []
        slot = Slot(role, "span", form, filler.kind)
        constant = 0.0, Part(Slot(role, "constant", *filler), 0, 0)
        if spans:
            return [(-_COST_OF_A_PIECE * (b - a), Part(slot, a, b)) for a, b in spans]
        return self._anchored(*constant, pieces) if role in self.repeated else [constant]

    def _anchored(self, cost: float, part: Part, pieces: Sequence[str]) -> _Options:
        """Returns the part on each single word, at a lower cost where the two often co-occur."""
        words = text.without_final_marks([text.folded(piece) for piece in pieces])
        dice = (self.dice.get((word, part.slot.name), 0) for word in words)
        return [(cost + 1 - d, part._replace(start=i, end=i + 1)) for i, d in enumerate(dice)]


def _as_written(frame: Frame) -> Aligned:
    """Aligns a frame that holds its whole utterance."""
    pieces: list[str] = []

    def part(role: str, filler: Frame | Value) -> Part:
        start = len(pieces)
        if isinstance(filler, Value):
            pieces.extend(text.pieces(f" {filler.text}" if pieces else filler.text))
            return Part(Slot(role, "span", "typed", filler.kind), start, len(pieces))
        parts = [part(*argument) for argument in filler.arguments]
        kept = tuple(p for p in parts if p.slot.role != WORDS and p.start < p.end)
        return Part(Slot(role, "frame", filler.label), start, len(pieces), kept)

    return Aligned(pieces, part("", frame))


def _joined(whole: tuple[float, Part], new: tuple[float, Part]) -> Iterator[tuple[float, Part]]:
    """Yields the frame with one more argument, unless that overlaps an earlier argument."""
    cost, frame, part = whole[0] + new[0], whole[1], new[1]
    if part.start == part.end:
        yield cost, frame._replace(constants=(*frame.constants, part.slot))
    elif all(part.end <= other.start or other.end <= part.start for other in frame.parts):
        if any(part.start < other.start for other in frame.parts):
            cost += _COST_OF_DISORDER
        yield cost, frame._replace(parts=(*frame.parts, part))


def _in_order(parts: Sequence[Part]) -> tuple[Part, ...]:
    return tuple(sorted(parts, key=lambda part: part.start))


def _names(root: Frame, repeated: Collection[str]) -> set[str]:
    """Returns the labels and values that may need a word to stand on."""
    return {
        filler[0]
        for frame in root.walk()
        for role, filler in frame.arguments
        if isinstance(filler, Frame) or role in repeated
    }
