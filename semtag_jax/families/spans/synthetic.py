"""Pairs made from pairs and from the schema, so that a dozen examples teach a whole tool."""

import collections
import dataclasses
import functools
import random
from collections.abc import Iterator, Sequence

from data_pipeline import text
from data_pipeline.values import amounts, mentions, requests
from semtag_jax.families.spans import forms
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.parts import Aligned, Joined, Part, Slot, joins

# The shares of spans that get other words, and of those that get a phrase which no pair may show.
_SWAPPED, _RESAID = 0.5, 0.3
# The shares of pairs that lose an argument, that gain a list item, and that lose their capitals.
_STRIPPED, _LENGTHENED, _LOWERED = 0.07, 0.4, 0.2
# The share of joined utterances that only look so, since the conjunction is inside one request.
_FALSE_JOINS = 0.3
# A slot that no pair uses is added to so many.
_ADDITIONS = 3
_MOST_ADDITIONS = 3000
_LONGEST_DESCRIPTION = 20
_NEAR_A_JOIN = 7
_MIXED = 0.3
_DEFAULT = 0.3


@dataclasses.dataclass(frozen=True)
class Synthesizer:
    """Makes pairs of three kinds. `Synthesizer.of` builds one."""

    pairs: Sequence[Aligned]
    catalogue: Catalogue
    phrases: dict[Slot, list[Sequence[str]]]
    rng: random.Random

    @classmethod
    def of(cls, pairs: Sequence[Aligned], catalogue: Catalogue, seed: int) -> "Synthesizer":
        phrases = collections.defaultdict(list)
        for pair in pairs:
            for part in pair.root.walk():
                phrases[part.slot].append(pair.pieces[part.start : part.end])
        return cls(pairs, catalogue, phrases, random.Random(seed))

    def varied(self, count: int, *, reshape: bool = True) -> Iterator[Aligned]:
        """Yields `count` pairs in which most values are other ones.

        With `reshape`, some also lose an argument or gain a list item.
        """
        for index in range(count):
            pair = self._with_other_spans(self.pairs[index * len(self.pairs) // count])
            if reshape:
                pair = self._with_other_choices(pair)
                if self.rng.random() < _LENGTHENED:
                    pair = self._lengthened(pair)
                if self.rng.random() < _STRIPPED:
                    pair = self._stripped(pair)
                if self.rng.random() < _LOWERED:
                    pair = pair._replace(pieces=[piece.lower() for piece in pair.pieces])
            yield pair

    def joined(self, count: int) -> Iterator[Joined]:
        """Yields utterances of two requests, and some of one request with a conjunction."""
        calls = [pair for pair in self.pairs if pair.root.slot.name not in ("", "[]")]
        for _ in range(count if calls else 0):
            first = self.rng.choice(calls)
            spans = [part for part in first.root.parts if forms.copies(part.slot)]
            if spans and self.rng.random() < _FALSE_JOINS:
                yield Joined(self._with_item_after(first, self.rng.choice(spans), True).pieces)
                continue
            # Only the words near the join matter, and short rows are cheap to train on.
            pieces = [
                *first.pieces[-_NEAR_A_JOIN:],
                *text.pieces(self.rng.choice(requests.REQUEST_JOINS)),
            ]
            opening, *rest = self.rng.choice(calls).pieces[:_NEAR_A_JOIN]
            yield Joined([*pieces, f" {opening.strip().lower()}", *rest], (len(pieces),))

    def additions(self) -> Iterator[Aligned]:
        """Yields pairs for each slot that the schema has and no pair uses."""
        uses, by_label = collections.Counter[tuple[str, Slot]](), collections.defaultdict(list)
        for pair in self.pairs:
            root = pair.root
            by_label[root.slot.name].append(pair)
            for frame in root.walk():
                slots = (*frame.constants, *(part.slot for part in frame.parts))
                uses.update((frame.slot.name, slot) for slot in slots)
        unused = [
            (label, slot)
            for label, signature in self.catalogue.signatures.items()
            for slot in (*signature.slots, *signature.constants)
            if not uses[label, slot] and slot.source != "frame"
        ]
        for label, slot in (unused * _ADDITIONS)[:_MOST_ADDITIONS]:
            hosts = by_label[label] or _descriptions(self.catalogue, label)
            if hosts and (extended := self._with_slot(self.rng.choice(hosts), slot)):
                yield extended

    def _with_other_spans(self, pair: Aligned) -> Aligned:
        # From the right, so that the spans still to come stay in their places.
        for slot, start, end, *_ in reversed([*pair.root.walk()]):
            if slot.source == "span" and self.rng.random() < _SWAPPED:
                old, new = pair.pieces[start:end], self._phrase(slot)
                # The "$" of "$20" may be all that says which currency is meant.
                if not (
                    forms.converts(slot)
                    and any(map(amounts.has_currency, ("".join(old), "".join(new))))
                ):
                    pair = pair.replaced(start, end, new)
        return pair

    def _phrase(self, slot: Slot) -> Sequence[str]:
        """Returns words for a span: another pair's, or one such as "half past two"."""
        seen = self.phrases.get(slot)
        sayings = mentions.sayings(slot.name) if forms.converts(slot) else ()
        if sayings and (not seen or self.rng.random() < _RESAID):
            return text.pieces(self.rng.choice(sayings))
        if not seen:
            others = [p for s in self.phrases if forms.copies(s) for p in self.phrases[s]]
            seen = others or [text.pieces(slot.role)]
        phrase, other = self.rng.choice(seen), self.rng.choice(seen)
        # Where values have several words, other words may stand together too.
        if forms.copies(slot) and len(phrase) > 1 and self.rng.random() < _MIXED:
            return [*phrase[:-1], f" {other[-1].strip()}"]
        return phrase

    def _with_other_choices(self, pair: Aligned) -> Aligned:
        """Where the words spell a constant, they may spell one of its rivals instead."""
        signature = self.catalogue.signatures[pair.root.slot.name]
        for slot in pair.root.constants:
            rivals = [other for other in signature.constants if other.role == slot.role]
            new = self.rng.choice(rivals)
            if self.rng.random() < _SWAPPED and _spelling(new) and (span := _spelled(pair, slot)):
                pair = pair.replaced(*span, _spelling(new))
                constants = tuple(new if old == slot else old for old in pair.root.constants)
                pair = pair._replace(root=pair.root._replace(constants=constants))
        return pair

    def _lengthened(self, pair: Aligned) -> Aligned:
        """Adds an item to a list."""
        repeated = self.catalogue.repeated
        items = [p for p in pair.root.parts if p.slot.role in repeated and p.slot.source != "frame"]
        return self._with_item_after(pair, self.rng.choice(items)) if items else pair

    def _with_item_after(self, pair: Aligned, part: Part, with_article: bool = False) -> Aligned:
        slot = part.slot
        if slot.source == "constant":
            signature = self.catalogue.signatures[pair.root.slot.name]
            slot = self.rng.choice([other for other in signature.slots if other[:2] == slot[:2]])
        is_last = not any(start == part.end for start, _ in joins(pair.pieces))
        join = text.pieces(self.rng.choice(requests.ITEM_JOINS) if is_last else ",")
        before = text.folded(pair.pieces[part.start - 1]) if part.start else ""
        if with_article and before in requests.DETERMINERS:
            join.append(f" {before}")
        return self._inserted(pair, part.end, join, slot, [])

    def _stripped(self, pair: Aligned) -> Aligned:
        """Removes one value, with the "at" or "for the" before it."""
        root = pair.root
        spans = [(part.slot, (part.start, part.end)) for part in root.parts]
        needed = (slot for slot in root.constants if slot not in self._defaults)
        spans += [(slot, span) for slot in needed if (span := _spelled(pair, slot))]
        spans = [(slot, span) for slot, span in spans if slot.role not in self.catalogue.repeated]
        if not spans:
            return pair
        slot, (start, end) = self.rng.choice(spans)
        tags, leading = pair.tags(), requests.PREPOSITIONS | requests.DETERMINERS
        while start and not tags[start - 1] and text.folded(pair.pieces[start - 1]) in leading:
            start -= 1
        if len(pair.pieces) - (end - start) < 2:
            return pair
        root = root._replace(
            parts=tuple(part for part in root.parts if part.slot != slot),
            constants=tuple(other for other in root.constants if other != slot),
        )
        return pair._replace(root=root).replaced(start, end, [])

    @functools.cached_property
    def _defaults(self) -> set[Slot]:
        """The constants that so many pairs leave unspelled that no word may be needed for them."""
        uses = [(slot, pair) for pair in self.pairs for slot in pair.root.constants]
        roles = collections.Counter(slot.role for slot, _ in uses)
        unspelled = collections.Counter(slot for slot, pair in uses if not _spelled(pair, slot))
        return {slot for slot, count in unspelled.items() if count >= _DEFAULT * roles[slot.role]}

    def _with_slot(self, pair: Aligned, slot: Slot) -> Aligned | None:
        """Returns a pair with a slot said at its end, or in place of a rival that it spells."""
        root = pair.root
        if rival := next((old for old in root.constants if old.role == slot.role), None):
            if not (_spelling(slot) and (span := _spelled(pair, rival))):
                return None
            pair = pair.replaced(*span, _spelling(slot))
            constants = tuple(slot if old == rival else old for old in root.constants)
            return pair._replace(root=pair.root._replace(constants=constants))
        is_taken = any(part.slot.role == slot.role for part in root.parts)
        if (is_taken and slot.role not in self.catalogue.repeated) or not (kind := _kind(slot)):
            return None
        template = self.rng.choice(requests.ADDITIONS[kind])
        template = template.replace("{name}", " ".join(text.name_words(slot.role)))
        before, _, after = (template if template[0] == "," else f" {template}").partition("{value}")
        return self._inserted(pair, len(pair.pieces), text.pieces(before), slot, text.pieces(after))

    def _inserted(
        self, pair: Aligned, at: int, before: Sequence[str], slot: Slot, after: Sequence[str]
    ) -> Aligned:
        """Returns a pair with a new argument, whose words stand between `before` and `after`."""
        value = self._phrase(slot) if slot.source == "span" else _spelling(slot)
        value = [f" {value[0].strip()}", *value[1:]] if value else []
        new = [*before, *value, *after]
        parts = [
            part.shifted(at, len(new)) if part.start >= at else part for part in pair.root.parts
        ]
        constants, start = pair.root.constants, at + len(before)
        if slot.source == "span":
            parts.append(Part(slot, start, start + len(value)))
        elif slot.role in self.catalogue.repeated:  # Such a constant lies on one word.
            parts.append(Part(slot, start, start + 1))
        else:
            constants += (slot,)
        pieces = [*pair.pieces[:at], *new, *pair.pieces[at:]]
        parts.sort(key=lambda part: part.start)
        return pair._replace(
            pieces=pieces, root=Part(pair.root.slot, 0, len(pieces), tuple(parts), constants)
        )


def descriptions(catalogue: Catalogue) -> list[Aligned]:
    """Returns each label's name and its description, as utterances that have that label."""
    return [pair for label in catalogue.labels for pair in _descriptions(catalogue, label)]


def words_of_names(catalogue: Catalogue) -> list[str]:
    """Returns the words that synthetic pairs may have from the names of arguments and values."""
    names = (name for slot in catalogue.slots for name in (slot.role, "".join(_spelling(slot))))
    return [word for name in names for word in text.name_words(name)]


def _descriptions(catalogue: Catalogue, label: str) -> list[Aligned]:
    signature = catalogue.signatures[label]
    texts = (" ".join(text.name_words(label)), signature.description) if signature.is_root else ()
    cut = (text.without_final_marks(text.pieces(said)[:_LONGEST_DESCRIPTION]) for said in texts)
    return [Aligned(p, Part(Slot("", "frame", label), 0, len(p))) for p in cut if p]


def _kind(slot: Slot) -> str | None:
    """Returns the key of a slot in `requests.ADDITIONS`, if words can say it."""
    if slot.source == "span":
        return mentions.kind_of(slot.name) if forms.converts(slot) else "text"
    if slot.truth is not None:
        return "true" if slot.truth else "false"
    return "choice" if _spelling(slot) else None


def _spelling(slot: Slot) -> list[str]:
    """Returns the pieces that spell a constant, as "warm white" does `warm_white`."""
    if slot.source != "constant" or slot.kind == "literal" or slot.name.startswith("<"):
        return []
    return text.pieces(" ".join(text.name_words(slot.name)))


def _spelled(pair: Aligned, slot: Slot) -> tuple[int, int] | None:
    """Returns the one span that spells a constant and is in no value, if there is just one."""
    words = [
        None if role else text.folded(p) for p, role in zip(pair.pieces, pair.tags(), strict=True)
    ]
    spans = text.find_phrase(list(map(text.folded, _spelling(slot))), words)
    return spans[0] if len(spans) == 1 else None
