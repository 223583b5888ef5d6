"""Ways to divide pairs into train, dev and test."""

import collections
import hashlib
import itertools
import math
from collections.abc import Callable, Iterable, Sequence

from data_pipeline import InputError
from data_pipeline.example import Example, Splits
from data_pipeline.files.rows import SIDES
from data_pipeline.text import question_key

TEST_PERCENT = 20
DEV_PERCENT = 10
# A template with a larger share of the pairs would dominate dev or test.
MAX_HELD_OUT_SHARE = 0.05

_Tokenize = Callable[[str], list[str]]
# Row numbers that go to one side together.
_Group = list[int]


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

    sides = {template: side(template) for template in counts}
    return {name: [e for e in examples if sides[e.template] == name] for name in SIDES}


def split(
    examples: Sequence[Example],
    by: str,
    seed: int,
    tokenize: _Tokenize,
    needs: _Tokenize | None = None,
) -> Splits:
    """Divides pairs into train, dev and test, none of them empty, keeping their order.

    Dev takes a meaning token's last training occurrence only if it would otherwise be empty.
    Where not every token matters for that, `needs` gives those that do.
    Duplicates are kept. A split by "question" keeps equal utterances on one side, one by "query"
    keeps each `Example.template` on one side, and one by "length" makes every test meaning longer
    than all the others.
    """
    test_size, dev_size = (len(examples) * share // 100 for share in (TEST_PERCENT, DEV_PERCENT))
    if by == "question":
        groups = _questions(examples, range(len(examples)), seed)
        _require(groups, 3, "A question split", "questions")
        test, groups = _take_test(groups, test_size)
    elif by == "query":
        # Offering the sides of `query_split` in turn reproduces it wherever it needs no repair.
        hashed = query_split(examples, seed)
        order = ("test", "dev", "train")
        ranks = {pair.template: rank for rank, side in enumerate(order) for pair in hashed[side]}
        groups = _group(enumerate(example.template for example in examples), seed)
        heavy = MAX_HELD_OUT_SHARE * len(examples)
        groups.sort(key=lambda group: (ranks[examples[group[0]].template], len(group) > heavy))
        _require(groups, 3, "A query split", "templates")
        test, groups = _take_test(groups, len(hashed["test"]) or test_size)
        dev_size = len(hashed["dev"]) or dev_size
    elif by == "length":
        test = _longest([len(tokenize(example.meaning)) for example in examples], test_size)
        groups = _questions(examples, (r for r in range(len(examples)) if r not in test), seed)
        _require(groups, 2, "Besides its longest meanings, a length split", "questions")
    else:
        raise InputError(f"There is no {by!r} split. Choose query, question or length.")

    dev = _take_dev(examples, groups, dev_size, needs or tokenize)
    return _sides(examples, dev=dev, test=test)


def split_off_dev(examples: Sequence[Example], seed: int, tokenize: _Tokenize) -> Splits:
    """Divides training pairs into train and dev as a question split does. Neither is empty."""
    groups = _questions(examples, range(len(examples)), seed)
    _require(groups, 2, "Making a dev set", "questions")
    size = len(examples) * DEV_PERCENT // 100
    return _sides(examples, dev=_take_dev(examples, groups, size, tokenize))


def hold_out_dev(examples: Sequence[Example], seed: int, tokenize: _Tokenize) -> Splits:
    """As `split_off_dev`, but row by row. This defines the dev side of `geo_lambda`."""
    groups = _group(((row, str(row)) for row in range(len(examples))), seed)
    size = math.ceil(len(examples) * DEV_PERCENT / 100)
    return _sides(examples, dev=_take_dev(examples, groups, size, tokenize))


def hold_out_fold(splits: Splits, fold: int, folds: int, seed: int) -> Splits:
    """Drops the test sides, and makes "test_fold" of some whole templates from train and dev.

    Templates are dealt to the folds in turn, largest first, so that the folds are of like size.
    """
    kept = {side: pairs for side, pairs in splits.items() if not side.startswith("test")}
    pool = list(itertools.chain.from_iterable(kept.values()))
    groups = _group(enumerate(example.template for example in pool), seed)
    _require(groups, folds, f"data.folds={folds}", "templates")
    held = {pool[group[0]].template for group in sorted(groups, key=len, reverse=True)[fold::folds]}
    rest = {side: [e for e in pairs if e.template not in held] for side, pairs in kept.items()}
    return _with_fold(rest, [example for example in pool if example.template in held], fold)


def question_folds(examples: Sequence[Example], folds: int, seed: int) -> list[Splits]:
    """Returns up to `folds` ways to cut "train" and "test", which test each pair once.

    Equal utterances stay together. The questions of a template are dealt to the folds in turn, so
    that each fold leaves most of them to train on.
    """
    groups = _questions(examples, range(len(examples)), seed)
    _require(groups, 2, "Cross-validation", "questions")
    groups.sort(key=lambda group: examples[group[0]].template)
    return [
        _sides(examples, test=set(itertools.chain.from_iterable(groups[fold::folds])))
        for fold in range(min(folds, len(groups)))
    ]


def hold_out_longest(splits: Splits, fold: int, folds: int, tokenize: _Tokenize) -> Splits:
    """Drops the test sides, and makes "test_fold" of long meanings from train and dev.

    These are cut by length into `folds` parts, as equal as ties allow, and fold 0 is the longest.
    The parts before `fold` are dropped, so every held-out meaning is longer than all that are left.
    """
    rest = {side: pairs for side, pairs in splits.items() if not side.startswith("test")}
    pool = list(itertools.chain.from_iterable(rest.values()))
    length = {example.meaning: len(tokenize(example.meaning)) for example in pool}
    size = len(pool) // folds
    for _ in range(fold + 1):
        if len({length[example.meaning] for example in pool}) < 2:
            raise InputError(f"the meanings have too few different lengths for data.fold={fold}")
        rows = _longest([length[example.meaning] for example in pool], size)
        pool, held = _sides(pool, held=rows).values()
    cut = min(length[example.meaning] for example in held)
    rest = {side: [e for e in pairs if length[e.meaning] < cut] for side, pairs in rest.items()}
    return _with_fold(rest, held, fold)


def _with_fold(rest: Splits, held: list[Example], fold: int) -> Splits:
    if not rest["train"]:
        raise InputError(f"fold {fold} takes every training pair. Raise data.folds.")
    return {side: pairs for side, pairs in {**rest, "test_fold": held}.items() if pairs}


def _sides(examples: Sequence[Example], **held_out: set[int]) -> Splits:
    """Returns the examples in the rows of each held-out side, and as "train" all the others."""
    rows = {"train": set(range(len(examples))).difference(*held_out.values()), **held_out}
    return {side: [examples[row] for row in sorted(rows[side])] for side in rows}


def _group(keyed_rows: Iterable[tuple[int, str]], seed: int) -> list[_Group]:
    """Returns the rows of each key, in an order that depends only on the keys and the seed."""
    groups = collections.defaultdict(list)
    for row, key in keyed_rows:
        groups[key].append(row)
    return [groups[key] for key in sorted(groups, key=lambda key: _hash(key, seed))]


def _questions(examples: Sequence[Example], rows: Iterable[int], seed: int) -> list[_Group]:
    return _group(((row, question_key(examples[row].utterance)) for row in rows), seed)


def _require(groups: Sequence[_Group], least: int, task: str, unit: str) -> None:
    if len(groups) < least:
        raise InputError(
            f"{task} needs at least {least} different {unit}, but the data has {len(groups)}. "
            "Add pairs, or name your own dev and test files."
        )


def _take_test(groups: Sequence[_Group], size: int) -> tuple[set[int], list[_Group]]:
    """Returns up to `size` rows, or else the smallest group, and two or more other groups."""
    test: set[int] = set()
    spare = len(groups) - 2
    for group in groups:
        if spare and len(test) + len(group) <= size:
            test.update(group)
            spare -= 1
    if not test:
        smallest = min(groups, key=len)
        test.update(smallest)
    return test, [group for group in groups if group[0] not in test]


def _longest(lengths: Sequence[int], size: int) -> set[int]:
    """Returns the rows from some length up, as near to `size` of them as ties allow."""
    counts = collections.Counter(lengths)
    cuts = sorted(counts, reverse=True)[:-1]
    if not cuts:
        raise InputError("A length split needs meanings of different lengths. Split by question.")
    sizes = dict(zip(cuts, itertools.accumulate(counts[cut] for cut in cuts), strict=True))
    shortest = min(cuts, key=lambda cut: abs(sizes[cut] - size))
    return {row for row, length in enumerate(lengths) if length >= shortest}


def _take_dev(
    examples: Sequence[Example], groups: Sequence[_Group], size: int, tokenize: _Tokenize
) -> set[int]:
    """Returns up to `size` rows whose tokens all stay in training, or else the least loss."""

    def tokens(group: _Group) -> set[str]:
        return {token for row in group for token in tokenize(examples[row].meaning)}

    def lost(group: _Group) -> int:
        return sum(counts[token] == 1 for token in tokens(group))

    counts = collections.Counter(itertools.chain.from_iterable(map(tokens, groups)))
    dev: set[int] = set()
    for group in groups:
        if len(dev) + len(group) <= size and not lost(group):
            counts.subtract(tokens(group))
            dev.update(group)
    return dev or set(min(groups, key=lambda group: (lost(group), len(group))))
