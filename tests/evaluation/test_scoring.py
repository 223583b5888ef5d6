import types

import pytest

from data_pipeline.batches.encoding import Vocabularies
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.corpora.audit import Seen
from data_pipeline.example import Example
from data_pipeline.formalisms import Calls, LambdaCalculus
from semtag_jax import Parse
from semtag_jax.config.settings import Settings
from semtag_jax.evaluation import printing, scoring

GOLD = "( count $0 ( and ( ferry $0 ) ( slow $0 ) ) )"


def evaluate(parses, categories="", golds=None, formalism=None, **options):
    preprocessor = Preprocessor(formalism or LambdaCalculus())
    known = golds[0] if golds else "( barge $0 )"
    parser = types.SimpleNamespace(
        settings=Settings(),
        preprocessor=preprocessor,
        vocabularies=Vocabularies.of([preprocessor.instance(Example("a barge", known))]),
        guesses=lambda *_, **situation: parses,
    )
    names = categories or [""] * len(parses)
    pairs = zip(golds or [GOLD] * len(parses), names, strict=True)
    return scoring.evaluate(parser, [Example("q", *pair) for pair in pairs], **options)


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


CALLS = {  # Each gold and its prediction, with the slots that are right, predicted and gold.
    'brew(tea="mint", cups=2)': 'brew(cups=2, tea="sage")',  # 1, 2, 2
    'brew(tea="mint")': 'pour(tea="mint")',  # 1, 1, 1
    'go(to=find(near="Rye"), by=bus())': 'go(to=pick(near="Rye"), by=bus())',  # 1, 2, 2
    "stop(); go(cups=2)": "stop(); go(cups=2)",  # 1, 1, 1
    "stop(now=True)": "stop(",  # 0, 0, 1
    "stop()": "stop()",
}


def evaluate_calls(**options):
    parses = list(map(Parse, CALLS.values()))
    return evaluate(parses, golds=list(CALLS), formalism=Calls(), **options)[1]


def test_frames_have_an_intent_accuracy_and_a_pooled_slot_f1():
    metrics = evaluate_calls()
    assert (metrics["intent_accuracy"], metrics["slot_f1"]) == pytest.approx((4 / 6, 8 / 13))
    assert evaluate_calls(skipped=6)["slot_f1"] == pytest.approx(4 / 13)
    assert not {"intent_accuracy", "slot_f1"} & evaluate([Parse(GOLD)])[1].keys()


def test_scores_are_broken_down_by_length_and_by_new_values():
    metrics = evaluate_calls(seen=Seen.of([Example("q", 'f("Rye", 2)')], Calls()))
    values, lengths = (
        {name: (part["examples"], part["exact_match"]) for name, part in metrics[key].items()}
        for key in ("values", "lengths")
    )
    assert values == {"new": (2, 0), "seen": (4, 0.5)}
    assert lengths == {"3": (1, 1), "6": (2, 0), "10": (2, 0.5), "17": (1, 0)}
    assert "with a value that training lacks 2" in " ".join(printing.scores({"": metrics}).split())


def test_calibration_error_is_the_mean_gap_within_bins():
    parses = [Parse(meaning, confidence=c) for meaning in (GOLD, "") for c in (0.5, 1.0)]
    assert evaluate(parses)[1]["calibration_error"] == pytest.approx(0.5 * 0 + 0.5 * 0.5)


def test_a_declined_guess_is_scored_and_is_no_answer():
    guesses = [Parse(m, objection=o) for m in (GOLD, "( barge $0 )") for o in (None, "unsure")]
    lines, metrics = evaluate([*guesses, Parse(GOLD)])
    assert (lines[1]["prediction"], lines[1]["objection"]) == (GOLD, "unsure")
    keys = "exact_match", "valid", "answered", "precision"
    assert [metrics[key] for key in keys] == pytest.approx([3 / 5, 1, 3 / 5, 2 / 3])
    assert "precision" not in evaluate([Parse(GOLD, objection="unsure")])[1]


@pytest.mark.parametrize(
    ("gold", "objection", "handled"),
    [("ring()", None, 1), ("ring()", "unsure", 0), ("[]", None, 0), ("[]", "negated", 1)],
)
def test_declining_handles_a_request_only_if_it_is_no_call(gold, objection, handled):
    guess = Parse("ring()", objection=objection)
    assert evaluate([guess], golds=[gold], formalism=Calls())[1]["handled"] == handled
