"""The tables of the trials on hard folds. `results_tables.py` puts them in."""

import collections
import json
import pathlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from semtag_jax.runs.sweep import markdown

FOLDER = pathlib.Path(__file__).parents[1] / "results"
_FAMILIES = "seq2seq", "grammar", "spans", "attach", "clauses"
_CORPORA = {"cogs": "COGS", "slog": "SLOG", "geoquery": "GeoQuery"}


def _records(name: str) -> dict[str, Any]:
    paths = sorted((FOLDER / name).glob("*.json"))
    return {path.stem: json.loads(path.read_bytes()) for path in paths}


def family_choice() -> str:
    """Returns each family's score on each fold, with that of the one `custom` takes in bold."""
    rows = [["Fold", "Training pairs", "Held out", *(f"`{name}`" for name in _FAMILIES)]]
    for corpus, record in _records("family_choice").items():
        trials, chosen = record["trials"], record["chosen"]
        scores = {name: _score(trials[name]) for name in _FAMILIES}
        scores[chosen] = f"**{scores[chosen]}**"
        sizes = record["pairs"], trials[chosen]["examples"]
        rows.append([f"`{corpus}`", *map(str, sizes), *scores.values()])
    return markdown(rows)


def _score(trial: Mapping[str, Any]) -> str:
    if "refused" in trial:
        return "–"
    match = f"{100 * trial['normalized_match']:.0f}"
    is_run = "execution_accuracy" in trial
    return f"{match} ({100 * trial['execution_accuracy']:.0f})" if is_run else match


def attach_rules() -> str:
    """Returns the exact match of `attach` without each rule, over all the folds of a corpus."""
    cells: dict[str, dict[str, str]] = collections.defaultdict(dict, nothing={})
    for name, record in _records("attach_rules").items():
        cells[record["without"]][name.partition("-")[0]] = _pooled(record["folds"])
    rows = [
        [rule.capitalize(), *(row.get(c, "–") for c in _CORPORA)] for rule, row in cells.items()
    ]
    return markdown([["Without", *_CORPORA.values()], *rows])


def _pooled(folds: Sequence[Mapping[str, Any]]) -> str:
    right = sum(fold["exact_match"] * fold["examples"] for fold in folds)
    return f"{100 * right / sum(fold['examples'] for fold in folds):.1f}"


TABLES: dict[str, Callable[[], str]] = {
    "family choice": family_choice,
    "attach rules": attach_rules,
}
