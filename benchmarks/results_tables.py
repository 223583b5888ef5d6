"""Rewrites the tables of docs/results.md from the records under results/runs/.

python benchmarks/results_tables.py
"""

import collections
import json
import pathlib
import re
import statistics
import sys
from typing import Any

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from semtag_jax.evaluation.scoring import ERROR_TYPES  # noqa: E402
from semtag_jax.sweep import markdown, mean_and_deviation  # noqa: E402

PAGE = ROOT / "docs/results.md"
CORPORA = {
    "geo_lambda": "GeoQuery λ",
    "atis_lambda": "ATIS λ",
    "geo_sql": "GeoQuery SQL",
    "atis_sql": "ATIS SQL",
}
# Zheng and Lapata (2021), Table 3, in the order of CORPORA.
PAPER = {
    "lstm,geca": (48.1, 51.6, 52.1, 24.0),
    "transformer,base": (39.8, 51.2, 53.9, 23.0),
    "transformer,as": (43.4, 53.3, 58.6, 22.0),
    "transformer,st": (44.0, 53.0, 61.9, 28.6),
    "lstm,base": (49.8, 56.2, 48.5, 28.0),
    "lstm,as": (53.6, 59.7, 46.9, 28.7),
    "lstm,st": (52.1, 62.1, 63.6, 29.1),
}

Cells = dict[tuple[str, str], list[dict[str, Any]]]


def read_cells() -> Cells:
    """Returns the records of each (config, presets), in order of seed."""
    cells: Cells = collections.defaultdict(list)
    for path in sorted(ROOT.glob("results/runs/*.json")):
        record = json.loads(path.read_bytes())
        presets = ",".join(name for name in record["config"]["presets"] if name != "short")
        cells[record["config"]["name"], presets].append(record)
    return dict(cells)


def shares(records: list[dict[str, Any]], measure: str, side: str = "test") -> list[float]:
    return [r["metrics"][side][measure] for r in records if measure in r["metrics"].get(side, {})]


def exact_match(cells: Cells) -> str:
    rows = [["Presets", *CORPORA.values()]]
    for presets, published in PAPER.items():
        ours = [shares(cells.get((corpus, presets), []), "exact_match") for corpus in CORPORA]
        texts = [mean_and_deviation(s) + f", n = {len(s)}" * bool(s) for s in ours]
        rows.append([f"`{presets}`", *map("{} ({})".format, texts, published)])
    return markdown(rows)


def runs(cells: Cells) -> str:
    header = ["Config", "Exact match by seed", "Dev", "Normalised", "Execution", "Tagger"]
    rows = [[*header, "Errors"]]
    for (name, presets), records in cells.items():
        means = (
            mean_and_deviation([statistics.mean(values)] if values else [])
            for values in (
                shares(records, "exact_match", "dev"),
                shares(records, "normalized_match"),
                shares(records, "execution_accuracy"),
                shares(records, "symbol_accuracy"),
            )
        )
        errors = " / ".join(f"{100 * statistics.mean(shares(records, e)):.1f}" for e in ERROR_TYPES)
        seeds = ", ".join(f"{100 * share:.1f}" for share in shares(records, "exact_match"))
        rows.append([f"`{name}:{presets}`", seeds, *means, errors])
    return markdown(rows)


def page() -> str:
    """Returns the page with the table after each `<!-- NAME -->` made anew."""
    cells = read_cells()
    tables = {"exact match": exact_match(cells), "runs": runs(cells)}
    return re.sub(
        r"(<!-- (.+) -->\n)(?:\|.*\n)*",
        lambda match: match[1] + tables[match[2]],
        PAGE.read_text(encoding="utf-8"),
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
