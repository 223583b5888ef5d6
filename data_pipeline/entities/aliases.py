"""Learns the phrases for a constant that are not its own name, from where the two co-occur."""

import collections
import dataclasses
from collections.abc import Iterator, Mapping, Sequence, Set

from data_pipeline.entities import lattice, phrases, scoring
from data_pipeline.entities.lattice import Constant, NameMention
from data_pipeline.formalisms import Leaf
from data_pipeline.text import Extent

_LONGEST = 4
# How much of the way from a constant's base rate to certainty its phrase, or a word that joins
# the phrase, must take us.
_PHRASE_GAIN = 0.5
_NEIGHBOUR_GAIN = 0.15
# A word that follows a phrase without fail, this many times, is part of it.
_FIXED_EXPRESSION = 5


@dataclasses.dataclass(frozen=True)
class Remainder:
    """What is left of a pair once names and rules have linked all that they can.

    Attributes:
        free: The key of each span that touches no linked word.
        missing: The constants without a mention, each with the key of its name.
        unused: The spans that name a constant which the meaning lacks.
    """

    free: Mapping[Extent, str]
    missing: Mapping[Constant, str]
    unused: frozenset[Extent]


def remainder(
    words: Sequence[str], gold: Mapping[Constant, Leaf], mentions: Sequence[NameMention]
) -> Remainder:
    """Links a pair by longest match, and returns what is left."""
    path = lattice.align({mention: scoring.prior(mention) for mention in mentions}, gold)
    linked = {position for mention in path for position in range(*mention.span)}
    supplied = {mention.constant.token for mention in path}
    # An unspoken bare number, as in `LIMIT 1`, stands for words that the parser must still see.
    missing = [c for c in gold if c.token not in supplied and c.kind != "number"]
    return Remainder(
        {s: key for s, key in phrases.spans(words, _LONGEST) if linked.isdisjoint(range(*s))},
        {c: phrases.phrase_key(gold[c].phrase) for c in missing},
        frozenset(m.span for m in mentions if "training" in m.sources and m.constant not in gold),
    )


def learn_aliases(
    remainders: Sequence[Remainder], familiar: Set[str]
) -> Iterator[tuple[str, Constant]]:
    """Yields (key, constant) for the free phrase that best explains each missing constant.

    One co-occurrence is evidence only for a phrase without `familiar` words.
    """
    phrase_counts = collections.Counter(key for r in remainders for key in set(r.free.values()))
    constant_counts = collections.Counter(c for r in remainders for c in r.missing)
    together = collections.Counter(
        (key, c) for r in remainders for c in r.missing for key in set(r.free.values())
    )

    def gain(key: str, constant: Constant) -> float:
        base_rate = constant_counts[constant] / (len(remainders) + 1)
        return (together[key, constant] / phrase_counts[key] - base_rate) / (1 - base_rate)

    def dice(key: str, constant: Constant) -> float:
        return 2 * together[key, constant] / (phrase_counts[key] + constant_counts[constant])

    def core(free: Mapping[Extent, str], constant: Constant, name: str) -> Extent | None:
        """Prefers a part of the name, as "paris" is of `paris_tx`, to the evidence of counts."""
        parts = [s for s, key in free.items() if f" {key} " in f" {name} " and _is_telling(key)]
        if parts:
            return max(parts, key=lambda s: (s[1] - s[0], dice(free[s], constant)))
        likely = [
            (start, end)
            for (start, end), key in free.items()
            if gain(key, constant) >= _PHRASE_GAIN
            and (together[key, constant] > 1 or familiar.isdisjoint(key.split()))
            and joins(free, start, constant)
            and joins(free, end - 1, constant)
        ]

        def merit(span: Extent) -> tuple[float, bool, int]:
            first_word = free[span[0], span[0] + 1]
            telling = gain(first_word, constant) >= _PHRASE_GAIN  # Not the "on" of "on acme air".
            return dice(free[span], constant), telling, span[1] - span[0]

        return max(likely, key=merit, default=None)

    def joins(free: Mapping[Extent, str], position: int, constant: Constant) -> bool:
        key = free.get((position, position + 1))
        return key is not None and gain(key, constant) >= _NEIGHBOUR_GAIN

    def extensions(left: Remainder, span: Extent, constant: Constant) -> Iterator[str]:
        """What follows may belong to it: "acme airlines", or "paris texas" with no Texas."""
        (start, end), count = span, together[left.free[span], constant]
        for (first, last), key in left.free.items():
            if first != start or last <= end or gain(key, constant) < _PHRASE_GAIN:
                continue
            both = together[key, constant]
            usual = both > max(1, count / 2) and joins(left.free, last - 1, constant)
            fixed = both == count >= _FIXED_EXPRESSION
            if (end, last) in left.unused or (last == end + 1 and (usual or fixed)):
                yield key

    for left in remainders:
        free = left.free
        for constant, name in sorted(left.missing.items(), key=lambda i: -constant_counts[i[0]]):
            if span := core(free, constant, name):
                for key in (free[span], *extensions(left, span, constant)):
                    yield key, constant
                free = {s: key for s, key in free.items() if s[1] <= span[0] or s[0] >= span[1]}


def _is_telling(key: str) -> bool:
    """Short parts of a name, such as the "in" of `gary_in`, are mostly other words."""
    return len(key) > 2 or not key.isascii()
