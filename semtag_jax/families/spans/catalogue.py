"""The arguments that each label takes in training, and how parts become a frame again."""

import collections
import dataclasses
import functools
import itertools
import typing
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Self

from data_pipeline.formalisms.frames import WORDS, Frame, Value
from data_pipeline.values import Reader
from semtag_jax.families.spans import forms
from semtag_jax.families.spans.parts import Aligned, Part, Slot, said

_MANY_FRAMES = 10


@dataclasses.dataclass(frozen=True)
class Signature:
    """The arguments of one label.

    Attributes:
        slots: The slots that are filled from words of the utterance.
        constants: The slots that hold a fixed value, and lie on no words.
        roles: The usual order of the roles.
        is_root: Whether the label can be that of a whole meaning.
        required: The roles that all its training frames fill, if there are `_MANY_FRAMES` or more.
        may_be_bare: Whether it may have no argument at all.
    """

    slots: Sequence[Slot]
    constants: Sequence[Slot]
    roles: Sequence[str]
    is_root: bool
    required: Sequence[str] = ()
    may_be_bare: bool = True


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
    """

    signatures: Mapping[str, Signature]
    repeated: Collection[str]
    reader: Reader
    synonyms: Mapping[str, str] = dataclasses.field(default_factory=dict)
    as_spoken: bool = False
    endings: Collection[tuple[str, str]] = ()

    @classmethod
    def learn(
        cls,
        pairs: Sequence[tuple[Aligned, Frame]],
        repeated: Collection[str],
        reader: Reader,
        synonyms: Mapping[str, str],
    ) -> Self:
        parts, frames = collections.defaultdict(list), collections.defaultdict(list)
        for aligned, root in pairs:
            for part in (part for part in aligned.root.walk() if part.slot.source == "frame"):
                parts[part.slot.name].append(part)
            for frame in root.walk():
                frames[frame.label].append(frame)
        roots = {root.label for _, root in pairs}
        signatures = {
            label: Signature(
                sorted({inner.slot for part in parts[label] for inner in part.parts}),
                sorted({slot for part in parts[label] for slot in part.constants}),
                _order(frames[label]),
                label in roots,
                _required(frames[label]),
                _may_be_bare(frames[label]),
            )
            for label in sorted(parts)
        }
        in_fixed_order = cls(signatures, sorted(repeated), reader, synonyms)
        catalogues = in_fixed_order, dataclasses.replace(in_fixed_order, as_spoken=True)
        return max(
            catalogues, key=lambda c: sum(c.frame(aligned) == root for aligned, root in pairs)
        )

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        def signature(slots: Any, constants: Any, **rest: Any) -> Signature:
            return Signature([Slot(*s) for s in slots], [Slot(*s) for s in constants], **rest)

        signatures = {label: signature(**saved) for label, saved in fields["signatures"].items()}
        reader, synonyms = Reader(**fields["reader"]), fields.get("synonyms", {})
        endings = tuple((role, marks) for role, marks in fields.get("endings", ()))
        return cls(signatures, fields["repeated"], reader, synonyms, fields["as_spoken"], endings)

    @functools.cached_property
    def labels(self) -> list[str]:
        return list(self.signatures)

    @functools.cached_property
    def slots(self) -> dict[Slot, int]:
        """Numbers the slots and constants of all labels, from 1."""
        slots = {
            slot
            for signature in self.signatures.values()
            for slot in (*signature.slots, *signature.constants)
        }
        return dict(zip(sorted(slots), itertools.count(1)))

    def value(self, part: Part, pieces: Sequence[str]) -> Value | None:
        """Returns the value of a span or a constant, or None if its words do not fit its form."""
        _, source, name, kind = part.slot
        text: str | None = name
        if source == "span":
            words = said(pieces, part.start, part.end)
            text = forms.written(words, name, kind, self.reader, self.synonyms)
        return None if text is None else Value(text, kind)  # type: ignore[arg-type]

    def frame(self, aligned: Aligned, *, keep_words: bool = False) -> Frame:
        """Returns the frame of some parts. With `keep_words` it holds all of the utterance."""
        pieces = aligned.pieces

        def filler(part: Part) -> Frame | Value:
            if part.slot.source == "frame":
                return frame(part)
            return typing.cast(Value, self.value(part, pieces))

        def frame(whole: Part) -> Frame:
            parts = _with_words(whole) if keep_words else whole.parts
            parts = (*parts, *(Part(slot, 0, 0) for slot in whole.constants))
            arguments = [(part.slot.role, filler(part)) for part in parts]
            if not (keep_words or self.as_spoken):
                roles = self.signatures[whole.slot.name].roles
                arguments.sort(key=lambda argument: roles.index(argument[0]))
            return Frame(whole.slot.name, tuple(arguments))

        return frame(aligned.root)

    def gaps(self, root: Frame) -> Iterator[str]:
        """Yields a sentence for each argument that a frame needs and lacks."""
        for label, arguments in root.walk():
            signature, name = self.signatures[label], label or "the meaning"
            for role in signature.required:
                if role not in dict(arguments):
                    yield f"{name} has no {role}, which training always gives it"
            if not (arguments or signature.required or signature.may_be_bare):
                yield f"{name} has no arguments, and training always gives it some"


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
