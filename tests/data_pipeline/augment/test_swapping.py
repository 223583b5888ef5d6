from data_pipeline.augment.swapping import MIN_RATIO, swap
from data_pipeline.batches import Instance


def pair(utterance, meaning):
    tokens = tuple(meaning.split())
    return Instance(tuple(utterance.split()), tokens, tuple(dict.fromkeys(tokens)))


SPIN = [
    pair("spin", "SPIN"),
    *(pair(f"spin {n}", "SPIN " * n) for n in range(2, 2 * MIN_RATIO + 2)),
]


def test_a_word_seen_only_alone_takes_every_place_of_one_like_it():
    new = swap([*SPIN, *[pair("hop", "HOP")] * 30], count=999, seed=0)
    assert set(new) == {pair(f"hop {n}", "HOP " * n) for n in range(2, 2 * MIN_RATIO + 2)}
    assert len(new) == len(set(new))


def test_rare_words_share_the_count():
    new = swap([*SPIN, pair("hop", "HOP"), pair("skip", "SKIP")], count=6, seed=0)
    assert sorted(instance.words[0] for instance in new) == ["hop"] * 3 + ["skip"] * 3


def test_words_that_are_not_shown_to_be_alike_are_not_swapped():
    for others in (
        [pair("hop now", "HOP")],  # No place in common.
        [pair("hop", "HOP"), pair("hop 2", "HOP")],  # One place agrees, and one does not.
        [pair("hop", "HOP"), pair("leap", "HOP")],  # Neither word has the symbol to itself.
        [pair("hop", "HOP"), *(pair(f"hop {n}", "HOP " * n) for n in (2, 3))],  # Not rare.
    ):
        assert not swap([*SPIN, *others], count=9, seed=0)
