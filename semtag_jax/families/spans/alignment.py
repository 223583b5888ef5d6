"""Finds where its utterance says each argument of a training frame."""

import collections
import dataclasses
import datetime
import heapq
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from data_pipeline import text
from data_pipeline.formalisms.frames import WORDS, Frame, Value
from data_pipeline.schemas import Tools
from data_pipeline.values import Reader, cues, mentions, requests
from semtag_jax.families.spans import forms, schema
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.forms import Place, Utterance
from semtag_jax.families.spans.parts import Aligned, Joined, Part, Slot, between, joins

# The ways to place an argument on an utterance, as (cost, part).
_Options = list[tuple[float, Part]]

_BEAM = 16
_MOST_CUTS = 50
# These only break ties, in favour of short spans and of arguments in the order written.
_COST_OF_A_PIECE, _COST_OF_DISORDER = 0.01, 0.1


class Pair(NamedTuple):
    """A training utterance in pieces, its meaning, and when it was said."""

    pieces: Sequence[str]
    frame: Frame
    now: datetime.datetime | None = None


class Alignment(NamedTuple):
    """What `align` makes of the training pairs.

    Attributes:
        pairs: Those that can be aligned. One with several requests gives a pair for each.
        joined: The utterances that had several requests.
        catalogue: The labels and slots of the pairs and of the tools.
        failures: How many pairs could not be aligned.
    """

    pairs: list[Aligned]
    joined: list[Joined]
    catalogue: Catalogue
    failures: int


def align(
    pairs: Sequence[Pair],
    *,
    keep_words: bool,
    synonyms: Mapping[str, str] = {},
    tools: Tools | None = None,
    separate: bool = False,
) -> Alignment:
    """With `separate`, an utterance with several calls is cut into its requests where it can be."""
    pairs = [
        pair._replace(frame=schema.without_required_nulls(pair.frame, tools)) for pair in pairs
    ]
    arguments = schema.arguments_by_role((pair.frame for pair in pairs), tools)
    frames = [frame for pair in pairs for frame in pair.frame.walk()]
    roles = (collections.Counter(role for role, _ in frame.arguments) for frame in frames)
    repeated = {role for counts in roles for role in counts if counts[role] > 1} - {WORDS}
    repeated |= {role for (_, role), argument in arguments.items() if argument.is_list}
    if keep_words:
        written = [(_as_written(pair.frame), pair.frame) for pair in pairs]
        kept = [(aligned, frame) for aligned, frame in written if aligned.pieces]
        catalogue = Catalogue.learn(kept, repeated, Reader(), synonyms)
        return Alignment([aligned for aligned, _ in kept], [], catalogue, len(pairs) - len(kept))

    aligner = _Aligner.learn(pairs, repeated, synonyms, arguments)
    kept, joined, failures = [], [], 0
    for pair in pairs:
        if separate and (separated := aligner.separated(pair)):
            joined.append(separated[0])
            kept += separated[1]
        elif aligned := aligner.align(pair):
            kept.append((aligned, pair.frame))
        else:
            failures += 1
    catalogue = Catalogue.learn(kept, repeated, aligner.reader, synonyms)
    if tools:
        catalogue = schema.extended(catalogue, tools, arguments, aligner.forms)
    return Alignment([aligned for aligned, _ in kept], joined, catalogue, failures)


@dataclasses.dataclass(frozen=True)
class _Aligner:
    """Puts a value on the words that say it, and a frame on the span of all its arguments.

    A constant needs no words, unless its role repeats. In that case it is put on the word with
    which it most often occurs. So is a frame that has no argument on any words.

    Attributes:
        reader: How the utterances say numbers and dates.
        synonyms: The value that each lower-cased phrase stands for.
        forms: The form of each place whose values are taken from the utterance.
        repeated: The roles that a frame may fill several times.
        dice: The Dice coefficient of each word with each label and each value.
    """

    reader: Reader
    synonyms: Mapping[str, str]
    forms: Mapping[Place, str]
    repeated: Collection[str]
    dice: Mapping[tuple[str, str], float]

    @classmethod
    def learn(
        cls,
        pairs: Sequence[Pair],
        repeated: Collection[str],
        synonyms: Mapping[str, str],
        arguments: schema.Arguments,
    ) -> Self:
        sets = [(set(map(text.folded, p.pieces)), _names(p.frame, repeated)) for p in pairs]
        words, names = (collections.Counter(x for s in sets for x in s[side]) for side in (0, 1))
        both = collections.Counter(pair for s in sets for pair in itertools.product(*s))
        dice = {
            (w, name): 2 * count / (words[w] + names[name]) for (w, name), count in both.items()
        }
        texts = [("".join(p.pieces), " ".join(v.text for _, v in p.frame.values())) for p in pairs]
        reader = Reader.learn(texts)
        utterances = ((_utterance(pair, reader), pair.frame) for pair in pairs)
        return cls(reader, synonyms, forms.learn(utterances, synonyms, arguments), repeated, dice)

    def align(self, pair: Pair) -> Aligned | None:
        """Returns None if the arguments' words interleave, or if there are too few words."""
        if not (options := self._inside("", pair.frame, _utterance(pair, self.reader))):
            return None
        _, root = options[0]
        return Aligned(pair.pieces, root._replace(start=0, end=len(pair.pieces)), pair.now)

    def separated(self, pair: Pair) -> tuple[Joined, list[tuple[Aligned, Frame]]] | None:
        """Cuts a pair of several calls, so that each request says the values of its call.

        It returns None for "close the gate and the shed", whose second half does not stand alone.
        """
        calls = [call for _, call in pair.frame.arguments if isinstance(call, Frame)]
        if pair.frame.label or len(calls) < 2 or not (whole := self.align(pair)):
            return None
        # A conjunction is likelier to part two requests than a mere comma is.
        places = sorted(
            joins(pair.pieces), key=lambda run: not pair.pieces[run[1] - 1][-1].isalpha()
        )
        for chosen in itertools.islice(itertools.combinations(places, len(calls) - 1), _MOST_CUTS):
            parts = [pair.pieces[start:end] for start, end in between(chosen, len(pair.pieces))]
            attempts = [self.align(Pair(p, c, pair.now)) for p, c in zip(parts, calls, strict=True)]
            aligned = [attempt for attempt in attempts if attempt and _stands_alone(attempt)]
            spans = sum(len(request.spans()) for request in aligned)
            if len(aligned) == len(calls) and spans == len(whole.spans()):
                cuts = tuple(sorted(end for _, end in chosen))
                return Joined(pair.pieces, cuts), list(zip(aligned, calls, strict=True))
        return None

    def _inside(self, role: str, frame: Frame, utterance: Utterance) -> _Options:
        """Returns the ways to place all of a frame's arguments, the cheapest first."""
        beam = [(0.0, Part(Slot(role, "frame", frame.label), 0, 0))]
        for argument in frame.arguments:
            options = itertools.product(beam, self._options(frame.label, *argument, utterance))
            beam = heapq.nsmallest(_BEAM, (new for pair in options for new in _joined(*pair)))
        return [(cost, part._replace(parts=_in_order(part.parts))) for cost, part in beam]

    def _options(
        self, label: str, role: str, filler: Frame | Value, utterance: Utterance
    ) -> _Options:
        """Returns the ways to place one argument of a label."""
        pieces = utterance.pieces
        if isinstance(filler, Frame):
            options = []
            for cost, part in self._inside(role, filler, utterance):
                start, end = (part.parts[0].start, part.parts[-1].end) if part.parts else (0, 0)
                hull = cost + _COST_OF_A_PIECE * (end - start), part._replace(start=start, end=end)
                options += [hull] if part.parts else self._anchored(*hull, pieces)
            return options
        form = self.forms.get(Place(label, role, filler.kind), "")
        spans = forms.places(filler, form, utterance, self.synonyms) if form else []
        slot = Slot(role, "span", form, filler.kind)
        constant = 0.0, Part(Slot(role, "constant", *filler), 0, 0)
        if spans:
            return [(-_COST_OF_A_PIECE * (b - a), Part(slot, a, b)) for a, b in spans]
        return self._anchored(*constant, pieces) if role in self.repeated else [constant]

    def _anchored(self, cost: float, part: Part, pieces: Sequence[str]) -> _Options:
        """Returns the part on each single word, at a lower cost where the two often co-occur.

        A word that spells the part's name wins, even over one that always occurs with it.
        """
        name = {cues.key(word) for word in text.name_words(part.slot.name)}
        words = text.without_final_marks([text.folded(piece) for piece in pieces])
        is_spelled = part.slot.source == "constant"
        dice = (
            1.01 if is_spelled and cues.key(w) in name else self.dice.get((w, part.slot.name), 0)
            for w in words
        )
        return [(cost + 1 - d, part._replace(start=i, end=i + 1)) for i, d in enumerate(dice)]


def _utterance(pair: Pair, reader: Reader) -> Utterance:
    return Utterance(pair.pieces, mentions.find(reader, pair.pieces, pair.now))


def _stands_alone(request: Aligned) -> bool:
    """Returns whether a request has some word besides its values and words such as "the"."""
    words = zip(map(text.folded, request.pieces), request.tags(), strict=True)
    return len(request.root.parts) != 1 or any(
        not role and word not in requests.FUNCTION_WORDS for word, role in words
    )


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
