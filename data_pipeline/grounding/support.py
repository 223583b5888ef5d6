"""Warns of each value that only a question has, or only its meaning. Confidence weighs these."""

import collections
import dataclasses
import itertools
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

from data_pipeline import saving
from data_pipeline.entities import phrases
from data_pipeline.grounding.matching import Matching, longest
from data_pipeline.values import Reader

# What training does this often is a habit, and no slip.
_HABIT = 0.25


@dataclasses.dataclass(frozen=True)
class Support:
    """What the training pairs leave unsaid or unused, so that only other gaps raise a doubt.

    Attributes:
        reader: Reads numbers and dates.
        idle: The keys of the words that meanings often have no value for, such as "one".
        unspoken: The values that questions often do not say, such as the 1 of `LIMIT 1`.
    """

    reader: Reader
    idle: frozenset[str] = frozenset()
    unspoken: frozenset[str] = frozenset()

    @classmethod
    def learn(
        cls, matchings: Sequence[Matching], reader: Reader, constants: Collection[str]
    ) -> Self:
        """Only the `constants`, which are of closed sets, may be habitually unspoken."""
        words_seen, values_seen = [], []
        for matching in matchings:
            unused = matching.unused(matching.other_leaves)
            words_seen += [(phrases.word_key(w), i in unused) for i, w in enumerate(matching.words)]
            values_seen += [(leaf.token, not spans) for leaf, spans in matching.places.items()]
        return cls(reader, _habits(words_seen), _habits(values_seen).intersection(constants))

    def doubts(self, matching: Matching) -> list[str]:
        """Returns a sentence for each value that only one side has, or that may be misread."""
        words = matching.words
        unused = {
            position
            for position in matching.unused(matching.other_leaves)
            if phrases.word_key(words[position]) not in self.idle
        }
        telling = [*matching.quantities, *matching.names, *matching.like_names]
        dropped = longest(span for span in telling if not unused.isdisjoint(range(*span)))
        used = map(words.said, longest(itertools.chain(*matching.places.values())))
        return [
            *(f'the meaning does not use "{words.said(span)}"' for span in dropped),
            *(
                f"the question does not say the value {token}"
                for token in dict.fromkeys(
                    leaf.token for leaf in matching.unsaid if not matching.is_supported(leaf)
                )
                if token not in self.unspoken
            ),
            *(
                f'"{said}" may have its day or its month first, and no training pair tells which'
                for said in used
                if self.reader.is_ambiguous(said)
            ),
        ]

    def to_json(self) -> dict[str, Any]:
        return saving.to_json(self)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        return saving.from_json(saved, cls)


def _habits(seen: Sequence[tuple[str, bool]]) -> frozenset[str]:
    counts = collections.Counter(key for key, _ in seen)
    gaps = collections.Counter(key for key, is_gap in seen if is_gap)
    return frozenset(key for key in gaps if gaps[key] >= _HABIT * counts[key])
