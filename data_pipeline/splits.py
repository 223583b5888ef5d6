"""Ways to divide pairs into train, dev and test."""

import collections
import hashlib
from collections.abc import Callable, Sequence

from data_pipeline.example import Example, Splits

TEST_PERCENT = 20
DEV_PERCENT = 10
# A template with a larger share of the pairs would dominate dev or test.
MAX_HELD_OUT_SHARE = 0.05


def _hash(text: str, seed: int) -> int:
    return int(hashlib.sha256(f"{seed}:{text}".encode()).hexdigest(), 16)


def query_split(examples: Sequence[Example], seed: int) -> Splits:
    """Sends all the pairs of each `Example.template` to one side, chosen by a hash."""
    counts = collections.Counter(example.template for example in examples)

    def side(template: str) -> str:
        percentile = _hash(template, seed) % 100
        if counts[template] > MAX_HELD_OUT_SHARE * len(examples):
            return "train"
        if percentile < TEST_PERCENT:
            return "test"
        return "dev" if percentile < TEST_PERCENT + DEV_PERCENT else "train"

    splits: Splits = {"train": [], "dev": [], "test": []}
    for example in examples:
        splits[side(example.template)].append(example)
    return splits


def hold_out_dev(
    examples: Sequence[Example], tokenize: Callable[[str], list[str]], seed: int
) -> tuple[list[Example], list[Example]]:
    """Returns (train, dev), with a tenth in dev but never a meaning token's last occurrence."""
    token_sets = [set(tokenize(example.meaning)) for example in examples]
    counts = collections.Counter(token for tokens in token_sets for token in tokens)
    dev: set[int] = set()
    for row in sorted(range(len(examples)), key=lambda row: _hash(str(row), seed)):
        if 100 * len(dev) < DEV_PERCENT * len(examples) and all(
            counts[token] > 1 for token in token_sets[row]
        ):
            counts.subtract(token_sets[row])
            dev.add(row)
    train = [example for row, example in enumerate(examples) if row not in dev]
    return train, [examples[row] for row in sorted(dev)]
