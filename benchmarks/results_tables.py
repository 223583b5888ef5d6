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
    "roberta,base": (54.4, 57.5, 58.8, 28.6),
    "roberta,as": (56.3, 59.9, 59.3, 28.4),
    "roberta,st": (57.5, 63.7, 69.6, 27.7),
}
# Their Table 5, in the order of ERROR_TYPES for each corpus.
PAPER_ERRORS = {
    "lstm,base": ((16.1, 10.9, 23.2), (13.7, 9.8, 20.1), (14.1, 5.6, 31.8), (21.3, 26.5, 23.7)),
    "lstm,st": ((16.5, 9.7, 21.7), (13.0, 8.9, 15.9), (19.0, 6.7, 10.5), (22.1, 24.9, 23.9)),
    "roberta,st": ((13.0, 9.6, 19.7), (12.9, 6.9, 16.4), (12.7, 5.7, 11.8), (22.6, 16.6, 32.8)),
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


def score(records: list[dict[str, Any]]) -> str:
    return mean_and_deviation(shares(records, "exact_match")) + f", n = {len(records)}" * bool(
        records
    )


def errors(records: list[dict[str, Any]]) -> str:
    means = (100 * statistics.mean(shares(records, name)) for name in ERROR_TYPES)
    return " / ".join(map("{:.1f}".format, means)) if records else "–"


def exact_match(cells: Cells) -> str:
    rows = [["Presets", *CORPORA.values()]]
    for presets, published in PAPER.items():
        texts = [score(cells.get((corpus, presets), [])) for corpus in CORPORA]
        rows.append([f"`{presets}`", *map("{} ({})".format, texts, published)])
    return markdown(rows)


def error_types(cells: Cells) -> str:
    rows = [["Presets", "", *CORPORA.values()]]
    for presets, published in PAPER_ERRORS.items():
        rows.append(
            [f"`{presets}`", "ours", *(errors(cells.get((c, presets), [])) for c in CORPORA)]
        )
        rows.append(["", "paper", *(" / ".join(map(str, shares)) for shares in published)])
    return markdown(rows)


def best(cells: Cells) -> str:
    corpora = {**CORPORA, "geo_funql": "GeoQuery FunQL"}
    highest = map(max, zip(*PAPER.values(), strict=True))
    rows = [["", *corpora.values()], ["The paper's highest", *map(str, highest), "–"]]
    for presets in ("lstm,st", "lstm,best"):
        rows.append([f"`{presets}`", *(score(cells.get((c, presets), [])) for c in corpora)])
    return markdown(rows)


def runs(cells: Cells) -> str:
    rows = [["Config", "Exact match by seed", "Dev", "Normalised", "Execution", "Tagger"]]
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
        seeds = ", ".join(f"{100 * share:.1f}" for share in shares(records, "exact_match"))
        rows.append([f"`{name}:{presets}`", seeds, *means])
    return markdown(rows)


def page() -> str:
    """Returns the page with the table after each `<!-- NAME -->` made anew."""
    cells = read_cells()
    tables = {"exact match": exact_match, "error types": error_types, "best": best, "runs": runs}
    return re.sub(
        r"(<!-- (.+) -->\n)(?:\|.*\n)*",
        lambda match: match[1] + tables[match[2]](cells),
        PAGE.read_text(encoding="utf-8"),
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
