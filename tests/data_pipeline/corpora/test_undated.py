import datetime
import json
import logging

import pytest

from data_pipeline import DataSettings
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.corpora.undated import infer_day
from data_pipeline.example import Example

SAID_ON_THE_9TH = {"tomorrow": "2031-04-10", "in 3 days": "2031-04-12", "last Friday": "2031-04-04"}


def pairs(dates):
    return [Example(f"sail {said}", f'sail(day="{date}")') for said, date in dates.items()]


def test_the_day_is_the_one_that_explains_the_most_pairs():
    strays = {"today": "2030-01-01", "yesterday": "9999-12-31", "in 2 days": "2031-13-45"}
    assert infer_day(pairs(strays | SAID_ON_THE_9TH)) == (datetime.date(2031, 4, 9), 3)


@pytest.mark.parametrize(
    "dates",
    [
        {"tomorrow": "2031-04-10"},
        {"tomorrow": "2031-04-10", "today": "2031-06-01"},
        {"on Friday": "2031-04-11", "on Monday": "2031-04-14", "on May 2": "2031-05-02"},
        {"on 2 May 2031": "2031-05-02", "on 2031-05-03": "2031-05-03"},
    ],
)
def test_one_pair_or_phrases_that_are_ambiguous_or_absolute_give_no_day(dates):
    assert infer_day(pairs(dates)) is None


@pytest.mark.parametrize(
    ("key", "row", "now"),
    [("", None, "2031-04-09"), ("none", None, None), ("", "2031-01-02", "2031-01-02")],
)
def test_the_day_serves_as_data_now_unless_a_time_is_given(tmp_path, caplog, key, row, now):
    rows = [{"utterance": p.utterance, "meaning": p.meaning} for p in pairs(SAID_ON_THE_9TH)]
    for side in ("train", "dev"):
        lines = (json.dumps(fields | ({"now": row} if row else {})) + "\n" for fields in rows)
        (tmp_path / f"{side}.jsonl").write_text("".join(lines))
    with caplog.at_level(logging.INFO, "data_pipeline"):
        data = Dataset.load(DataSettings(path=str(tmp_path), now=key))
    times = {pair.now for side in data.splits.values() for pair in side}
    assert times == {now and datetime.datetime.fromisoformat(now)}
    assert ("taken as said on 2031-04-09" in caplog.text) == (now == "2031-04-09")
    assert data.settings.loader == "resident"


def test_a_row_with_a_time_of_its_own_leaves_the_others_their_day(tmp_path):
    rows = [{"utterance": p.utterance, "meaning": p.meaning} for p in pairs(SAID_ON_THE_9TH)]
    rows.append(rows[0] | {"utterance": "a correction", "now": "2032-01-02"})
    for side in ("train", "dev"):
        (tmp_path / f"{side}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    train = Dataset.load(DataSettings(path=str(tmp_path))).splits["train"]
    assert {str(pair.now.date()) for pair in train} == {"2031-04-09", "2032-01-02"}
