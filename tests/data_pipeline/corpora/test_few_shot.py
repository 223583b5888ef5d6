import pytest

from data_pipeline import DataSettings
from data_pipeline.corpora import clinc, few_shot, slurp
from data_pipeline.corpora.dataset import Dataset


@pytest.mark.parametrize(
    ("name", "train", "test", "tools"),
    [("sgd", 160, 593, 27), ("slurp", 536, 2889, 59), ("clinc", 1500, 4500, 150)],
)
def test_a_corpus_has_its_sizes_and_no_dev_side(corpora, name, train, test, tools):
    data = Dataset.load(DataSettings(corpus=name, loader="resident"))
    assert {side: len(pairs) for side, pairs in data.splits.items()} == {
        "train": train,
        "test": test,
    }
    assert (len(data.tools), data.set_aside) == (tools, ())


def test_the_rows_for_tuning_are_on_neither_side(corpora):
    for corpus, rows in [
        (slurp.SLURP, slurp.tuning_rows()),
        (clinc.CLINC, clinc.tuning_rows() + clinc.off_topic_tuning_rows()),
    ]:
        used = {pair.origin for side in corpus.load("question", 0).values() for pair in side}
        assert rows and used.isdisjoint(row.origin for row in rows)


def test_training_takes_the_first_ten_of_each_tool_and_learns_its_arguments():
    brews = [few_shot.example("", f"brew {n}", "brew", {f"tea{n // 5}": "x"}) for n in range(12)]
    stop = few_shot.example("", "stop", "stop", {})
    first, rest = few_shot.first_of_each_tool([*brews, stop])
    assert (first, rest) == ([*brews[:10], stop], brews[10:])
    assert [a.role for a in few_shot.tools_called(first)["brew"].arguments] == ["tea0", "tea1"]
