"""The figures of docs/performance.md, from results/speed/. `results_tables.py` puts them in."""

import json
import pathlib
from collections.abc import Callable, Mapping
from typing import Any

from semtag_jax.runs.sweep import markdown

FOLDER = pathlib.Path(__file__).parents[1] / "results/speed"
_MODELS = {
    "paper_parser": "`paper` LSTM",
    "parser": "Default LSTM",
    "tagger": "Tagger",
    "transformer": "Transformer",
}


def read(name: str) -> dict[str, Any]:
    return json.loads((FOLDER / f"{name}.json").read_bytes())


def headline() -> str:
    top, run = read("predict_top")["ours"], read("whole_run")["ours"]
    return (
        f"On one CPU core, a TOP request takes {top['one_question_ms']:.1f} ms. On two, the ATIS λ "
        f"run takes {run['seconds']:.0f} s. [Performance](docs/performance.md) has the rest.\n"
    )


def prediction() -> str:
    top, encoder, atis = map(read, ("predict_top", "predict_encoder", "predict_atis"))

    def row(name: str, figures: Mapping[str, float]) -> list[str]:
        start = figures.get("start_to_exit_s")
        single, rate = figures["one_question_ms"], figures["questions_per_s"]
        return [name, f"{single:.1f} ms", f"{rate:,.0f}", f"{start:.2f} s" if start else "–"]

    return markdown(
        [
            ["Parser", "One question", "Batched, per second", "`predict`, start to exit"],
            row("`top`", top["ours"]),
            row("The CRF recipe on TOP", top["crf"]),
            row("`custom` on TOP, with its encoder", encoder["ours"]),
            row("That encoder alone, a question at a time", encoder["encoder"]),
            row("`atis_lambda`, in JAX", atis["ours"]),
        ]
    )


def serving() -> str:
    load, start = read("load"), read("start")["ours"]
    return (
        f"With {load['clients']} clients for {load['seconds']:.0f} s, the `top` server answers "
        f"{load['questions_per_s']:.0f} requests a second with {load['errors']} errors, in "
        f"{max(load['memory_mb']):.0f} MB, with p50 at {load['p50_ms']:.0f} ms and p99 at "
        f"{load['p99_ms']:.0f} ms. With an empty cache, the server of `demo`, which is in JAX, "
        f"opens its port after {start['open_port_s']:.1f} s, and has answered a question after "
        f"{start['first_answer_s']:.1f} s.\n"
    )


def deploying() -> str:
    record = read("deploy")
    titles = ["Environment", "With `serve`", "Export", "Peak memory"]
    names = "environment_mb", "environment_to_serve_mb", "export_mb", "peak_mb"
    return markdown([titles, [f"{record[name]:.1f} MB" for name in names]])


def updates() -> str:
    cases = read("train_step")["cases"]
    rows = [["Model", "Update", "PyTorch", "Speed-up", "Share in matrix products"]]
    for name, title in _MODELS.items():
        case = cases[name]
        times = [f"{1000 * case[key]:.1f} ms" for key in ("step_s", "torch_step_s")]
        products = case["profile"]["products"]
        rows.append([title, *times, f"{case['speedup']:.2f}×", f"{products:.0%}"])
    return markdown(rows)


def whole_run() -> str:
    first, whole = read("start")["ours"]["first_update_s"], read("whole_run")["ours"]["seconds"]
    reading = read("reading")["seconds"]
    return (
        f"With an empty cache, `atis_lambda` makes its first update after {first:.0f} s, and ends "
        f"after {whole:.0f} s. To read, check and split synthetic pairs takes "
        + " and ".join(f"{seconds:.0f} s for {int(n):,}" for n, seconds in reading.items())
        + ".\n"
    )


def em() -> str:
    record = read("em_ops")
    rows = [["Batch", "Soft", "PyTorch", "Hard", "PyTorch"]]
    for size in (20, 1000):
        cases = (record[f"{kind}, batch {size}"] for kind in ("soft", "hard"))
        rows.append([f"{size:,}", *(f"{c[k]:.2f} ms" for c in cases for k in ("ms", "torch_ms"))])
    return markdown(rows)


TABLES: dict[str, Callable[[], str]] = {
    "speed": headline,
    "prediction": prediction,
    "serving": serving,
    "deploying": deploying,
    "updates": updates,
    "whole run": whole_run,
    "em": em,
}
