"""Compares one call with the words of its request: what it rests on, and what speaks against it."""

import dataclasses
import datetime
import functools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from data_pipeline import text
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.formalisms.structured.layout import LIST
from data_pipeline.grounding import Source
from data_pipeline.values import cues, mentions, requests
from data_pipeline.values.forms import DAYS_AHEAD
from semtag_jax.families.spans import forms
from semtag_jax.families.spans.catalogue import Catalogue, Signature
from semtag_jax.families.spans.listed import Listed
from semtag_jax.families.spans.parts import Aligned, Part, Slot, said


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


@dataclasses.dataclass(frozen=True)
class PlacedCall:
    """A call on its request's pieces, which start at the character `offset` of the question."""

    call: Call
    aligned: Aligned
    offset: int
    catalogue: Catalogue
    names: CurrentNames

    def objections(self) -> Iterator[str]:
        """Yields why a request that is near a tool is not for it.

        A tool that only sets a fan takes neither "what is the fan set to?" nor "don't start it".
        """
        pieces, root, _ = self.aligned
        label, signature = root.slot.name, self._signature
        if label in ("", LIST) or signature.reversals is None:
            return
        opener = requests.question_opener(self._words)
        if opener is not None and not signature.answers and not self.aligned.tags()[opener]:
            word = pieces[opener].strip()
            yield f'"{word}" opens a question, and {label} answers none in training'
        if reversal := requests.reversal(self._words):
            (start, end), key = reversal
            switches_off = any(map(_is_negative, root.constants))
            is_meant = requests.undoes(self._words[start]) and (signature.undoes or switches_off)
            if not (is_meant or key in signature.reversals):
                yield f'"{said(pieces, start, end)}" asks for the opposite of {label}'

    def sources(self, knows_words: bool) -> Iterator[Source]:
        """Yields what the checks of grounding cannot see for themselves.

        With `knows_words`, a pretrained encoder lets the model judge words that no pair has.
        """
        yield from self._computed()
        yield from self._needless()
        if knows_words:
            on_words = (p for p in self.aligned.root.walk() if p.slot.source == "constant")
            supporters = [*self.call.supporters.items(), *((p.slot, p.start) for p in on_words)]
            yield from filter(None, (self._support(*supporter) for supporter in supporters))
            for position in (*requests.idle(self._words), requests.question_opener(self._words)):
                if position is not None:
                    yield self._source("", position, position + 1)

    def _computed(self) -> Iterator[Source]:
        """Yields the values that are worked out from their words, or are a listed name for them."""
        pieces, root, now = self.aligned
        for frame in (part for part in root.walk() if part.slot.source == "frame"):
            for part in (part for part in frame.parts if part.slot.source == "span"):
                utterance = self.catalogue.utterance(pieces, now)
                value = self.catalogue.value(part, frame.slot.name, utterance, self.names)
                words = said(pieces, part.start, part.end)
                if value and (forms.converts(part.slot) or value.text.lower() != words.lower()):
                    yield self._source(value.text, part.start, part.end, says=True)

    def _support(self, slot: Slot, position: int) -> Source | None:
        """An encoder can tell that "furnace" asks for `heat`, but not which account is meant."""
        if any(map(str.isdigit, slot.name)):
            return None
        word = self._words[position]
        # Such a word may turn the whole request around, so it is not used up by just any value.
        is_weighty = requests.denies(word) or (cues.negates(word) and not _is_negative(slot))
        return self._source(slot.name, position, position if is_weighty else position + 1)

    def _needless(self) -> Iterator[Source]:
        """Yields the words that would matter, if the call did not already say as much."""
        root, times = self.aligned.root, self._mentions("time")
        for position, word in enumerate(self._words):
            is_undone = self._signature.undoes and requests.undoes(word)
            is_timed = word in requests.PARTS_OF_A_DAY and (times or self._mentions("moment"))
            if is_undone or is_timed:
                yield self._source("", position, position + 1)

        # "At 6 tomorrow" needs no date, if it is past 6 today.
        if (now := self.aligned.now) and len(times) == 1 and (clock := self._clock(times[0])):
            is_past = datetime.time.fromisoformat(clock) <= now.time()
            for mention in self.catalogue.utterance(self.aligned.pieces, now).mentions:
                if mention.forms.get(DAYS_AHEAD) == str(int(is_past)) and not self._takes_a_date:
                    yield self._source("", *mention.span)

        listed = Listed(self.catalogue, self.names, self.aligned.pieces)
        for part in root.parts:
            for match in listed.matches(root.slot.name, part.slot):
                if (start := listed.contrast(match)) is not None and part.end <= start:
                    yield self._source("", start, match.span[1])

    def _mentions(self, kind: str) -> list[mentions.Mention]:
        """Returns the mentions of one kind that the call takes."""
        pieces, root, now = self.aligned
        parts = (p for p in root.parts if forms.converts(p.slot))
        spans = {(p.start, p.end) for p in parts if mentions.kind_of(p.slot.name) == kind}
        said_mentions = self.catalogue.utterance(pieces, now).mentions if spans else ()
        return [m for m in said_mentions if m.kind == kind and m.span in spans]

    def _clock(self, time: mentions.Mention) -> str | None:
        """Returns a time that the call takes as HH:MM:SS, with its hour read as the call has it."""
        slot = next(p.slot for p in self.aligned.root.parts if (p.start, p.end) == time.span)
        return time.forms.get("time 09:30:00" + mentions.FORMS[slot.name].hour_rule)

    def _source(self, value: str, start: int, end: int, *, says: bool = False) -> Source:
        stop = self.offset + sum(map(len, self.aligned.pieces[:end]))
        return Source(value, stop - len(said(self.aligned.pieces, start, end)), stop, says)

    @property
    def _takes_a_date(self) -> bool:
        slots = filter(forms.converts, self._signature.slots)
        return any(mentions.kind_of(slot.name) in ("date", "moment") for slot in slots)

    @property
    def _signature(self) -> Signature:
        return self.catalogue.signatures[self.aligned.root.slot.name]

    @functools.cached_property
    def _words(self) -> list[str]:
        return [text.folded(piece) for piece in self.aligned.pieces]


def _is_negative(slot: Slot) -> bool:
    return slot.truth is False or cues.negates(slot.name)
