import itertools
import math
import random

import pytest

from data_pipeline.entities import lattice
from data_pipeline.entities.lattice import Constant, NameMention


def mention(start, end, token):
    return NameMention((start, end), Constant("kind", token), ())


@pytest.mark.parametrize("seed", range(10))
def test_search_and_sums_agree_with_listing_every_path(seed):
    rng = random.Random(seed)
    starts = [rng.randrange(6) for _ in range(7)]
    scores = {
        mention(start, start + rng.randint(1, 3), str(number)): rng.gauss(0, 2)
        for number, start in enumerate(starts)
    }
    paths = {
        path: sum(scores[m] for m in path)
        for size in range(len(scores) + 1)
        for path in itertools.combinations(sorted(scores), size)
        if all(a.span[1] <= b.span[0] for a, b in itertools.pairwise(path))
    }
    total = sum(map(math.exp, paths.values()))

    best = sorted(paths, key=paths.get, reverse=True)[:3]
    assert [path.mentions for path in lattice.best_paths(scores, 3)] == best
    assert lattice.log_partition(scores) == pytest.approx(math.log(total))
    assert lattice.marginals(scores) == pytest.approx(
        {m: sum(math.exp(s) for path, s in paths.items() if m in path) / total for m in scores}
    )


def test_alignment_supplies_every_gold_constant_whatever_the_scores():
    wide, left, right = mention(0, 2, "a"), mention(0, 1, "a"), mention(1, 2, "b")
    scores = {wide: 9.0, left: -1.0, right: -1.0, mention(2, 3, "c"): 9.0}
    assert lattice.align(scores, {left.constant, right.constant}) == (left, right)
