"""Compares one call with the words of its request: what it rests on, and what speaks against it."""

import dataclasses
import datetime
import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from data_pipeline import text
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.formalisms.structured.layout import LIST
from data_pipeline.grounding import Source
from data_pipeline.values import cues, mentions, requests, units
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
        supporters: Finds the piece that speaks for each of its constants, where one clearly does.
    """

    log_prob: float
    part: Part
    on_topic: float
    supporters: Callable[[], Mapping[Slot, int]]


@dataclasses.dataclass(frozen=True)
class PlacedCall:
    """A call on its request's pieces, which start at the character `offset` of the question."""

    call: Call
    aligned: Aligned
    offset: int
    catalogue: Catalogue
    names: CurrentNames

    def objections(self) -> list[str]:
        """Returns why a request that is near a tool is not for it."""
        if self._label in ("", LIST) or self._signature.reversals is None:
            return []
        checks = self._question, self._reversal, self._condition, self._other_unit, self._choice
        return [objection for check in checks if (objection := check())]

    def _question(self) -> str | None:
        """A tool that only sets a fan does not take "what is the fan set to?"."""
        opener = requests.question_opener(self._words)
        if opener is None or self._signature.answers or self._tags[opener]:
            return None
        return (
            f'"{self._words[opener]}" opens a question, and no question asks for this in training'
        )

    def _reversal(self) -> str | None:
        """Nor does it take "don't start the fan", or "repair the fan"."""
        if not (reversal := requests.reversal(self._words)):
            return None
        (start, end), key = reversal
        signature, root = self._signature, self.aligned.root
        is_undoing = signature.undoes or any(map(_is_negative, root.constants))
        own_words = text.name_words(f"{self._label} {signature.description}")
        is_meant = key in (*(signature.reversals or ()), *map(cues.key, own_words))
        if is_meant or (is_undoing and requests.undoes(self._words[start])):
            return None
        return f'"{said(self.aligned.pieces, start, end)}" asks for something else than this call'

    def _condition(self) -> str | None:
        """A call is made at once, so it cannot wait for "if it rains"."""
        position = requests.condition(self._words)
        if position is None or self._signature.answers or self._tags[position]:
            return None
        return f'"{self._words[position]}" sets a condition, which the call would ignore'

    def _other_unit(self) -> str | None:
        """A number is not converted, so its unit must be one that the tool is known to take."""
        known = set(self._signature.units)
        for part in (part for part in self.aligned.root.parts if part.slot.kind == "number"):
            following = self._words[part.end : part.end + 1]
            strange = units.named(following) - known
            if strange and (known or strange != {units.AMBIGUOUS}):
                return f'"{following[0]}" is a unit that {part.slot.role} is not known to be in'
        return None

    def _choice(self) -> str | None:
        """In "ring Ana or Bo", it is not for the parser to choose, or to take both."""
        for first, second in itertools.pairwise(self.aligned.root.parts):
            is_pair = first.slot == second.slot and first.slot.source == "span"
            if is_pair and "or" in self._words[first.end : second.start]:
                return f'"or" leaves a choice of {first.slot.role}'
        return None

    def sources(self, knows_words: bool) -> Iterator[Source]:
        """Yields what the checks of grounding cannot see for themselves.

        With `knows_words`, a pretrained encoder lets the model judge words that no pair has.
        """
        yield from self._computed()
        yield from self._implied_words()
        yield from self._implied_date()
        if self.names:
            yield from self._ruled_out_names()
        if knows_words:
            for slot, position in self.call.supporters().items():
                yield from self._support(slot, position)
            for position in requests.false_values(self._words):
                yield self._source("", position, position + 1)
            if (opener := requests.question_opener(self._words)) is not None:
                yield self._source("", opener, opener + 1)

    def _computed(self) -> Iterator[Source]:
        """Yields the values that are worked out from their words, or are a listed name for them."""
        pieces, root, now = self.aligned
        utterance = self.catalogue.utterance(pieces, now)
        for frame in (part for part in root.walk() if part.slot.source == "frame"):
            for part in (part for part in frame.parts if part.slot.source == "span"):
                value = self.catalogue.value(part, frame.slot.name, utterance, self.names)
                words = said(pieces, part.start, part.end)
                if value and (forms.converts(part.slot) or value.text.lower() != words.lower()):
                    yield self._source(value.text, part.start, part.end, says=True)

    def _support(self, slot: Slot, position: int) -> Iterator[Source]:
        """An encoder can tell that "maternity" means `parental`, but not which account is meant."""
        if any(map(str.isdigit, slot.name)):
            return
        word = self._words[position]
        # Such a word may turn the whole request around, so it is not used up by just any value.
        is_weighty = requests.denies(word) or (cues.negates(word) and not _is_negative(slot))
        yield self._source(slot.name, position, position if is_weighty else position + 1)
        names = {cues.key(name) for name in text.name_words(slot.role)}
        for at, (before, after) in enumerate(itertools.pairwise(self._words)):
            if slot.truth is False and cues.negates(before) and cues.key(after) in names:
                yield self._source(slot.name, at, at + 2)  # "not urgent"

    def _implied_words(self) -> Iterator[Source]:
        """Yields "delete" for a tool that cancels, and "morning" beside a time."""
        undoes, is_timed = self._signature.undoes, self._mentions("time", "moment")
        for position, word in enumerate(self._words):
            if (undoes and requests.undoes(word)) or (is_timed and word in requests.PARTS_OF_A_DAY):
                yield self._source("", position, position + 1)

    def _implied_date(self) -> Iterator[Source]:
        """Yields the "tomorrow" of "at 6 tomorrow", if it is past 6 and the tool takes no date."""
        times = self._mentions("time")
        if (now := self.aligned.now) and len(times) == 1 and (clock := self._clock(times[0])):
            is_past = datetime.time.fromisoformat(clock) <= now.time()
            for mention in self.catalogue.utterance(self.aligned.pieces, now).mentions:
                if mention.forms.get(DAYS_AHEAD) == str(int(is_past)) and not self._takes_a_date:
                    yield self._source("", *mention.span)

    def _ruled_out_names(self) -> Iterator[Source]:
        """Yields the "not the shed" of "close the gate, not the shed"."""
        root = self.aligned.root
        listed = Listed(self.catalogue, self.names, self.aligned.pieces)
        for part in root.parts:
            for match in listed.matches(root.slot.name, part.slot):
                if (start := listed.contrast(match)) is not None and part.end <= start:
                    yield self._source("", start, match.span[1])

    def _mentions(self, *kinds: str) -> list[mentions.Mention]:
        """Returns the mentions of some kinds that the call takes."""
        pieces, root, now = self.aligned
        parts = (p for p in root.parts if forms.converts(p.slot))
        taken = {(mentions.kind_of(p.slot.name), (p.start, p.end)) for p in parts}
        said_mentions = self.catalogue.utterance(pieces, now).mentions if taken else ()
        return [m for m in said_mentions if m.kind in kinds and (m.kind, m.span) in taken]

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

    @property
    def _label(self) -> str:
        return self.aligned.root.slot.name

    @functools.cached_property
    def _tags(self) -> tuple[str | None, ...]:
        return self.aligned.tags()

    @functools.cached_property
    def _words(self) -> list[str]:
        return [text.folded(piece) for piece in self.aligned.pieces]


def _is_negative(slot: Slot) -> bool:
    return slot.truth is False or cues.negates(slot.name)
