import pytest

from data_pipeline.errors import InputError
from semtag_jax.evaluation import report
from semtag_jax.evaluation.report import comparison


@pytest.fixture
def boats(record):
    def make(wrong=0):
        return [
            record(f"boat {k}", f"( boat{k} )", "( raft )" if k < wrong else None)
            for k in range(40)
        ]

    return make


def test_pairs_are_matched_in_any_order(run_with, boats):
    sides = comparison.paired_sides(run_with(test=boats(2)), run_with(test=boats(22)[::-1]))
    exact = comparison.contrasts(*sides[0])[0]
    assert (exact.first, exact.second, exact.difference.mean) == (0.95, 0.45, 0.5)
    assert exact.p_value < 0.001
    assert not comparison.disagreements(sides)
    assert len(comparison.disagreements([(second, first) for first, second in sides])) == 20


def test_dev_is_left_out_unless_both_runs_have_it(run_with, boats):
    sides = comparison.paired_sides(run_with(dev=boats(), test=boats()), run_with(test=boats()))
    assert [side.name for side, _ in sides] == ["test"]


def test_different_test_pairs_are_refused(run_with, boats, record):
    first = run_with(test=boats())
    for other in (
        run_with(test=[*boats()[1:], record()]),
        run_with(test=boats(), skipped=1),
        run_with(test=boats(), test_more=boats()),
    ):
        with pytest.raises(InputError, match=r"have different test\w* pairs"):
            report.write(first.path, against=other.path)
    assert not first.has("comparison.html")


def test_a_run_without_scores_is_refused(run_with, boats):
    with pytest.raises(InputError, match="trained on every pair"):
        report.write(run_with(test=boats()).path, against=run_with().path)


def test_the_page_names_the_better_run_and_leaves_the_report_alone(run_with, boats):
    first, second = run_with(test=boats(20)), run_with(test=boats())
    path = report.write(first.path, against=second.path)
    assert path == first.path / "comparison.html"
    assert "B has the higher exact match" in path.read_text("utf-8")
    assert not first.has("report.html")
    assert "no significant" in report.write(first.path, against=first.path).read_text("utf-8")
