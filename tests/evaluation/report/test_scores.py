import pytest

from semtag_jax.evaluation import scoring
from semtag_jax.evaluation.predictions import Side, held_out
from semtag_jax.evaluation.report import scores
from semtag_jax.runs.folder import RunFolder


def breakdown(records, skipped=0):
    return scores.breakdown(Side("test", records, scoring.summarize(records, skipped)), str.split)


def shares(rows):
    return {row.label: (row.pairs, row.estimate.mean) for row in rows}


def test_scores_are_those_of_metrics_json(demo_run):
    keys = ["exact_match", "normalized_match", "answered", "precision", "handled"]
    keys += ["valid", "symbol_accuracy"]
    for side in held_out(RunFolder(demo_run)):
        tables = scores.breakdown(side, str.split)
        means = [row.estimate.mean for row in tables["measures"] + tables["error_types"]]
        assert means == [
            side.metrics[key] for key in (*keys, *scoring.ERROR_TYPES) if key in side.metrics
        ]


def test_each_threshold_has_its_precision(record):
    records = [record(prediction="x", confidence=0.4), *[record(confidence=0.9)] * 3]
    rows = shares(breakdown(records)["by_confidence"])
    assert (rows["0.9, answering 75%"], rows["0.3, answering 100%"]) == ((3, 1.0), (4, 0.75))
    assert not any(label.startswith("0.95") for label in rows)


def test_the_interval_of_a_weighted_measure_stays_within_100(record):
    counts = [(1, 1)] * 6 + [(30, 30)] * 2 + [(0, 1)]
    records = [
        record(gold=f"( {k} )", slots={"right": right, "predicted": total, "gold": total})
        for k, (right, total) in enumerate(counts)
    ]
    (f1,) = (row.estimate for row in breakdown(records)["measures"] if row.label == "Slot F1")
    assert f1.low < f1.mean == pytest.approx(66 / 67)
    assert f1.high == pytest.approx(1)


def test_skipped_rows_count_as_wrong(record):
    assert shares(breakdown([record()] * 3, skipped=1)["measures"])["Exact match"] == (4, 0.75)


def test_execution_leaves_out_gold_queries_that_fail(record):
    records = [record(execution=outcome) for outcome in (True, False, None)]
    assert shares(breakdown(records)["measures"])["Execution accuracy"] == (2, 0.5)
    assert "Execution accuracy" not in shares(breakdown(records[2:])["measures"])


def test_categories_are_scored_only_when_there_are_any(record):
    records = [record(), record(category="hard"), record(category="hard", prediction="( raft )")]
    assert shares(breakdown(records)["by_category"]) == {"hard": (2, 0.5), "no category": (1, 1)}
    assert not breakdown(records[:1])["by_category"]


def test_templates_with_most_errors_come_first(record):
    records = [record()] * 5 + [record(gold="( ship )", prediction="( raft )")]
    assert [row.label for row in breakdown(records)["by_template"]] == ["( ship )", "( boat red )"]


def test_a_long_outlier_does_not_widen_every_bin(record):
    records = [record("boat " * length) for length in [1, 2, 3] * 40 + [200]]
    rows = breakdown(records)["by_words"]
    assert [(row.label, row.pairs) for row in rows] == [("1", 40), ("2", 40), ("3–200", 41)]
