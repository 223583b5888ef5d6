"""Scores and parses as plain text. `scores` and `samples` are safe to print."""

from collections.abc import Mapping, Sequence

from data_pipeline.escaping import for_terminal
from semtag_jax.evaluation.measures import MEASURES, Prediction
from semtag_jax.evaluation.scoring import Metrics
from semtag_jax.prediction.parse import tagged

_SHARES = {measure.key: measure.label for measure in MEASURES if measure.headline} | {
    "symbol_precision": "tagger symbol precision",
    "symbol_recall": "tagger symbol recall",
    "calibration_error": "calibration error",
}
# Shown only when there are any.
_COUNTS = {
    "truncated": "stopped at decode.max_length",
    "skipped": "bad rows, counted as wrong",
    "gold_failures": "gold queries that fail",
    "golds_ruled_out": "golds that the constraints rule out",
}


def scores(metrics: Mapping[str, Metrics]) -> str:
    """Returns a table with a column for each side, and percentages."""
    sides = list(metrics.values())
    if not sides:
        return "Every pair was used for training, so there are no scores."
    rows = [["", *metrics], ["examples", *(str(side["examples"]) for side in sides)]]
    for key, label in _SHARES.items():
        if any(key in side for side in sides):
            rows.append([label, *(_percent(side, key) for side in sides)])
    for key, label in _COUNTS.items():
        if any(side.get(key) for side in sides):
            rows.append([label, *(str(side[key]) for side in sides)])
    if any("values" in side for side in sides):
        new = [side.get("values", {}).get("new", {}) for side in sides]
        rows.append(["with a value that training lacks", *(str(n.get("examples", 0)) for n in new)])
        rows.append(["  their exact match", *(_percent(scores, "exact_match") for scores in new)])
    categories = [side.get("categories", {}) for side in sides]
    for name in sorted(set().union(*categories)):
        cells = (_percent(side.get(name, {}), "exact_match") for side in categories)
        rows.append([f"exact match: {name or 'no category'}", *cells])
    rows = [list(map(for_terminal, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for label, *cells in rows
    )


def refit(metrics: Mapping[str, Metrics]) -> str:
    """Says how the scores of a run with `data.refit` were got."""
    sides = " and ".join(metrics)
    return (
        f"These scores are of a parser that was trained without the {sides} pairs.\n"
        "The parser that this run leaves was then trained in the same way, on every pair that you\n"
        "gave for training. It has no scores of its own until you `evaluate` it on new pairs."
    )


def samples(judged: Sequence[Prediction], count: int = 3) -> str:
    """Returns a few evenly spaced examples, right or wrong."""
    lines = []
    for case in judged[:: max(len(judged) // count, 1)][:count]:
        lines += ["", tagged(case["words"], case["tags"])]
        verdict = "right up to names and order" if case["normalized_match"] else "wrong"
        lines.append(f"  {'right' if case['exact_match'] else verdict}: {case['prediction']}")
        lines += [] if case["exact_match"] else [f"  gold:  {case['gold']}"]
    return "\n".join(map(for_terminal, lines))


def _percent(metrics: Metrics, key: str) -> str:
    return f"{100 * metrics[key]:.1f}" if key in metrics else "–"
