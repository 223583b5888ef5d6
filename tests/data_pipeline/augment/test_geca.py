import pytest

from data_pipeline.augment.geca import MAX_SPAN_COUNT, geca
from data_pipeline.errors import InputError


def pairs(*lines):
    return [tuple(tuple(side.split()) for side in line.split("|")) for line in lines]


def run(training, max_spans=2, max_pairs=100, seed=0):
    return geca(training, max_spans=max_spans, max_pairs=max_pairs, seed=seed)


BASE = pairs("list moons | LIST MOON", "list rings | LIST RING")
COUNT_MOONS = pairs("how many moons are there | COUNT ( MOON )")
COUNT_RINGS = pairs("how many rings are there | COUNT ( RING )")


def test_fragments_that_share_a_template_swap_into_other_templates():
    assert run(BASE + COUNT_MOONS) == COUNT_RINGS


def test_every_occurrence_is_replaced():
    new = run(BASE + pairs("moons near other moons | NEAR MOON , MOON"))
    assert pairs("rings near other rings | NEAR RING , RING")[0] in new


@pytest.mark.parametrize(
    "known", ["how many rings are there | TALLY", "tally them | COUNT ( RING )"]
)
def test_a_pair_is_dropped_if_either_side_is_in_training(known):
    assert COUNT_RINGS[0] not in run(BASE + COUNT_MOONS + pairs(known))


def test_a_swap_of_words_alone_makes_nothing():
    assert run(pairs("list moons | LIST MOON", "list satellites | LIST MOON") + COUNT_MOONS) == []


def test_a_third_span_covers_two_distant_changes():
    training = pairs(
        "list heavy moons | TOP a b c d e MASS",
        "list small moons | LOW a b c d e SIZE",
        "any heavy probe | TOP PROBE MASS",
    )
    assert run(training, max_spans=2) == []
    assert run(training, max_spans=3) == pairs("any small probe | LOW PROBE SIZE")


def test_a_frequent_span_is_no_part_of_a_fragment():
    assert run(BASE + COUNT_MOONS * (MAX_SPAN_COUNT - 1)) == COUNT_RINGS
    assert run(BASE + COUNT_MOONS * MAX_SPAN_COUNT) == []


def test_the_seed_alone_chooses_among_too_many_pairs():
    training = pairs(*(f"list w{i} | LIST T{i}" for i in range(9)), "count w0 up | COUNT T0 UP")
    assert len(set(run(training))) == 8
    assert len(run(training, max_pairs=3)) == 3
    assert run(training, max_pairs=3) == run(training, max_pairs=3)
    assert run(training, max_pairs=3) != run(training, max_pairs=3, seed=1)


def test_nothing_comes_of_nothing():
    assert run([]) == run(BASE + COUNT_MOONS, max_pairs=0) == []


def test_a_fragment_needs_a_span_on_each_side():
    with pytest.raises(InputError, match="spans"):
        run(BASE, max_spans=1)
