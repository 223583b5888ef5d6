import json

import pytest

from data_pipeline import InputError
from data_pipeline.files import folders
from data_pipeline.files.pairs_file import read_file, write_splits

NLU = """\
version: "3.1"
nlu:
- intent: brew
  examples: |
    - brew [mint](tea) and [Chamo](tea), [two](cups:2) cups

    - carry it to the [den]{"entity": "room", "role": "to", "value": "study"}
- intent: no
  examples:
  - text: |
      not [now][{"entity": "time"}, {"entity": "mood"}]
    metadata: {tone: curt}
- synonym: chamomile
  examples: |
    - chamo
- lookup: tea
  examples: |
    - oolong
"""


def test_examples_become_intents_with_slots(pairs):
    assert [(words, *json.loads(meaning).values()) for words, meaning in pairs(NLU, "nlu.yml")] == [
        ("brew mint and Chamo, two cups", "brew", {"tea": ["mint", "chamomile"], "cups": "2"}),
        ("carry it to the den", "brew", {"room.to": "study"}),
        ("not now", "no", {"time": "now", "mood": "now"}),
    ]


def test_the_sides_of_a_split_are_found_and_read_back(write, tmp_path):
    file = read_file(write(NLU, "nlu.yml"))
    sides = {"train": file.examples[:1], "test": file.examples[1:]}
    write_splits(file, sides, tmp_path / "sides")
    write("epochs: 3", "sides/train_config.yml")
    found = folders.locate(tmp_path / "sides")
    assert {side: read_file(path).examples for side, path in found.items()} == sides


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"role":', "role:", "line 7: .* is not JSON"),
        ("(cups:2)", "(cups", "line 5: an entity is not closed"),
        ("- intent: no", "\t- intent: no", "line 8: not valid YAML"),
        ("- intent:", "- regex:", "has no pairs"),
    ],
)
def test_a_fault_is_named_by_its_line(pairs, old, new, message):
    with pytest.raises(InputError, match=message):
        pairs(NLU.replace(old, new), "nlu.yml")
