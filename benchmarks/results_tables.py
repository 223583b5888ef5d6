"""Rewrites the figures of README.md, the manual and results/README.md from the records.

python benchmarks/results_tables.py
"""

import bisect
import collections
import functools
import json
import pathlib
import re
import statistics
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import fold_tables, slog_folds, speed_tables
from semtag_jax.evaluation.scoring import ERROR_TYPES
from semtag_jax.runs.sweep import markdown, mean_and_deviation

PAGES = tuple(
    ROOT / name
    for name in ("README.md", "docs/results.md", "docs/performance.md", "results/README.md")
)
CORPORA = {
    "geo_lambda": "GeoQuery λ",
    "atis_lambda": "ATIS λ",
    "geo_sql": "GeoQuery SQL",
    "atis_sql": "ATIS SQL",
}
BEST_CORPORA = {**CORPORA, "geo_funql": "GeoQuery FunQL"}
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
PAPER_HIGHEST = tuple(map(max, zip(*PAPER.values(), strict=True)))
# Their Table 5, in the order of ERROR_TYPES for each corpus.
PAPER_ERRORS = {
    "lstm,base": ((16.1, 10.9, 23.2), (13.7, 9.8, 20.1), (14.1, 5.6, 31.8), (21.3, 26.5, 23.7)),
    "lstm,st": ((16.5, 9.7, 21.7), (13.0, 8.9, 15.9), (19.0, 6.7, 10.5), (22.1, 24.9, 23.9)),
    "roberta,st": ((13.0, 9.6, 19.7), (12.9, 6.9, 16.4), (12.7, 5.7, 11.8), (22.6, 16.6, 32.8)),
}
# Their Table 4, and the full set's figures of Dong and Lapata (2018).
PAPER_WIKISQL = {
    "wikisql:lstm,base": (58.0, 68.2, 71.3),
    "wikisql:lstm,as": (58.8, 69.2, 72.8),
    "wikisql:lstm,st": (60.6, 71.3, 75.0),
    "wikisql_full:lstm,st": (71.7, 78.5, None),
}
WIKISQL_MEASURES = {
    "Exact match": "exact_match",
    "Execution": "execution_accuracy",
    "Where": "where_accuracy",
}
# Autef and Hagège. Their ablation is of the large model.
POSTER = {
    "geo_prolog_none:tsp,base": (13.6, 16.9, 89.1, 22.5),
    "geo_prolog_entity:tsp,base": (18.9, 25.9, 90.2, 28.2),
    "geo_prolog_nesting:tsp,base": (18.9, 24.1, 90.0, 28.2),
    "geo_prolog_concat:tsp,base": (None, 19.2, 89.2, None),
    "geo_prolog:tsp,base": (65.7, 63.0, 97.7, 76.8),
    "geo_prolog:bsp,base": (70.4, None, 97.8, 79.3),
    "geo_prolog:large,base": (18.9, 25.9, 90.2, 28.2),
    "geo_prolog:lstm,best": (None,) * 4,
}
POSTER_MEASURES = {
    "Strict": "exact_match",
    "KB": "execution_accuracy",
    "Jaccard": "jaccard",
    "Jaccard strict": "jaccard_strict",
}
STRUCTURAL = {
    "cogs": "COGS `gen`",
    "geo_length": "GeoQuery, length",
    "geo_funql": "GeoQuery, template",
    "scan_jump": "SCAN, jump",
    "scan_length": "SCAN, length",
}
BEYOND = {
    "TOP, intents and slots": ("top", "lstm,best", "test"),
    "COGS, generalisation set": ("cogs", "attach,best", "test_gen"),
    "GeoQuery FunQL, longer meanings": ("geo_length", "attach,best", "test"),
    "SCAN, jump, by an induced grammar": ("scan_jump", "grammar,best", "test"),
    "SCAN, length, by an induced grammar": ("scan_length", "grammar,best", "test"),
}
FOLD = "test_fold"
ABLATIONS = {
    "constraints": "Without constraints",
    "counts": "Without the count model",
    "reranking": "Without reranking",
    "both": "Without constraints or reranking",
    "substitution": "Without substitution",
    "compact": "Without compact targets",
}

Cells = dict[tuple[str, str], list[dict[str, Any]]]


def read(name: str) -> dict[str, Any]:
    return json.loads((ROOT / "results" / name).read_bytes())


def read_cells(folder: str = "runs") -> Cells:
    """Returns the records of each (config, presets), in order of seed."""
    cells: Cells = collections.defaultdict(list)
    for path in sorted(ROOT.glob(f"results/{folder}/*.json")):
        record = json.loads(path.read_bytes())
        presets = ",".join(name for name in record["config"]["presets"] if name != "short")
        cell = cells[record["config"]["name"], presets]
        if any(other["seed"] == record["seed"] for other in cell):
            raise ValueError(f"{path.name} repeats a seed, which would count twice.")
        bisect.insort(cell, record, key=lambda each: each["seed"])
    return dict(cells)


def shares(records: list[dict[str, Any]], measure: str, side: str = "test") -> list[float]:
    return [r["metrics"][side][measure] for r in records if measure in r["metrics"].get(side, {})]


def with_count(values: list[float]) -> str:
    return mean_and_deviation(values) + f", n = {len(values)}" * bool(values)


def score(records: list[dict[str, Any]], side: str = "test") -> str:
    return with_count(shares(records, "exact_match", side))


def minutes(records: list[dict[str, Any]]) -> str:
    return f"{max(record['seconds'] for record in records) / 60:.1f}" if records else "–"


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
        rows.append(["", "paper", *(" / ".join(map(str, types)) for types in published)])
    return markdown(rows)


def schedules(cells: Cells) -> str:
    """Returns GeoQuery SQL with tags on each schedule, above the paper's own figures."""
    rows = [["", "Exact match", "Structure / missing / wrong symbols"]]
    for presets in ("lstm,st", "lstm,st,paper"):
        records = cells["geo_sql", presets]
        rows.append([f"`geo_sql:{presets}`", score(records), errors(records)])
    column = list(CORPORA).index("geo_sql")
    published = " / ".join(map(str, PAPER_ERRORS["lstm,st"][column]))
    return markdown([*rows, ["The paper", str(PAPER["lstm,st"][column]), published]])


def best(cells: Cells) -> str:
    rows = [["", *CORPORA.values()], ["The paper's highest", *map(str, PAPER_HIGHEST)]]
    for presets in ("lstm,best", "attach,best"):
        rows.append([f"`{presets}`", *(score(cells.get((c, presets), [])) for c in CORPORA)])
    return markdown(rows)


def calls(cells: Cells) -> str:
    """Returns TOP's scores, for our parsers and for the CRF recipe."""

    def recipe(name: str) -> str:
        return f"{100 * read(f'crf/{name}.json')['exact_match']:.1f}"

    def row(title: str, english: list[dict[str, Any]], mixed: list[dict[str, Any]]) -> list[str]:
        parts = (mean_and_deviation(shares(english, m)) for m in ("intent_accuracy", "slot_f1"))
        return [title, score(english), score(mixed), *parts, minutes(english + mixed)]

    rows = [["", "English", "Hindi-English", "Intent accuracy", "Slot F1", "Minutes"]]
    rows.append(["The CRF recipe", recipe("top"), recipe("top_hinglish"), "–", "–", "–"])
    rows.append(row("`top`", cells["top", "lstm,best"], cells["top_hinglish", "lstm,best"]))
    rows.append(row("`custom`, on TOP's files", [read("custom/top_brackets.json")], []))
    return markdown(rows)


def clause_lists() -> str:
    """Returns the scores of one split of TOP in each of its notations."""
    rows = [["", "At most two clauses (dev)", "Three or more (test)", "Slot F1 (test)"]]
    for name, title in {"clauses": "As clauses", "json": "As JSON calls"}.items():
        dev, test = (read(f"clause_lists/{name}.json")["metrics"][s] for s in ("dev", "test"))
        scores = dev["exact_match"], test["exact_match"], test["slot_f1"]
        rows.append([title, *(f"{100 * share:.1f}" for share in scores)])
    return markdown(rows)


def few_examples(cells: Cells) -> str:
    """Returns the scores on ten examples a tool, beside the frozen-encoder recipe's."""
    names = "sgd", "slurp", "clinc"
    recipe = {name: read(f"frozen_encoder/{name}.json") for name in names}
    ours = [run["auroc"] for run in read("off_topic.json")["runs"]]
    aurocs = f"{statistics.mean(ours):.3f}", f"{recipe['clinc']['off_topic_auroc']:.3f}"
    rows = [["", *(f"`{name}`" for name in names), "AUROC on `clinc`"]]
    rows.append(["Ours", *(score(cells[name, "lstm,best"]) for name in names), aurocs[0]])
    peers = (f"{100 * recipe[name]['exact_match']:.1f}" for name in names)
    return markdown([*rows, ["The frozen-encoder recipe", *peers, aurocs[1]]])


def first_day() -> str:
    rows = [["", "Requests", "Right", "Answered wrongly", "Declined wrongly", "Seconds to train"]]
    for name in ("car", "bank"):
        runs = read(f"first_day/{name}.json")["runs"]
        outcomes = (
            with_count([run[key] for run in runs]) for key in ("right", "wrong", "declined")
        )
        seconds = ", ".join(f"{run['seconds']:.0f}" for run in runs)
        rows.append([name.title(), str(runs[0]["requests"]), *outcomes, seconds])
    return markdown(rows)


def structure(cells: Cells) -> str:
    """Returns the scores on the splits that ask for new structures."""
    rows = [["", *STRUCTURAL.values()]]
    for presets in ("lstm,base", "lstm,st", "lstm,best", "attach,best", "grammar,best"):
        cogs, *others = (cells.get((name, presets), []) for name in STRUCTURAL)
        rows.append([f"`{presets}`", score(cogs, "test_gen"), *map(score, others)])
    custom = read_cells("custom")
    own = (score(custom.get((f"{name}_files", "lstm,best"), [])) for name in STRUCTURAL)
    rows.append(["`custom`, on the files", *own])
    longest = (minutes(cells.get((name, "attach,best"), [])) for name in STRUCTURAL)
    return markdown([*rows, ["Minutes for `attach`", *longest]])


def cogs_cases(cells: Cells) -> str:
    """Returns the three structural cases of COGS, and the worst of the others."""
    cases = collections.defaultdict(list)
    for record in cells.get(("cogs", "attach,best"), []):
        for name, metrics in record["metrics"]["test_gen"]["categories"].items():
            cases[name].append(metrics["exact_match"])
    names = ["obj_pp_to_subj_pp", "pp_recursion", "cp_recursion"]
    names += sorted(cases.keys() - names, key=lambda name: (sum(cases[name]), name))[:1]
    return markdown([[f"`{name}`" for name in names], [with_count(cases[name]) for name in names]])


def slog() -> str:
    """Returns the scores of `custom` on the deepest nesting of each of SLOG's notations."""
    rows = [["", "Family", "All", *(f"`{case}`" for case in slog_folds.DEEPEST), "Minutes"]]
    for title, name in {"Without variables": "slog", "As in COGS": "slog_indexed"}.items():
        record = read(f"custom/{name}_fold.json")
        fold = record["metrics"]["test"]
        parts = fold, *(fold["categories"][case] for case in slog_folds.DEEPEST)
        scores = (f"{100 * part['exact_match']:.1f} of {part['examples']}" for part in parts)
        rows.append([title, f"`{record['config']['parser.family']}`", *scores, minutes([record])])
    return markdown(rows)


def beyond(cells: Cells) -> str:
    rows = [["", "Our parser", "The paper's method"]]
    for title, (name, presets, side) in BEYOND.items():
        both = (cells.get((name, each), []) for each in (presets, "lstm,st"))
        rows.append([title, *(score(own, side) for own in both)])
    return markdown(rows)


def own_database() -> str:
    record = read("own_database.json")
    shares = {"right": "Right", "wrong": "Wrong", "declined": "Declined"}
    costs = {
        "training_seconds": "Training, s",
        "training_cpu_seconds": "Its CPU time, s",
        "median_ms": "Median question, CPU ms",
        "slowest_ms": "Slowest, CPU ms",
    }
    rows = [["Seed", *shares.values(), *costs.values()]]
    for title, scores in [*((str(s["seed"]), s) for s in record["seeds"]), ("Mean", record)]:
        percents = (f"{100 * scores[key]:.1f}" for key in shares)
        rows.append([title, *percents, *(f"{scores[key]:.0f}" for key in costs)])
    return markdown(rows)


def million_rows() -> str:
    cost = read("own_database.json")["million_rows"]
    return (
        f"A million more rows, each with its own name, add {cost['more_cpu_seconds']:.1f} s of CPU "
        f"time to opening the parser, and {cost['more_megabytes']:z.0f} MB to its peak memory.\n"
    )


def geo_sql_files() -> str:
    rows = [["Training pairs", "Family", "Exact match", "Execution accuracy"]]
    for title, name in {"130": "few", "All 536": "train"}.items():
        records = read_cells("custom")[f"geo_sql_{name}", "lstm,best"]
        family = records[0]["config"]["parser.family"]
        by_rows = with_count(shares(records, "execution_accuracy"))
        rows.append([title, f"`{family}`", score(records), by_rows])
    return markdown(rows)


def declining() -> str:
    columns = {
        "guesses_right": "Guess is right",
        "answered": "Answered",
        "precision": "Precision",
        "right_guesses_answered": "Right guesses answered",
        "other_topics_answered": "Other topics answered",
    }
    rows = [["", *columns.values(), "AUROC", "Calibration error"]]
    for title, name in {"TOP, `custom`": "top", "Raw ATIS, `custom:st`": "atis"}.items():
        record = read(f"declining-{name}.json")
        shares = (f"{100 * record['declining'][key]:.1f}" for key in columns)
        auroc, error = (record["calibrated"][key] for key in ("auroc", "calibration_error"))
        rows.append([title, *shares, f"{auroc:.2f}", f"{error:.3f}"])
    return markdown(rows)


def headline(cells: Cells) -> str:
    columns = "The paper's LSTM with tags", "The paper's highest", "Our reproduction", "Our `best`"
    published = [*zip(PAPER["lstm,st"], PAPER_HIGHEST, strict=True), ("–", "–")]
    rows = [["", *columns]]
    for (corpus, title), theirs in zip(BEST_CORPORA.items(), published, strict=True):
        ours = (score(cells[corpus, presets]) for presets in ("lstm,st", "lstm,best"))
        rows.append([title, *map(str, theirs), *ours])
    return markdown(rows)


def tagger_by_split() -> str:
    """Returns the tagger's accuracy on each split of GeoQuery λ."""
    splits = collections.defaultdict(list)
    for path in sorted(ROOT.glob("results/reproduction/tagger_split-*.json")):
        record = json.loads(path.read_bytes())
        splits[f"Query, `data.split_seed={record['config']['data.split_seed']}`"].append(record)
    splits["Question"] = read_cells("question_split")["geo_lambda", "lstm,st"]
    accuracies = (with_count(shares(records, "symbol_accuracy")) for records in splits.values())
    return markdown([["Split", "Whole symbol set right"], *zip(splits, accuracies, strict=True)])


def cost() -> str:
    """Returns the seconds of `best` and of the default, where both were timed back to back."""
    cells = read_cells("cost")
    rows = [["", "`lstm,st`", "`lstm,best`", "Ratio"]]
    for corpus, title in BEST_CORPORA.items():
        if (corpus, "lstm,best") in cells:
            before, after = (cells[corpus, p][0]["seconds"] for p in ("lstm,st", "lstm,best"))
            rows.append([title, f"{before:.0f} s", f"{after:.0f} s", f"{after / before:.1f}"])
    return markdown(rows)


def ablation() -> str:
    """Returns the mean exact match over folds, and how it changes without each part."""
    columns = [["", "`best`", *ABLATIONS.values()]]
    for corpus, title in BEST_CORPORA.items():
        folds: dict[int, dict[str, float]] = collections.defaultdict(dict)
        for path in sorted(ROOT.glob(f"results/ablation/{corpus}-*.json")):
            record = json.loads(path.read_bytes())
            # A record is of the whole preset unless it was trained without a part.
            whole = (
                {} if path.stem.endswith(tuple(ABLATIONS)) else {"best": record["metrics"][FOLD]}
            )
            for part, metrics in (whole | record["without"]).items():
                folds[record["config"]["data.fold"]][part] = metrics["exact_match"]
        changes = ([f[part] - f["best"] for f in folds.values() if part in f] for part in ABLATIONS)
        scores = [fold["best"] for fold in folds.values()]
        columns.append([title, *map(with_count, (scores, *changes))])
    return markdown(list(zip(*columns, strict=True)))


def beside(
    published: Mapping[str, Sequence[float | None]], measures: Mapping[str, str], cells: Cells
) -> str:
    """Returns a row for each config, with any published figure in brackets after ours."""
    rows = [["Config", "n", *measures, "Minutes", "GB"]]
    for spec, figures in published.items():
        name, presets = spec.split(":")
        records = cells.get((name, presets), [])
        texts = (
            mean_and_deviation(shares(records, measure)) + f" ({figure})" * bool(figure)
            for measure, figure in zip(measures.values(), figures, strict=True)
        )
        memory = f"{max(r['peak_memory_gb'] for r in records):.1f}" if records else "–"
        rows.append([f"`{spec}`", str(len(records)), *texts, minutes(records), memory])
    return markdown(rows)


def runs(cells: Cells) -> str:
    rows = [["Config", "Exact match by seed", "Dev", "Normalised", "Execution", "Tagger"]]
    for (name, presets), records in cells.items():
        tests = [side for side in records[0]["metrics"] if side.startswith("test")]
        for side in tests:
            means = (
                mean_and_deviation([statistics.mean(values)] if values else [])
                for values in (
                    shares(records, "exact_match", "dev"),
                    shares(records, "normalized_match", side),
                    shares(records, "execution_accuracy", side),
                    shares(records, "symbol_accuracy", side),
                )
            )
            seeds = (f"{100 * share:.1f}" for share in shares(records, "exact_match", side))
            suffix = "" if side == "test" else f", `{side}`"
            rows.append([f"`{name}:{presets}`{suffix}", ", ".join(seeds), *means])
    return markdown(rows)


def page(path: pathlib.Path) -> str:
    """Returns the page with the paragraph after each `<!-- NAME -->` made anew."""
    cells = read_cells()
    tables: dict[str, Callable[[Cells], str]] = {
        "exact match": exact_match,
        "error types": error_types,
        "schedules": schedules,
        "wikisql": functools.partial(beside, PAPER_WIKISQL, WIKISQL_MEASURES),
        "poster": functools.partial(beside, POSTER, POSTER_MEASURES),
        "headline": headline,
        "best": best,
        "calls": calls,
        "few examples": few_examples,
        "first day": lambda _: first_day(),
        "clause lists": lambda _: clause_lists(),
        "structure": structure,
        "cogs cases": cogs_cases,
        "slog": lambda _: slog(),
        "beyond": beyond,
        "tagger by split": lambda _: tagger_by_split(),
        "cost": lambda _: cost(),
        "ablation": lambda _: ablation(),
        "runs": runs,
        "declining": lambda _: declining(),
        "own database": lambda _: own_database(),
        "million rows": lambda _: million_rows(),
        "geo sql files": lambda _: geo_sql_files(),
    }
    makers: dict[str, Callable[[], str]] = {
        name: functools.partial(table, cells) for name, table in tables.items()
    }
    makers |= speed_tables.TABLES | fold_tables.TABLES
    return re.sub(
        r"(<!-- (.+) -->\n)(?:.+\n)*",
        lambda match: match[1] + makers[match[2]](),
        path.read_text(encoding="utf-8"),
    )


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(page(path), encoding="utf-8")
