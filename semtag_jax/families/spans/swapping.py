"""New pairs with other words in their spans, so that a span is found by its context too."""

import collections
import random
from collections.abc import Iterator, Sequence

from data_pipeline import text
from data_pipeline.values import sayings
from semtag_jax.families.spans.parts import Aligned

_SHARE_SWAPPED = 0.7
_SHARE_RESAID = 0.3


def swapped(pairs: Sequence[Aligned], count: int, seed: int) -> Iterator[Aligned]:
    """Yields `count` pairs, in which most spans hold what another pair has in the same slot.

    Some numbers, dates and times are said in ways that no pair may show, such as "half past two".
    """
    values = collections.defaultdict(list)
    for pieces, root in pairs:
        for part in root.walk():
            values[part.slot].append(pieces[part.start : part.end])
    rng = random.Random(seed)
    for index in range(count):
        pieces, root = pairs[index * len(pairs) // count]
        # From the right, so that the spans still to come stay in their places.
        for slot, start, end, *_ in reversed([*root.walk()]):
            if slot.source == "span" and rng.random() < _SHARE_SWAPPED:
                first, *rest = rng.choice(values[slot])
                if (others := sayings.of_form(slot.name)) and rng.random() < _SHARE_RESAID:
                    first, *rest = text.pieces(rng.choice(others))
                space = " " if pieces[start][0].isspace() else ""
                first = space + first.strip()
                pieces = [*pieces[:start], first, *rest, *pieces[end:]]
                root = root.shifted(end, 1 + len(rest) - (end - start))
        yield Aligned(pieces, root)
