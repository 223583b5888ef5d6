"""What the sides of a split have in common, and what only the held-out sides have."""

import collections
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Self

from data_pipeline import MeaningError
from data_pipeline.escaping import for_terminal
from data_pipeline.example import Example, Splits
from data_pipeline.formalisms import Formalism, Leaf, Role, tree
from data_pipeline.text import question_key

_SYMBOLS_SHOWN = 8


@dataclasses.dataclass(frozen=True)
class Seen:
    """What the training meanings hold: their tokens, and the values behind their markers."""

    formalism: Formalism
    tokens: frozenset[str]
    values: frozenset[str]

    @classmethod
    def of(cls, train: Sequence[Example], formalism: Formalism) -> Self:
        meanings = {example.meaning for example in train}
        tokens = frozenset(token for meaning in meanings for token in formalism.tokenize(meaning))
        values = frozenset(value for example in train for _, value in example.entities)
        return cls(formalism, tokens, values)

    def to_json(self) -> dict[str, list[str]]:
        return {"tokens": sorted(self.tokens), "values": sorted(self.values)}

    @classmethod
    def from_json(cls, fields: Mapping[str, list[str]], formalism: Formalism) -> Self:
        return cls(formalism, frozenset(fields["tokens"]), frozenset(fields["values"]))

    def new_leaves(self, meaning: str, role: Role) -> list[Leaf]:
        """Returns those of a role that training lacks. What does not parse has none."""
        # Parsing is the slow part, and only a meaning with a new token can have a new leaf.
        if self.tokens.issuperset(self.formalism.tokenize(meaning)):
            return []
        try:
            leaves = tree.leaves(self.formalism.parse(meaning))
        except MeaningError:
            return []
        return [leaf for leaf in leaves if leaf.role is role and leaf.token not in self.tokens]

    def lacks_a_value(self, example: Example) -> bool:
        """Returns whether a pair has a name, number, date or text that training lacks."""
        return any(value not in self.values for _, value in example.entities) or any(
            not leaf.is_marker for leaf in self.new_leaves(example.meaning, Role.ENTITY)
        )


def audit(splits: Splits, formalism: Formalism) -> str:
    """Compares each side with those before it. The examples must have their `template`."""
    names = sorted(splits, key=lambda name: (name != "train", name != "dev"))
    pairs = {name: collections.Counter(map(_pair, splits[name])) for name in names}
    templates = {name: {example.template for example in splits[name]} - {""} for name in names}
    seen = Seen.of(splits["train"], formalism)
    lines = []
    for place, name in enumerate(names):
        side_templates, size = templates[name], len(splits[name])
        counts = _count(size, "pair"), _count(len(side_templates), "template")
        lines.append(f"{name}: {', '.join(counts)}, {_count(size - len(pairs[name]), 'duplicate')}")
        for other in names[:place]:
            shared = sum(count for pair, count in pairs[name].items() if pair in pairs[other])
            counts = (
                _count(len(side_templates & templates[other]), "template"),
                _count(shared, "pair"),
            )
            lines.append(f"  also in {other}: {', '.join(counts)}")
        if place:
            symbols = _unseen_symbols(splits[name], seen)
            shown = " ".join(symbols[:_SYMBOLS_SHOWN])
            if len(symbols) > _SYMBOLS_SHOWN:
                shown += " ..."
            line = f"  never seen in training: {_count(len(symbols), 'symbol')}"
            lines.append(f"{line} ({shown})" if symbols else line)
            count = sum(map(seen.lacks_a_value, splits[name]))
            lines.append(f"  with a value that training lacks: {_count(count, 'question')}")
    return "\n".join(map(for_terminal, lines))


def _pair(example: Example) -> tuple[object, ...]:
    # With markers in place of names, equal texts can still ask about different things.
    return question_key(example.utterance), " ".join(example.meaning.split()), example.entities


def _unseen_symbols(examples: Sequence[Example], seen: Seen) -> list[str]:
    meanings = {example.meaning for example in examples}
    return sorted(
        {leaf.token for meaning in meanings for leaf in seen.new_leaves(meaning, Role.SYMBOL)}
    )


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
