"""The words that the tagger gives each symbol."""

import collections
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

_MAX_SYMBOLS = 300
_MAX_WORDS = 8


@dataclasses.dataclass(frozen=True)
class Usage:
    """A symbol, how often it is a tag, its commonest words, and how many others were cut."""

    symbol: str
    count: int
    words: list[tuple[str, int]]
    cut: int


def learned(tagged: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Returns the commonest tags of tagged/train.jsonl, and how many different ones there are."""
    words: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for line in tagged:
        for word, tag in zip(line["words"], line["tags"], strict=True):
            if tag is not None:
                words[tag][word] += 1
    entries = [
        Usage(tag, seen.total(), seen.most_common(_MAX_WORDS), max(len(seen) - _MAX_WORDS, 0))
        for tag, seen in words.items()
    ]
    entries.sort(key=lambda entry: -entry.count)
    return {"entries": entries[:_MAX_SYMBOLS], "total": len(entries)}
