import pytest

from data_pipeline.errors import InputError
from data_pipeline.example import Example
from data_pipeline.files.rows import by_side
from data_pipeline.files.text2sql import EXCLUDED, read

QUERY = 'SELECT NAME FROM MOON WHERE HOST LIKE "%planet0%" AND SIZE > size0 ;'


def sentence(text="big moons of planet0?", side="train", **variables):
    return {"text": text, "question-split": side, "variables": variables}


def entry(*sentences, side="train"):
    return {
        "sql": [QUERY, "SELECT 'never used'"],
        "query-split": side,
        "variables": [{"name": "planet0", "example": "mars"}, {"name": "size0", "example": "9"}],
        "sentences": list(sentences) or [sentence()],
    }


def sizes(entries, split):
    rows = read(entries, split, "moons.json")
    splits, excluded = by_side(rows), sum(row.side == EXCLUDED for row in rows)
    return [len(splits[side]) for side in ("train", "dev", "test")], excluded


def test_spoken_variables_stay_markers_and_others_become_literals():
    splits = by_side(read([entry(sentence(planet0="saturn", size0="50"))], "query", "moons.json"))
    assert splits["train"] == [
        Example(
            "big moons of planet0?",
            QUERY.replace("size0", "50"),
            template=QUERY,
            entities=(("planet0", "saturn"),),
        )
    ]
    assert splits["train"][0].origin == "moons.json, entry 1, sentence 1"


def test_a_missing_or_empty_value_falls_back_on_the_example():
    splits = by_side(read([entry(sentence("big moons", size0=""))], "query", "moons.json"))
    assert splits["train"][0].meaning == QUERY.replace("planet0", "mars").replace("size0", "9")


def test_each_split_follows_its_own_labels_and_counts_the_excluded():
    entries = [entry(sentence(side="dev"), sentence(side="exclude"), side="test"), entry()]
    assert sizes(entries, "query") == ([1, 0, 2], 0)
    assert sizes(entries, "question") == ([1, 1, 0], 1)


def test_the_last_fold_is_test_and_the_one_before_it_dev():
    folds = ["0", 1, "9", "9", "10", "10", "10"]
    assert sizes([entry(side=fold) for fold in folds], "query") == ([2, 2, 3], 0)
    assert sizes([entry(side="0"), entry(side="1")], "query") == ([1, 0, 1], 0)


@pytest.mark.parametrize(
    "broken",
    [
        "text",
        {},
        entry() | {"sql": []},
        entry() | {"sql": QUERY},
        entry() | {"variables": ["planet0"]},
        entry() | {"sentences": [None]},
        entry(sentence(text=3)),
        entry(side="holdout"),
    ],
)
def test_a_malformed_entry_is_named(broken):
    with pytest.raises(InputError, match=r"moons\.json, entry 2"):
        read([entry(), broken], "query", "moons.json")


def test_there_is_no_length_split():
    with pytest.raises(InputError, match="no length split"):
        read([entry()], "length", "moons.json")
