import types

import pytest

from data_pipeline.batches.encoding import Vocabularies
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.files.example import Example
from data_pipeline.formalisms import LambdaCalculus
from semtag_jax import Parse
from semtag_jax.config.settings import Settings
from semtag_jax.evaluation import printing, scoring

GOLD = "( count $0 ( and ( ferry $0 ) ( slow $0 ) ) )"


def evaluate(parses, categories="", **options):
    preprocessor = Preprocessor(LambdaCalculus())
    parser = types.SimpleNamespace(
        settings=Settings(),
        preprocessor=preprocessor,
        vocabularies=Vocabularies.of([preprocessor.instance(Example("a barge", "( barge $0 )"))]),
        parse=lambda *_: parses,
    )
    names = categories or [""] * len(parses)
    return scoring.evaluate(parser, [Example("q", GOLD, name) for name in names], **options)


@pytest.mark.parametrize(
    ("prediction", "exact", "normalized", "error_type"),
    [
        ("(count $0 (and (ferry $0) (slow $0)))", True, True, None),
        ("( count $x ( and ( slow $x ) ( ferry $x ) ) )", False, True, "wrong_structure"),
        ("( count $0 ( ferry $0 ) )", False, False, "missing_symbols"),
        ("( count $0 ( barge $0 ) )", False, False, "wrong_symbols"),
        ("( count $0 ( barge $0", False, False, "wrong_symbols"),
        ("", False, False, "missing_symbols"),
    ],
)
def test_a_prediction_is_judged(prediction, exact, normalized, error_type):
    (record,), _ = evaluate([Parse(prediction)])
    verdict = record["exact_match"], record["normalized_match"], record["error_type"]
    assert verdict == (exact, normalized, error_type)


def test_metrics_count_every_example_and_break_down_by_category():
    parses = [
        Parse(GOLD, tags=("count", "ferry", "slow", None)),
        Parse("", tags=("ferry", "barge")),
    ]
    _, metrics = evaluate(parses, ["easy", "hard"], skipped=2)
    assert (metrics["examples"], metrics["exact_match"], metrics["symbol_accuracy"]) == (
        4,
        0.25,
        0.25,
    )
    assert (metrics["symbol_precision"], metrics["symbol_recall"]) == (4 / 5, 4 / 6)
    lines = [line.split() for line in printing.scores({"test": metrics}).splitlines()]
    assert ["exact", "match:", "easy", "100.0"] in lines
    assert ["exact", "match:", "hard", "0.0"] in lines


def test_a_gold_query_that_fails_is_counted_apart():
    outcomes = iter([True, False, None])
    executor = types.SimpleNamespace(compare=lambda *_: next(outcomes))
    _, metrics = evaluate([Parse(GOLD)] * 3, executor=executor)
    assert (metrics["execution_accuracy"], metrics["gold_failures"]) == (0.5, 1)


def test_there_is_no_execution_figure_if_every_gold_query_fails():
    _, metrics = evaluate([Parse(GOLD)], executor=types.SimpleNamespace(compare=lambda *_: None))
    assert ("execution_accuracy" in metrics, metrics["gold_failures"]) == (False, 1)
