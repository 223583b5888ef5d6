"""The checks that a meaning must pass to be given out. docs/predicting.md describes them."""

import collections
import dataclasses
import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from data_pipeline.formalisms import Leaf
from data_pipeline.grounding.closed_sets import ClosedSets
from data_pipeline.grounding.matching import Matching, argument
from data_pipeline.grounding.signs import Signs

# What a parser learns to write in place of a value that it must not remember.
UNKNOWN_VALUE = "<unknown>"

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Grounds:
    """What the training pairs show of how meanings rest on words.

    Attributes:
        closed_sets: The values that may be written unsaid.
        signs: What stands for the words that must not be ignored.
        unlearnable: The arguments of which no training value is said, or in a closed set.
    """

    closed_sets: ClosedSets
    signs: Signs
    unlearnable: Sequence[str]

    @classmethod
    def learn(cls, matchings: Sequence[Matching]) -> Self:
        """Also names the arguments whose values some pairs give in no way that can be learned."""
        closed_sets = ClosedSets.learn(matchings)
        ungrounded = [closed_sets.ungrounded(matching) for matching in matchings]
        failures = _pairs_by_argument(ungrounded)
        totals = _pairs_by_argument(matching.values for matching in matchings)
        if failures:
            counts = (f"{name} ({n} of {totals[name]} pairs)" for name, n in failures.most_common())
            logger.warning(
                "These arguments have values that the question does not say, and that are of no "
                "closed set: %s. A question that needs such a value will be declined. Reword "
                "those pairs, or take the argument out of them and fill it in yourself. For a date "
                'such as that of "tomorrow", give each row a `now`, or set data.now.',
                ", ".join(counts),
            )
        # "Tomorrow" must not seem accounted for by the pairs whose dates cannot be learned.
        sound = [matching for matching, gaps in zip(matchings, ungrounded, strict=True) if not gaps]
        unlearnable = sorted(name for name in failures if failures[name] == totals[name])
        return cls(closed_sets, Signs.learn(sound, closed_sets), unlearnable)

    def ignored(self, matching: Matching) -> dict[str, bool]:
        """Returns a sentence for each word that the meaning ignores, and whether that is weak."""
        return {
            f'the meaning does not account for "{matching.words.said(trigger.span)}", '
            f"which {trigger.cue.value}": trigger.is_weak
            for trigger in self.signs.ignored(matching)
        }

    def made_up(self, matching: Matching) -> list[str]:
        """Returns a sentence for each value that the question's words do not bear out."""
        unknown = [
            f"no value for {argument(leaf) or 'an argument'} can be read from the question"
            for leaf in matching.leaves
            if UNKNOWN_VALUE in leaf.token
        ]
        made_up = [
            f"the question does not say the value {leaf.token} of {argument(leaf)}"
            for leaf in self.closed_sets.ungrounded(matching)
            if UNKNOWN_VALUE not in leaf.token
        ]
        contested = [
            f"the question's words suit {rival} for {argument(leaf)} better than {leaf.token}"
            for leaf, rival in self.closed_sets.contested(matching)
        ]
        return list(dict.fromkeys([*unknown, *made_up, *contested]))

    def to_json(self) -> dict[str, Any]:
        return {
            "closed_sets": self.closed_sets.members,
            "signs": self.signs.tokens,
            "value_words": sorted(self.signs.value_words),
            "symbol_words": sorted(self.signs.symbol_words),
            "plain_words": sorted(self.signs.plain_words),
            "unlearnable": self.unlearnable,
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        words = (frozenset(saved[name]) for name in ("value_words", "symbol_words", "plain_words"))
        signs = Signs(saved["signs"], *words)
        return cls(ClosedSets(saved["closed_sets"]), signs, saved["unlearnable"])


def _pairs_by_argument(meanings: Iterable[Iterable[Leaf]]) -> collections.Counter[str]:
    names = (sorted({argument(leaf) for leaf in leaves}) for leaves in meanings)
    return collections.Counter(name for distinct in names for name in distinct)
