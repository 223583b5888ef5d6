"""The arguments that each label takes in training, and how parts become a frame again."""

import collections
import dataclasses
import datetime
import functools
import itertools
import typing
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Self

from data_pipeline import text
from data_pipeline.entities.current_names import MOST_CHARACTERS, PART_SIMILARITY, CurrentNames
from data_pipeline.formalisms.frames import WORDS, Frame, Value
from data_pipeline.values import Reader, mentions, requests, units
from semtag_jax.families.spans import forms
from semtag_jax.families.spans.forms import Utterance
from semtag_jax.families.spans.parts import Aligned, Part, Slot

_MANY_FRAMES = 10
# A role holds names, and not free text, if no more than this share of its values are distinct.
_MOST_DISTINCT = 0.8
_MOST_SPELLINGS = 1000


@dataclasses.dataclass(frozen=True)
class Signature:
    """The arguments of one label.

    Attributes:
        slots: The slots that are filled from words of the utterance.
        constants: The slots that hold a fixed value, and lie on no words.
        roles: The usual order of the roles.
        is_root: Whether the label can be that of a whole meaning.
        required: The roles that its schema requires. Without one, those that all its training
            frames fill, if there are `_MANY_FRAMES` or more.
        may_be_bare: Whether it may have no argument at all.
        description: What its schema says of it.
        descriptions: What its schema says of each role.
        answers: Whether a question can ask for it, by its name or by its training utterances.
        undoes: Whether its name says that it cancels or removes something.
        reversals: The keys of the words that forbid or undo, and that open its training utterances
            all the same, as "don't let" does a reminder. None in a run from before they were
            recorded, which makes none of the checks of a request.
        units: The units of measure that its training utterances and its schema name.
    """

    slots: Sequence[Slot]
    constants: Sequence[Slot]
    roles: Sequence[str]
    is_root: bool
    required: Sequence[str] = ()
    may_be_bare: bool = True
    description: str = ""
    descriptions: Mapping[str, str] = dataclasses.field(default_factory=dict)
    answers: bool = True
    undoes: bool = False
    reversals: Sequence[str] | None = None
    units: Sequence[str] = ()


@dataclasses.dataclass(frozen=True)
class Catalogue:
    """The calls or intents of some training pairs.

    Attributes:
        signatures: The signature of each label.
        repeated: The roles that a frame may fill several times.
        reader: How the utterances say numbers and dates.
        synonyms: The value that each lower-cased phrase stands for.
        as_spoken: Whether arguments are written in the utterance's order, not in a fixed one.
        endings: The roles whose values take in an utterance's final marks, each with those marks.
        spellings: The training values of each role whose names people misspell or inflect, as in
            "two mochas" for "mocha". They serve where an application lists no names.
        carriers: What `traits.carriers` counts, with `parser.shared_features`.
        cut_log_odds: How much less often "and" joins two requests in the real pairs than in the
            synthetic ones, from which the model learns where to cut.
    """

    signatures: Mapping[str, Signature]
    repeated: Collection[str]
    reader: Reader
    synonyms: Mapping[str, str] = dataclasses.field(default_factory=dict)
    as_spoken: bool = False
    endings: Collection[tuple[str, str]] = ()
    spellings: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)
    carriers: Mapping[str, int] | None = None
    cut_log_odds: float = 0.0

    @classmethod
    def learn(
        cls,
        pairs: Sequence[tuple[Aligned, Frame]],
        repeated: Collection[str],
        reader: Reader,
        synonyms: Mapping[str, str],
    ) -> Self:
        parts, frames = collections.defaultdict(list), collections.defaultdict(list)
        utterances = collections.defaultdict(list)
        for aligned, root in pairs:
            utterances[root.label].append(aligned)
            for part in (part for part in aligned.root.walk() if part.slot.source == "frame"):
                parts[part.slot.name].append(part)
            for frame in root.walk():
                frames[frame.label].append(frame)
        signatures = {
            label: Signature(
                sorted({inner.slot for part in parts[label] for inner in part.parts}),
                sorted({slot for part in parts[label] for slot in part.constants}),
                _order(frames[label]),
                is_root=bool(utterances[label]),
                required=_required(frames[label]),
                may_be_bare=_may_be_bare(frames[label]),
                answers=_answers(label, utterances[label]),
                reversals=_reversals(utterances[label]),
                units=sorted(
                    units.named(text.folded(p) for u in utterances[label] for p in u.pieces)
                ),
                undoes=any(map(requests.undoes, text.name_words(label))),
            )
            for label in sorted(parts)
        }
        in_fixed_order = cls(signatures, sorted(repeated), reader, synonyms)
        catalogues = in_fixed_order, dataclasses.replace(in_fixed_order, as_spoken=True)
        catalogue = max(
            catalogues, key=lambda c: sum(c.frame(aligned) == root for aligned, root in pairs)
        )
        return dataclasses.replace(catalogue, spellings=catalogue._spellings(pairs))

    def _spellings(self, pairs: Sequence[tuple[Aligned, Frame]]) -> dict[str, list[str]]:
        """Returns the values of each role that is a name which the pairs do not always spell."""
        values, misspelt = collections.defaultdict(list), set()
        for aligned, root in pairs:
            copied = {p.slot.role for p in aligned.root.walk() if forms.copies(p.slot)}
            as_said = set(self.frame(aligned).values())
            for role, value in (pair for pair in root.values() if pair[0] in copied):
                values[role].append(value.text)
                if (role, value) not in as_said and len(value.text) <= MOST_CHARACTERS:
                    misspelt.add(role)
        names = {role: sorted(set(values[role])) for role in sorted(misspelt)}
        return {
            role: [name for name in names[role] if name.strip() and len(name) <= MOST_CHARACTERS]
            for role in names
            if len(names[role]) <= min(_MOST_DISTINCT * len(values[role]), _MOST_SPELLINGS)
        }

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        def signature(slots: Any, constants: Any, **rest: Any) -> Signature:
            return Signature([Slot(*s) for s in slots], [Slot(*s) for s in constants], **rest)

        converted = {
            "signatures": {label: signature(**s) for label, s in saved["signatures"].items()},
            "reader": Reader(**saved["reader"]),
            "endings": tuple((role, marks) for role, marks in saved.get("endings", ())),
        }
        return cls(**{**saved, **converted})

    def has(self, aligned: Aligned) -> bool:
        """Returns whether every label and slot of a pair is in the catalogue."""
        for frame in (part for part in aligned.root.walk() if part.slot.source == "frame"):
            signature = self.signatures.get(frame.slot.name)
            slots = {*(part.slot for part in frame.parts), *frame.constants}
            if not (signature and slots <= {*signature.slots, *signature.constants}):
                return False
        return True

    @functools.cached_property
    def labels(self) -> list[str]:
        return list(self.signatures)

    @functools.cached_property
    def slots(self) -> list[Slot]:
        """The slots and constants of all labels."""
        signatures = self.signatures.values()
        return sorted({slot for s in signatures for slot in (*s.slots, *s.constants)})

    @functools.cached_property
    def names(self) -> dict[str, int]:
        """Numbers all that `names_of` gives, from 1."""
        names = {name for slot in self.slots for name in self.names_of(slot)} - {""}
        return dict(zip(sorted(names), itertools.count(1)))

    def names_of(self, slot: Slot) -> tuple[str, str, str]:
        """Returns the texts that words are compared with: a slot's role, description and value.

        The words for true and for false are those of the role, as in "iced" and "not iced".
        """
        value = slot.role if slot.truth is not None else slot.name
        description = self._descriptions.get((slot.role, slot.kind), "")
        return slot.role, description, "" if slot.source == "span" else value

    @functools.cached_property
    def _descriptions(self) -> dict[tuple[str, str], str]:
        """Tools that share a slot share what is learned of it, and so all its descriptions."""
        texts: dict[tuple[str, str], dict[str, None]] = {}
        for signature in self.signatures.values():
            for slot in (*signature.slots, *signature.constants):
                if description := signature.descriptions.get(slot.role):
                    texts.setdefault((slot.role, slot.kind), {})[description] = None
        return {key: ". ".join(descriptions) for key, descriptions in texts.items()}

    @functools.cached_property
    def spelled_names(self) -> CurrentNames:
        return CurrentNames.of(self.spellings)

    def utterance(self, pieces: Sequence[str], now: datetime.datetime | None) -> Utterance:
        return Utterance(pieces, mentions.find(self.reader, pieces, now))

    def value(
        self, part: Part, label: str, utterance: Utterance, names: CurrentNames | None = None
    ) -> Value | None:
        """Returns the value of a span or a constant, or None if its words do not fit its form.

        Words that say just one of `names`, if only nearly, give that name.
        """
        role, source, name, kind = part.slot
        value: str | None = name
        if source == "span":
            value = forms.written(part.slot, (part.start, part.end), utterance, self.synonyms)
        if value and (names or self.spellings) and forms.copies(part.slot):
            is_listed = names and names.key(label, role)
            matches = (names if names and is_listed else self.spelled_names).resolve(
                label, role, value
            )
            # Training may lack a name, so a part of one of its names is not taken for that one.
            if len(matches) == 1 and (is_listed or matches[0].similarity > PART_SIMILARITY):
                value = matches[0].value
        return None if value is None else Value(value, kind)  # type: ignore[arg-type]

    def frame(
        self, aligned: Aligned, names: CurrentNames | None = None, *, keep_words: bool = False
    ) -> Frame:
        """Returns the frame of some parts. With `keep_words` it holds all of the utterance."""
        converts = any(forms.converts(part.slot) for part in aligned.root.walk())
        pieces = aligned.pieces
        utterance = self.utterance(pieces, aligned.now) if converts else Utterance(pieces, ())

        def filler(part: Part, label: str) -> Frame | Value:
            if part.slot.source == "frame":
                return frame(part)
            return typing.cast(Value, self.value(part, label, utterance, names))

        def frame(whole: Part) -> Frame:
            parts = _with_words(whole) if keep_words else whole.parts
            parts = (*parts, *(Part(slot, 0, 0) for slot in whole.constants))
            arguments = [(part.slot.role, filler(part, whole.slot.name)) for part in parts]
            if not (keep_words or self.as_spoken):
                roles = self.signatures[whole.slot.name].roles
                arguments.sort(key=lambda argument: roles.index(argument[0]))
            return Frame(whole.slot.name, tuple(arguments))

        return frame(aligned.root)

    def missing(self, root: Frame) -> list[str]:
        """Returns the required roles that a frame lacks. Those of inner calls have a label."""
        return [
            role if frame is root else f"{frame.label}.{role}"
            for frame in root.walk()
            if frame.label
            for role in self.signatures[frame.label].required
            if role not in dict(frame.arguments)
        ]

    def gaps(self, root: Frame) -> Iterator[str]:
        """Yields a sentence for each call that has no argument, and never is so in training."""
        for label, arguments in root.walk():
            signature, name = self.signatures[label], label or "the meaning"
            if signature.reversals is None:  # Such a run's confidence was fitted with this warning.
                for role in signature.required:
                    if role not in dict(arguments):
                        yield f"{name} has no {role}, which training always gives it"
            if not (arguments or signature.required or signature.may_be_bare):
                yield f"{name} has no arguments, and training always gives it some"


def _reversals(utterances: Sequence[Aligned]) -> list[str]:
    reversals = (requests.reversal([*map(text.folded, u.pieces)]) for u in utterances)
    return sorted({key for _, key in filter(None, reversals)})


def _answers(label: str, utterances: Sequence[Aligned]) -> bool:
    openers = (requests.question_opener([*map(text.folded, u.pieces)]) for u in utterances)
    return any(map(requests.asks, text.name_words(label))) or any(at is not None for at in openers)


def _with_words(whole: Part) -> Iterator[Part]:
    """Yields a frame's parts, and a part with the role `WORDS` for the words between them."""
    words, place = Slot(WORDS, "span", "typed", "string"), whole.start
    for part in whole.parts:
        yield from [Part(words, place, part.start), part] if place < part.start else [part]
        place = part.end
    if place < whole.end:
        yield Part(words, place, whole.end)


def _required(frames: Sequence[Frame]) -> list[str]:
    always = set.intersection(*({role for role, _ in frame.arguments} for frame in frames))
    return sorted(always - {WORDS}) if len(frames) >= _MANY_FRAMES else []


def _may_be_bare(frames: Sequence[Frame]) -> bool:
    return len(frames) < _MANY_FRAMES or not all(frame.arguments for frame in frames)


def _order(frames: Sequence[Frame]) -> list[str]:
    """Returns the roles in their usual order.

    The next role is always the one that the fewest of the remaining roles usually precede.
    """
    role_orders = [list(dict.fromkeys(role for role, _ in frame.arguments)) for frame in frames]
    before = collections.Counter(
        p for roles in role_orders for p in itertools.combinations(roles, 2)
    )
    remaining, order = sorted({role for roles in role_orders for role in roles}), []
    while remaining:
        order.append(
            min(remaining, key=lambda b: sum(before[a, b] > before[b, a] for a in remaining))
        )
        remaining.remove(order[-1])
    return order
