import collections
import itertools
import random

import pytest

from data_pipeline.corpora.splits import (
    hold_out_dev,
    hold_out_fold,
    hold_out_longest,
    query_split,
    question_folds,
    split,
    split_off_dev,
)
from data_pipeline.errors import InputError
from data_pipeline.example import Example
from data_pipeline.formalisms import Calls

METHODS = ["question", "query", "length"]


def make(count, templates):
    """Returns pairs with a small vocabulary and meanings of ten lengths."""
    return [
        Example(f"question {row}", "f" + " x" * (row % 10), template=f"t{row % templates}")
        for row in range(count)
    ]


def tokens(examples):
    return {token for example in examples for token in example.meaning.split()}


@pytest.mark.parametrize("by", METHODS)
@pytest.mark.parametrize(("count", "templates"), [(3, 3), (7, 4), (100, 3), (100, 12), (200, 50)])
def test_every_pair_is_kept_and_no_side_is_empty(by, count, templates):
    examples = make(count, templates)
    examples += examples[:2]
    for seed in range(10):
        splits = split(examples, by, seed, str.split)
        assert list(splits) == ["train", "dev", "test"]
        assert all(splits.values())
        kept = collections.Counter(itertools.chain(*splits.values()))
        assert kept == collections.Counter(examples)


@pytest.mark.parametrize(("by", "field"), [("question", "utterance"), ("query", "template")])
def test_sides_share_no_question_or_template(by, field):
    splits = split(make(100, 12) * 2, by, 0, str.split)
    keys = [{getattr(example, field) for example in side} for side in splits.values()]
    assert all(a.isdisjoint(b) for a, b in itertools.combinations(keys, 2))


def test_a_question_split_has_the_stated_shares_and_follows_the_seed():
    first, again, other = (split(make(100, 5), "question", seed, str.split) for seed in (0, 0, 1))
    assert [len(side) for side in first.values()] == [70, 10, 20]
    assert first == again != other


def test_a_query_split_that_needs_no_repair_is_the_hashed_one():
    examples = make(500, 120)
    assert split(examples, "query", 3, str.split) == query_split(examples, 3)


def test_a_dominant_template_stays_in_train():
    examples = make(200, 100) + [Example("common", "f", template="big")] * 50
    assert all(examples[-1] in query_split(examples, seed)["train"] for seed in range(20))


def test_test_meanings_are_strictly_the_longest():
    splits = split(make(100, 5), "length", 0, str.split)
    lengths = {side: {len(pair.meaning.split()) for pair in splits[side]} for side in splits}
    assert lengths["test"] == {9, 10}
    assert max(lengths["train"] | lengths["dev"]) == 8


@pytest.mark.parametrize("seed", range(10))
def test_dev_never_takes_a_tokens_last_occurrence(seed):
    rng = random.Random(seed)
    examples = [
        Example(f"q{row}", "f " * (row % 5) + f"s{rng.randrange(80)}", template=f"t{row // 2}")
        for row in range(120)
    ]
    results = [split(examples, by, seed, str.split) for by in METHODS]
    results.append(split_off_dev(examples, seed, str.split))
    results.append(hold_out_dev(examples, 0, str.split))
    assert all(tokens(splits["dev"]) <= tokens(splits["train"]) for splits in results)


def test_dev_takes_the_fewest_last_occurrences_when_it_must():
    examples = [Example("a", "f a b"), Example("b", "f c"), Example("c", "f d e")]
    assert split_off_dev(examples, 0, str.split)["dev"] == [examples[1]]


@pytest.mark.parametrize(
    ("examples", "by", "message"),
    [
        (make(2, 2) * 5, "question", "at least 3 different questions, but the data has 2"),
        (make(50, 2), "query", "at least 3 different templates, but the data has 2"),
        (make(50, 5)[::10], "length", "different lengths"),
        (make(2, 2), "length", "at least 2 different questions"),
        (make(50, 5), "random", "Choose query, question or length"),
    ],
)
def test_an_impossible_split_is_refused(examples, by, message):
    with pytest.raises(InputError, match=message):
        split(examples, by, 0, str.split)


def test_folds_share_out_the_templates_of_train_and_dev_and_never_see_test():
    sides = split(make(200, 50), "question", 0, str.split)
    pool = collections.Counter(sides["train"] + sides["dev"])
    folds = [hold_out_fold(sides, fold, 4, 0) for fold in range(4)]
    assert collections.Counter(e for fold in folds for e in fold["test_fold"]) == pool
    for fold in folds:
        assert collections.Counter(itertools.chain(*fold.values())) == pool
        assert abs(len(fold["test_fold"]) - pool.total() / 4) <= 4
        held = {example.template for example in fold["test_fold"]}
        assert held.isdisjoint(example.template for example in fold["train"] + fold["dev"])


def test_a_fold_must_leave_pairs_to_train_on():
    first, second = make(2, 2)
    sides = {"train": [first, first], "dev": [second]}
    assert list(hold_out_fold(sides, 1, 2, 0)) == ["train", "test_fold"]
    with pytest.raises(InputError, match="takes every training pair"):
        hold_out_fold(sides, 0, 2, 0)
    with pytest.raises(InputError, match="at least 3 different templates"):
        hold_out_fold(sides, 0, 3, 0)


def test_a_length_fold_holds_meanings_longer_than_all_that_are_trained_on():
    pairs = [Example(f"q{row}", "A " * (1 + row % 8)) for row in range(80)]
    sides = {"train": pairs[:64], "dev": pairs[64:], "test": [Example("q", "A " * 9)]}

    def lengths(fold):
        held = hold_out_longest(sides, fold, 4, str.split)
        return {side: {len(e.meaning.split()) for e in pairs} for side, pairs in held.items()}

    assert lengths(0) == {"train": {*range(1, 7)}, "dev": {*range(1, 7)}, "test_fold": {7, 8}}
    assert lengths(2) == {"train": {1, 2}, "dev": {1, 2}, "test_fold": {3, 4}}
    with pytest.raises(InputError, match="too few different lengths"):
        hold_out_longest({"train": pairs[:2]}, 1, 4, str.split)


def test_dev_may_have_new_values_where_they_come_from_the_utterance():
    pairs = [Example(f"ring {n}", f"ring(desk={n})") for n in range(50)]
    assert len(split_off_dev(pairs, 0, Calls().needs)["dev"]) == 5
    assert len(split(pairs, "question", 0, Calls().tokenize, Calls().needs)["dev"]) == 5


def test_question_folds_test_each_pair_once_and_spread_each_template():
    pairs = [Example(f"boat {k}", f"{k}", template="ab"[k % 2]) for k in range(6)]
    pairs.append(Example("Boat 0?", "0", template="a"))
    folds = question_folds(pairs, 3, seed=0)
    assert collections.Counter(p for f in folds for p in f["test"]) == collections.Counter(pairs)
    for fold in folds:
        assert {pair.template for pair in fold["test"]} == {"a", "b"}
        assert {p.meaning for p in fold["test"]}.isdisjoint(p.meaning for p in fold["train"])
    assert len(question_folds(pairs, 50, seed=0)) == 6
