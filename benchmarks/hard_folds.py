"""Folds that test generalisation. No question of a corpus's test sides is in any of them."""

import collections
import dataclasses
import pathlib
import random
import re
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from data_pipeline import DataSettings
from data_pipeline.corpora import splits
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.example import Example, Splits
from data_pipeline.files import read_file
from semtag_jax import config, experiment

_TEMPLATE_FOLDS = 3
# A fold of COGS or SLOG trains on about this many pairs, and tests on this many of each kind.
_TRAINING_PAIRS, _PAIRS_OF_A_KIND = 9000, 250
_ONE_SHOT_WORDS = 40
# A modifier that another argument follows, as in "gave the kite on the roof to Ana".
_INNER_MODIFIER = re.compile(r" (on|in|beside) .* (to|by) ")


def geoquery() -> dict[str, Splits]:
    """Returns folds of whole templates, and one of the longest meanings, in FunQL.

    The template split and the length split divide the same questions, so the folds take only those
    that neither one tests.
    """
    by_template = Dataset.load(DataSettings(corpus="geo_funql", split="query"))
    by_length = Dataset.load(DataSettings(corpus="geo_length", split="length"))
    tested = {pair.utterance for pair in by_length.splits["test"]}
    pool = {
        side: [pair for pair in by_template.splits[side] if pair.utterance not in tested]
        for side in ("train", "dev")
    }
    return {
        f"templates {fold}": _templates(pool, fold, by_length.formalism.tokenize)
        for fold in range(_TEMPLATE_FOLDS)
    }


def _templates(pool: Splits, fold: int, tokenize: Callable[[str], list[str]]) -> Splits:
    """Holds out a share of the templates, unless train would lose a symbol or much of its pairs."""
    pairs = [pair for side in pool.values() for pair in side]
    sizes = collections.Counter(pair.template for pair in pairs)
    uses = collections.Counter(token for template in sizes for token in set(tokenize(template)))
    held_out = set()
    for template in sorted(sizes, key=lambda t: (sizes[t], t))[fold::_TEMPLATE_FOLDS]:
        tokens = set(tokenize(template))
        if all(uses[token] > 1 for token in tokens) and sizes[template] < 0.05 * len(pairs):
            uses.subtract(tokens)
            held_out.add(template)
    rest = [pair for pair in pairs if pair.template not in held_out]
    return splits.split_off_dev(rest, 0, tokenize) | {
        "test_fold": [pair for pair in pairs if pair.template in held_out]
    }


def cogs() -> Splits:
    """Returns a fold of COGS's training side, which trains on one level of nesting."""

    def is_deep(pair: Example) -> bool:
        return max(map(pair.meaning.count, ("nmod", "ccomp"))) > 1

    return _structural(Dataset.load(DataSettings(corpus="cogs")).splits["train"], is_deep)


def slog(path: pathlib.Path) -> Splits:
    """Returns a fold of SLOG's training file, which trains on two levels of nesting."""
    return _structural(read_file(path).examples, lambda pair: pair.category.endswith("_4"))


def _structural(pairs: Sequence[Example], is_deep: Callable[[Example], bool]) -> Splits:
    """Holds out deep nesting, modifiers inside a clause, and all but one use of some words."""
    rng = random.Random(0)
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
    return {
        "train": kinds.pop("shown") + plain[:_TRAINING_PAIRS],
        "dev": plain[-_PAIRS_OF_A_KIND:],
        "test_fold": [
            dataclasses.replace(pair, category=kind)
            for kind, held_out in kinds.items()
            for pair in held_out[:_PAIRS_OF_A_KIND]
        ],
    }


def trial(spec: str, overrides: Mapping[str, str], fold: Splits) -> dict[str, Any]:
    """Trains on a fold as on a user's files, and returns the scores of its held-out pairs."""
    started = time.process_time()
    with tempfile.TemporaryDirectory(prefix="semtag-") as scratch:
        folder = pathlib.Path(scratch)
        for side, pairs in fold.items():
            rows = (f"{pair.utterance}\t{pair.meaning}\t{pair.category}\n" for pair in pairs)
            (folder / f"{side.removesuffix('_fold')}.tsv").write_text("".join(rows), "utf-8")
        settings = config.freeze(config.load(spec, {**overrides, "data.path": scratch}))
        with experiment.begin(experiment.RunRequest(settings, folder / "run")) as begun:
            (run,) = experiment.trained([begun])
            scores = run.finish().metrics["test"]
    categories = scores.get("categories", {})
    return {
        "family": run.settings.parser.family,
        "examples": scores["examples"],
        "exact_match": scores["exact_match"],
        "categories": {name: kind["exact_match"] for name, kind in categories.items()},
        "cpu_seconds": round(time.process_time() - started),
    }
