"""Folds that test generalisation. No question of a corpus's test sides is in any of them."""

import collections
import dataclasses
import pathlib
import random
import re
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from data_pipeline import DataSettings
from data_pipeline.corpora import splits
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.example import Example, Splits
from semtag_jax import config, experiment

TEMPLATE_FOLDS = 3
# A fold of COGS or SLOG trains on about this many pairs, and tests on this many of each kind.
_TRAINING_PAIRS, _PAIRS_OF_A_KIND = 9000, 250
_ONE_SHOT_WORDS = 40
# A modifier that another argument follows, as in "gave the kite on the roof to Ana".
_INNER_MODIFIER = re.compile(r" (on|in|beside) .* (to|by) ")
_MEASURES = "examples", "exact_match", "normalized_match", "execution_accuracy"
_MOST_PAIRS = 1500
_LEAST_HELD_OUT = 0.2


class Fold(NamedTuple):
    """The `data` keys that name a corpus or some files, and the sides that replace theirs."""

    source: Mapping[str, Any]
    sides: Splits

    def sampled(self, train: int, held_out: int) -> "Fold":
        """Returns the fold with at most so many pairs. Dev has a tenth as many as train."""
        rng, sizes = random.Random(0), {"train": train, "dev": train // 10, "test": held_out}
        sides = {s: rng.sample(p, min(len(p), sizes[s])) for s, p in self.sides.items()}
        return self._replace(sides=sides)

    def load(self, settings: DataSettings) -> Dataset:
        data = Dataset.load(settings)
        return dataclasses.replace(data, splits=dict(self.sides), skipped={}, set_aside=())

    def settings(self, overrides: Mapping[str, Any]) -> config.Settings:
        keys = {f"data.{key}": value for key, value in self.source.items()}
        values = {**keys, "data.refit": False, **overrides}
        return config.freeze(config.load("custom", {k: str(value) for k, value in values.items()}))


def by_template(source: Mapping[str, Any], fold: int = 0) -> Fold:
    """Returns a fold of a corpus's training side, or of a user's training file."""
    data = Dataset.load(DataSettings(**source)).rejoined()
    pairs = data.splits["train"]
    pairs = random.Random(0).sample(pairs, min(len(pairs), _MOST_PAIRS))
    return Fold(source, _templates(pairs, fold, data.formalism.tokenize))


def by_length(source: Mapping[str, Any]) -> Fold:
    """Returns the fold of a corpus's training side that holds out the longest meanings."""
    data = Dataset.load(DataSettings(**source))
    sides = splits.hold_out_longest(data.splits, 0, 4, data.formalism.tokenize)
    return Fold(source, {side.removesuffix("_fold"): pairs for side, pairs in sides.items()})


def geoquery(fold: int, *, facts: bool = True) -> Fold:
    """Returns a fold of whole templates, in FunQL.

    The template split and the length split divide the same questions, so the folds take only those
    that neither one tests.
    """
    source: dict[str, Any] = {"corpus": "geo_funql", "split": "query", "corpus_lexicon": True}
    data = Dataset.load(DataSettings(**source))
    longest = Dataset.load(DataSettings(corpus="geo_length", split="length")).splits["test"]
    tested = {pair.utterance for pair in longest}
    pairs = [p for side in ("train", "dev") for p in data.splits[side] if p.utterance not in tested]
    sides = _templates(pairs, fold, data.formalism.tokenize)
    return Fold(source if facts else {"train": "data/geo_funql/train_template.json"}, sides)


def _templates(pairs: Sequence[Example], fold: int, tokenize: Callable[[str], list[str]]) -> Splits:
    """Holds out a share of the templates, unless train would lose a symbol or much of its pairs.

    Where that leaves too few held out, as with plain intents, it adds single pairs.
    """
    sizes = collections.Counter(pair.template for pair in pairs)
    uses = collections.Counter(token for template in sizes for token in set(tokenize(template)))
    templates = set()
    for template in sorted(sizes, key=lambda t: (sizes[t], t))[fold::TEMPLATE_FOLDS]:
        tokens = set(tokenize(template))
        is_small = sizes[template] < splits.MAX_HELD_OUT_SHARE * len(pairs)
        if is_small and all(uses[token] > 1 for token in tokens):
            uses.subtract(tokens)
            templates.add(template)
    held_out = [pair for pair in pairs if pair.template in templates]
    rest = [pair for pair in pairs if pair.template not in templates]
    lacking = max(int(_LEAST_HELD_OUT * len(pairs)) - len(held_out), 0)
    return splits.split_off_dev(rest[lacking:], 0, tokenize) | {"test": held_out + rest[:lacking]}


def cogs() -> Fold:
    """Returns a fold of COGS's training side, which trains on one level of nesting."""

    def is_deep(pair: Example) -> bool:
        return max(map(pair.meaning.count, ("nmod", "ccomp"))) > 1

    return _structural({"corpus": "cogs"}, is_deep)


def slog() -> Fold:
    """Returns a fold of SLOG's training file, which trains on two levels of nesting."""
    return _structural({"train": "data/slog/train.tsv"}, lambda p: p.category.endswith("_4"))


def _structural(source: Mapping[str, Any], is_deep: Callable[[Example], bool]) -> Fold:
    """Holds out deep nesting, modifiers inside a clause, and all but one use of some words."""
    rng, pairs = random.Random(0), Dataset.load(DataSettings(**source)).rejoined().splits["train"]
    pairs = rng.sample(pairs, len(pairs))
    counts = collections.Counter(word for pair in pairs for word in pair.utterance.split())
    middling = sorted(word for word, count in counts.items() if 20 <= count <= 60)
    one_shot, shown = set(rng.sample(middling, _ONE_SHOT_WORDS)), set[str]()
    kinds: dict[str, list[Example]] = collections.defaultdict(list)
    for pair in pairs:
        words = one_shot.intersection(pair.utterance.split())
        if is_deep(pair):
            kinds["deep"].append(pair)
        elif _INNER_MODIFIER.search(pair.utterance):
            kinds["inner modifier"].append(pair)
        elif words & shown:
            kinds["word seen once"].append(pair)
        else:
            kinds["shown" if words else "plain"].append(pair)
            shown |= words
    plain = kinds.pop("plain")
    train, dev = kinds.pop("shown") + plain[:_TRAINING_PAIRS], plain[-_PAIRS_OF_A_KIND:]
    test = [
        dataclasses.replace(pair, category=kind)
        for kind, held_out in kinds.items()
        for pair in held_out[:_PAIRS_OF_A_KIND]
    ]
    return Fold(source, {"train": train, "dev": dev, "test": test})


def trial(fold: Fold, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Trains `custom` on a fold, and returns the scores of its held-out pairs."""
    started = time.process_time()
    with tempfile.TemporaryDirectory(prefix="semtag-") as scratch:
        workdir = pathlib.Path(scratch, "run")
        request = experiment.RunRequest(fold.settings(overrides), workdir, load=fold.load)
        with experiment.begin(request) as begun:
            (run,) = experiment.trained([begun])
            scores = run.finish().metrics["test"]
    categories = scores.get("categories", {})
    return {
        **{key: scores[key] for key in _MEASURES if key in scores},
        "categories": {name: kind["exact_match"] for name, kind in categories.items()},
        "cpu_seconds": round(time.process_time() - started),
    }
