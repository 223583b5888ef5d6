"""What the sides of a split have in common, and what only the held-out sides have."""

import collections
import contextlib
import dataclasses
from collections.abc import Sequence

from data_pipeline.errors import MeaningError
from data_pipeline.files.example import Example, Splits
from data_pipeline.formalisms import tree
from data_pipeline.formalisms.formalism import Formalism
from data_pipeline.text import question_key

_SYMBOLS_SHOWN = 8


@dataclasses.dataclass(frozen=True)
class SideAudit:
    """One side, compared with train and with the other sides before it.

    Attributes:
        pairs: How many pairs it has.
        templates: How many different templates it has.
        duplicates: How many of its pairs repeat one of its own.
        shared_templates: By earlier side, how many of its templates are there too.
        shared_pairs: By earlier side, how many of its pairs are there too.
        unseen_symbols: Its symbols that no training meaning has, in alphabetical order.
    """

    pairs: int
    templates: int
    duplicates: int
    shared_templates: dict[str, int]
    shared_pairs: dict[str, int]
    unseen_symbols: list[str]


@dataclasses.dataclass(frozen=True)
class Audit:
    """The audit of each side. `str` summarises it, and `dataclasses.asdict` makes it JSON."""

    sides: dict[str, SideAudit]

    def __str__(self) -> str:
        lines = []
        for name, side in self.sides.items():
            lines.append(
                f"{name}: {_count(side.pairs, 'pair')}, {_count(side.templates, 'template')}, "
                f"{_count(side.duplicates, 'duplicate')}"
            )
            lines.extend(
                f"  also in {other}: {_count(side.shared_templates[other], 'template')}, "
                f"{_count(pairs, 'pair')}"
                for other, pairs in side.shared_pairs.items()
            )
            if name != "train":
                symbols = side.unseen_symbols
                shown = " ".join(symbols[:_SYMBOLS_SHOWN]) + " ..." * (
                    len(symbols) > _SYMBOLS_SHOWN
                )
                line = f"  never seen in training: {_count(len(symbols), 'symbol')}"
                lines.append(f"{line} ({shown})" if symbols else line)
        return "\n".join(lines)


def audit(splits: Splits, formalism: Formalism) -> Audit:
    """Audits splits whose examples have their `template` filled in."""
    names = sorted(splits, key=lambda name: (name != "train", name != "dev"))
    pairs = {name: collections.Counter(map(_pair, splits[name])) for name in names}
    templates = {name: {example.template for example in splits[name]} - {""} for name in names}
    meanings = {example.meaning for example in splits["train"]}
    seen = {token for meaning in meanings for token in formalism.tokenize(meaning)}

    def side(name: str, earlier: Sequence[str]) -> SideAudit:
        return SideAudit(
            pairs=len(splits[name]),
            templates=len(templates[name]),
            duplicates=len(splits[name]) - len(pairs[name]),
            shared_templates={other: len(templates[name] & templates[other]) for other in earlier},
            shared_pairs={
                other: sum(count for pair, count in pairs[name].items() if pair in pairs[other])
                for other in earlier
            },
            unseen_symbols=_unseen_symbols(splits[name], seen, formalism) if earlier else [],
        )

    return Audit({name: side(name, names[:index]) for index, name in enumerate(names)})


def _pair(example: Example) -> tuple[object, ...]:
    # With markers in place of names, equal texts can still ask about different things.
    return question_key(example.utterance), " ".join(example.meaning.split()), example.entities


def _unseen_symbols(examples: Sequence[Example], seen: set[str], formalism: Formalism) -> list[str]:
    symbols: set[str] = set()
    for meaning in {example.meaning for example in examples}:
        # Parsing is the slow part, and only a meaning with a new token can have a new symbol.
        if not seen.issuperset(formalism.tokenize(meaning)):
            with contextlib.suppress(MeaningError):  # What does not parse has no symbols.
                symbols.update(tree.symbols(formalism.parse(meaning)))
    return sorted(symbols - seen)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)
