import pytest

from data_pipeline import InputError
from semtag_jax.evaluation.thresholds import Threshold, shortfalls

METRICS = {"dev": {"exact_match": 0.29}, "test": {"exact_match": 0.9, "precision": 1.0}}


@pytest.mark.parametrize(
    ("text", "missed"),
    [
        ("29", []),
        ("29.5%", ["dev: exact match is 29, which is under 29.5"]),
        ("precision=100", ["dev has no precision of the answers, which must be at least 100"]),
    ],
)
def test_every_side_must_reach_the_line(text, missed):
    assert list(shortfalls([Threshold.read(text)], METRICS)) == missed


@pytest.mark.parametrize("text", ["0.9", "1", "101", "-5", "nan", "high", "", "recall=90"])
def test_a_line_that_is_no_percentage_of_a_measure_is_refused(text):
    with pytest.raises(InputError, match="--fail-under"):
        Threshold.read(text)


def test_a_run_without_scores_does_not_pass():
    with pytest.raises(InputError, match="no held-out pairs"):
        list(shortfalls([Threshold.read("90")], {}))


def test_the_exit_status_says_whether_the_line_held(semtag, demo_run):
    status, out, err = semtag("evaluate", f"--workdir={demo_run}", "--fail-under=100")
    assert (status, "exact match" in out, "which is under 100" in err) == (1, True, True)
    assert semtag("evaluate", f"--workdir={demo_run}", "--fail-under=0")[0] == 0
