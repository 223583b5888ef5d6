"""What the sides of a split have in common, and what only the held-out sides have."""

import collections
import contextlib
from collections.abc import Sequence

from data_pipeline import MeaningError
from data_pipeline.files import Example, Splits
from data_pipeline.formalisms import Formalism, tree
from data_pipeline.text import question_key

_SYMBOLS_SHOWN = 8


def audit(splits: Splits, formalism: Formalism) -> str:
    """Compares each side with those before it. The examples must have their `template`."""
    names = sorted(splits, key=lambda name: (name != "train", name != "dev"))
    pairs = {name: collections.Counter(map(_pair, splits[name])) for name in names}
    templates = {name: {example.template for example in splits[name]} - {""} for name in names}
    meanings = {example.meaning for example in splits["train"]}
    seen = {token for meaning in meanings for token in formalism.tokenize(meaning)}
    lines = []
    for place, name in enumerate(names):
        own, size = templates[name], len(splits[name])
        counts = _count(size, "pair"), _count(len(own), "template")
        lines.append(f"{name}: {', '.join(counts)}, {_count(size - len(pairs[name]), 'duplicate')}")
        for other in names[:place]:
            shared = sum(count for pair, count in pairs[name].items() if pair in pairs[other])
            counts = _count(len(own & templates[other]), "template"), _count(shared, "pair")
            lines.append(f"  also in {other}: {', '.join(counts)}")
        if place:
            symbols = _unseen_symbols(splits[name], seen, formalism)
            shown = " ".join(symbols[:_SYMBOLS_SHOWN]) + " ..." * (len(symbols) > _SYMBOLS_SHOWN)
            line = f"  never seen in training: {_count(len(symbols), 'symbol')}"
            lines.append(f"{line} ({shown})" if symbols else line)
    return "\n".join(lines)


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
