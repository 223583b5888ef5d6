"""Trains each family that can read a corpus on a hard fold of it, and records what `custom` takes.

    python benchmarks/family_choice.py --records=results/family_choice

Run it in a folder whose `data` has the corpora, and where `geo_sql_files.py files` has been run.
"""

import argparse
import functools
import pathlib
import shlex
import sys
from collections.abc import Callable
from typing import Any

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

from benchmarks import hard_folds
from benchmarks.hard_folds import Fold
from data_pipeline import InputError
from semtag_jax import runtime
from semtag_jax.families import FAMILIES, choice
from semtag_jax.runs import records
from semtag_jax.runs.folder import RunFolder

_MOST_PAIRS, _MOST_HELD_OUT = 1000, 200


def _templates(**source: Any) -> Callable[[], Fold]:
    return functools.partial(hard_folds.by_template, source)


def _own(name: str, **files: str) -> Callable[[], Fold]:
    paths = {key: f"data/own/{name}/{file}" for key, file in files.items()}
    return _templates(train=f"data/own/{name}/train.jsonl", **paths)


FOLDS: dict[str, Callable[[], Fold]] = {
    "geo_funql": lambda: hard_folds.geoquery(0),
    "geo_funql_without_facts": lambda: hard_folds.geoquery(1, facts=False),
    "geo_funql_few": lambda: hard_folds.geoquery(2, facts=False).sampled(100, _MOST_HELD_OUT),
    "geo_funql_tiny": lambda: hard_folds.geoquery(0, facts=False).sampled(30, _MOST_HELD_OUT),
    "cogs": hard_folds.cogs,
    "cogs_few": lambda: hard_folds.cogs().sampled(100, _MOST_HELD_OUT),
    "slog": hard_folds.slog,
    "scan": lambda: hard_folds.by_length({"corpus": "scan_length", "split": "length"}),
    "geo_lambda": _templates(corpus="geo_lambda", split="query"),
    "geo_prolog": _templates(corpus="geo_prolog", split="question"),
    "atis_lambda": _templates(corpus="atis_lambda", split="query"),
    "geo_sql": _templates(train="files/train.jsonl", database="files/geography.sqlite"),
    "shop": _own("shop", database="db.sqlite"),
    "helpdesk": _own("helpdesk", database="db.sqlite"),
    "home": _own("home", tools="tools.json"),
    "sgd": _templates(corpus="sgd"),
    "slurp": _templates(corpus="slurp"),
    "clinc": _templates(corpus="clinc"),
    "top": _templates(corpus="top"),
}


def _trials(fold: Fold, names: list[str]) -> dict[str, Any]:
    """Returns each family's scores, or its reason for refusing the pairs."""
    trials = {}
    for name in names:
        try:
            trials[name] = hard_folds.trial(fold, {"parser.family": name})
        except InputError as error:
            trials[name] = {"refused": str(error)}
        print(name, trials[name], flush=True)
    return trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=FOLDS, default=list(FOLDS))
    parser.add_argument("--records", type=pathlib.Path, required=True)
    parser.add_argument("--choice-only", action="store_true", help="keep the recorded trials")
    options = parser.parse_args()
    runtime.prepare_to_train()
    runtime.keep_freed_memory()

    folder = RunFolder(options.records)
    for corpus in options.corpora:
        fold = FOLDS[corpus]().sampled(_MOST_PAIRS, _MOST_HELD_OUT)
        settings = fold.settings({})
        data = fold.load(settings.data)
        chosen = choice.choose(data, settings)
        print(f"{corpus}: custom takes {chosen}", flush=True)
        if options.choice_only:
            record = folder.read(f"{corpus}.json")
        else:
            readers = [name for name, f in FAMILIES.items() if f.family_class().can_read(data)]
            record = {"command": shlex.join(["python", *sys.argv]), **records.provenance()}
            record |= {"pairs": len(fold.sides["train"]), "trials": _trials(fold, readers)}
        folder.write(f"{corpus}.json", record | {"chosen": chosen})


if __name__ == "__main__":
    main()
