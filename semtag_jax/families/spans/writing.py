"""Writes what the searches found as candidates, each with the words that it rests on."""

import dataclasses
import heapq
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from data_pipeline import text
from data_pipeline.batches import Instance
from data_pipeline.formalisms.frames import Frame, Framed, several
from data_pipeline.formalisms.structured.layout import LIST
from data_pipeline.grounding import Source
from data_pipeline.schemas import Tools
from data_pipeline.text import Extent, Span
from data_pipeline.values import cues, mentions, requests
from semtag_jax.families.predictor import Candidate, tree_if_well_formed
from semtag_jax.families.spans import endings, forms
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.cutting import Way
from semtag_jax.families.spans.parts import Aligned, Part, Slot, said

# A request that is off topic or incomplete makes a cut less likely, but by no more than this. So
# "lock the door and order a pizza" is declined, and not taken for its first half.
_LEAST_PLAUSIBLE = math.log(0.01)
# Words that say no value are more often a remark than a request of their own.
_BARE = math.log(0.2)
_MOST_COMBINATIONS = 16


class Call(NamedTuple):
    """One reading of one request.

    Attributes:
        log_prob: Its log-probability under the model.
        part: Its label and arguments, on the request's own pieces.
        on_topic: The log-probability that the request is on that label's topic.
        supporters: The piece that speaks most for each of its constants.
    """

    log_prob: float
    part: Part
    on_topic: float
    supporters: Mapping[Slot, int]


class _Placed(NamedTuple):
    """A call on its request's pieces, and the character of the question at which those start."""

    call: Call
    aligned: Aligned
    offset: int

    def source(self, value: str, start: int, end: int, *, says: bool = False) -> Source:
        stop = self.offset + sum(map(len, self.aligned.pieces[:end]))
        return Source(value, stop - len(said(self.aligned.pieces, start, end)), stop, says)


@dataclasses.dataclass(frozen=True)
class Writer:
    """Writes the candidates of one question.

    Attributes:
        knows_words: Whether a pretrained encoder lets the model judge words that no pair has.
    """

    question: Instance
    catalogue: Catalogue
    formalism: Framed
    tools: Tools | None
    knows_words: bool

    def candidates(
        self, ways: Sequence[Way], calls: Mapping[Extent, Sequence[Call]]
    ) -> list[Candidate]:
        """Returns the likeliest first. Readings that give one meaning add their probabilities."""
        weights = [way.log_odds + self._plausibility(way, calls) for way in ways]
        by_tokens: dict[Sequence[str], Candidate] = {}
        readings = [
            (weight - np.logaddexp.reduce(weights) + sum(c.log_prob for c in chosen), way, chosen)
            for way, weight in zip(ways, weights, strict=True)
            for chosen in itertools.product(*(calls[extent][:4] for extent in way.requests))
        ]
        for log_prob, way, chosen in heapq.nlargest(_MOST_COMBINATIONS, readings, lambda r: r[0]):
            candidate = self._candidate(list(map(self._placed, chosen, way.requests)), log_prob)
            if earlier := by_tokens.get(candidate.tokens):
                total = float(np.logaddexp(earlier.log_prob, candidate.log_prob))
                candidate = earlier._replace(log_prob=min(total, 0.0))
            by_tokens[candidate.tokens] = candidate
        return sorted(by_tokens.values(), key=lambda candidate: -candidate.log_prob)

    def _plausibility(self, way: Way, calls: Mapping[Extent, Sequence[Call]]) -> float:
        """Returns how much less likely some cuts are for what they leave on each side."""
        if len(way.requests) == 1:
            return 0.0
        parts = [calls[extent][0].part for extent in way.requests]
        roles = [{slot.role for slot in (*p.constants, *(q.slot for q in p.parts))} for p in parts]
        total = self.catalogue.cut_log_odds
        for index, (part, extent) in enumerate(zip(parts, way.requests, strict=True)):
            label, has_roles = part.slot.name, roles[index]
            is_call = label != LIST and has_roles.issuperset(
                self.catalogue.signatures[label].required
            )
            # "A latte, and make it decaf" is one call, as its halves do not clash.
            goes_on = (
                index and label == parts[index - 1].slot.name and not has_roles & roles[index - 1]
            )
            plausibility = calls[extent][0].on_topic if is_call and not goes_on else -math.inf
            total += max(plausibility, _LEAST_PLAUSIBLE) + (0 if has_roles else _BARE)
        return total

    def _placed(self, call: Call, extent: Extent) -> _Placed:
        """The last request gets back the marks that end the question."""
        (start, end), pieces = extent, self.question.copies
        cut = pieces[start:] if end == len(self.question.words) else pieces[start:end]
        aligned = Aligned(cut, call.part, self.question.situation.now)
        restored = endings.restored(aligned, self.catalogue.endings)
        return _Placed(call, restored, sum(map(len, pieces[:start])))

    def _candidate(self, placed: Sequence[_Placed], log_prob: float) -> Candidate:
        frames = [frame for request in placed for frame in self._frames(request.aligned)]
        calls = [frame for frame in frames if frame.label != LIST]
        frame = several(calls) if calls else frames[0]
        tokens = tuple(self.formalism.unframe(self.tools.completed(frame) if self.tools else frame))
        gaps = tuple(gap for call in frames for gap in self.catalogue.gaps(call))
        objections = [
            *gaps,
            *filter(None, map(self._unanswerable, placed)),
            *filter(None, map(self._reversed, placed)),
        ]
        if calls and len(calls) < len(frames):
            objections.append("a part of the request asks for something that no tool does")
        return Candidate(
            tokens,
            float(log_prob),
            meaning=tree_if_well_formed(tokens, self.formalism),
            tags=self._tags(placed),
            spans=tuple(span for request in placed for span in _spans(request)),
            warnings=gaps,
            objections=tuple(objections),
            missing=tuple(self.catalogue.missing(frame)),
            sources=tuple(source for request in placed for source in self._sources(request)),
            on_topic=sum(r.call.on_topic for r in placed) if self.knows_words else None,
        )

    def _frames(self, aligned: Aligned) -> Iterator[Frame]:
        """Yields a request's call, or one for each name in "close the gate and the shed"."""
        root, names = aligned.root, self.question.situation.names
        by_role: dict[object, list[Part]] = {}
        for part in root.parts:
            is_list = part.slot.role in self.catalogue.repeated
            by_role.setdefault(part if is_list else part.slot.role, []).append(part)
        for parts in itertools.product(*by_role.values()):
            one = aligned._replace(root=root._replace(parts=parts))
            yield self.catalogue.frame(one, names, keep_words=self.formalism.keeps_words)

    def _tags(self, placed: Sequence[_Placed]) -> tuple[str | None, ...]:
        tags: list[str | None] = [None] * len(self.question.copies)
        starts = list(itertools.accumulate(map(len, self.question.copies), initial=0))
        for _, aligned, offset in placed:
            first = starts.index(offset)
            tags[first : first + len(aligned.pieces)] = aligned.tags()
        return tuple(tags[: len(self.question.words)])

    def _unanswerable(self, request: _Placed) -> str | None:
        """Objects to "what is the fan set to?" where the tool only sets it."""
        pieces, root, _ = request.aligned
        opener = requests.question_opener(list(map(text.folded, pieces)))
        label = root.slot.name
        if opener is None or request.aligned.tags()[opener] or label in ("", LIST):
            return None
        if self.catalogue.signatures[label].answers:
            return None
        return f'"{pieces[opener].strip()}" opens a question, and {label} answers none in training'

    def _reversed(self, request: _Placed) -> str | None:
        """Objects to "don't lock up", and to "remove milk" where the tool only adds it."""
        pieces, root, _ = request.aligned
        signature = self.catalogue.signatures[root.slot.name]
        reversal = requests.reversal(list(map(text.folded, pieces)))
        if not reversal or signature.reversals is None or root.slot.name in ("", LIST):
            return None
        (start, end), key = reversal
        switches_off = any(map(_is_negative, root.constants))
        is_meant = end == start + 1 and (signature.undoes or switches_off)
        if is_meant or key in signature.reversals:
            return None
        return f'"{said(pieces, start, end)}" asks for the opposite of {root.slot.name}'

    def _sources(self, request: _Placed) -> Iterator[Source]:
        """Yields what the checks of grounding cannot see for themselves."""
        pieces, root, now = request.aligned
        names, utterance = self.question.situation.names, self.catalogue.utterance(pieces, now)
        for frame in (part for part in root.walk() if part.slot.source == "frame"):
            for part in (part for part in frame.parts if part.slot.source != "frame"):
                value = self.catalogue.value(part, frame.slot.name, utterance, names)
                words = said(pieces, part.start, part.end)
                if part.slot.source == "constant":
                    yield from self._support(request, part.slot, part.start)
                elif value and (forms.converts(part.slot) or value.text.lower() != words.lower()):
                    yield request.source(value.text, part.start, part.end, says=True)
        for slot, position in request.call.supporters.items():
            yield from self._support(request, slot, position)

        signature, words = self.catalogue.signatures[root.slot.name], [*map(text.folded, pieces)]
        if self.knows_words and (opener := requests.question_opener(words)) is not None:
            yield request.source("", opener, opener + 1)
        for position in requests.idle(words) if self.knows_words else ():
            yield request.source("", position, position + 1)
        times = (p.slot.name for p in root.parts if forms.converts(p.slot))
        has_time = any(mentions.kind_of(form) in ("time", "moment") for form in times)
        for position, word in enumerate(words):
            is_undone = signature.undoes and requests.undoes(word)
            if is_undone or (has_time and word in requests.PARTS_OF_A_DAY):
                yield request.source("", position, position + 1)

    def _support(self, request: _Placed, slot: Slot, position: int) -> Iterator[Source]:
        """An encoder can tell that "furnace" asks for `heat`, but not which account is meant."""
        if not self.knows_words or any(map(str.isdigit, slot.name)):
            return
        word = text.folded(request.aligned.pieces[position])
        # Such a word may turn the whole request around, so it is not used up by just any value.
        is_weighty = requests.denies(word) or (cues.negates(word) and not _is_negative(slot))
        yield request.source(slot.name, position, position + (not is_weighty))


def _is_negative(slot: Slot) -> bool:
    return slot.truth is False or cues.negates(slot.name)


def _spans(request: _Placed) -> Iterator[Span]:
    for span in request.aligned.spans():
        yield dataclasses.replace(
            span, start=span.start + request.offset, end=span.end + request.offset
        )
