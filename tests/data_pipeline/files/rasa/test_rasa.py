import json
import time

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
        ("- intent: no", "- intents: no", "line 8: Rasa has no key 'intents'"),
        ("  examples:\n", "  example:\n", "line 8: Rasa has no key 'example'"),
        ("- intent: no", "- intent:", "line 8: the intent has no name"),
        ("- intent: no", "- intent: idle\n- intent: no", "line 8: .* 'idle' has no examples"),
        ("- intent: no", "  intent: no", "line 8: the key 'intent' appears twice"),
        ("- intent: no", "nlu:\n- intent: no", "line 8: the key 'nlu' appears twice"),
        ("- intent: no", "- synonym: x\n  intent: no", "line 8: .* exactly one of"),
        ("|\n    - chamo", ">\n    - chamo\n    - camo", "line 13: YAML joins these examples"),
        ("nlu:", "nul:", "has no 'nlu:'"),
    ],
)
def test_a_fault_is_named_by_its_line(pairs, old, new, message):
    with pytest.raises(InputError, match=message):
        pairs(NLU.replace(old, new), "nlu.yml")


def nlu(*blocks):
    """Each block is its first line, followed by its examples."""
    lines = ["nlu:"]
    for head, *examples in blocks:
        lines += [f"- {head}", "  examples: |", *(f"    - {example}" for example in examples)]
    return "\n".join(lines) + "\n"


def cities(file):
    return [json.loads(example.meaning)["slots"].get("city") for example in file.examples]


def test_merge_keys_and_further_documents_are_read(pairs):
    merged = "hi: &hi {intent: x, examples: [hello]}\nnlu:\n- intent: greet\n  <<: *hi\n"
    assert pairs(f"{merged}---\n{nlu(['intent: part', 'bye'])}", "nlu.yml") == [
        ("hello", '{"intent": "greet", "slots": {}}'),
        ("bye", '{"intent": "part", "slots": {}}'),
    ]


def test_inline_and_unused_synonyms_apply_to_every_pair_and_are_exposed(write):
    examples = ["to [nyc](city)", 'to [NYC]{"entity": "city", "value": "New York"}', "[Rio](city)"]
    file = read_file(write(nlu(["intent: go", *examples], ["synonym: Oslo", "Kristiania"])))
    assert cities(file) == ["New York", "New York", "Rio"]
    assert file.synonyms == {"nyc": "New York", "kristiania": "Oslo"}


def test_a_phrase_with_two_values_is_no_synonym(write, caplog):
    examples = ["[home](city:Oslo)", "go [home](city:Rio)", "to [home](city)"]
    file = read_file(write(nlu(["intent: go", *examples])))
    assert (cities(file), file.synonyms) == (["Oslo", "Rio", "home"], {})
    assert "'home' stands for both 'Oslo' and 'Rio'" in caplog.text


@pytest.fixture
def project(write, tmp_path):
    (tmp_path / "data/more").mkdir(parents=True)
    (tmp_path / "tests").mkdir()
    write("intents: [go]", "domain.yml")
    write(nlu(["intent: go", "held out"]), "tests/nlu.yml")
    write("stories:\n- story: a\n  steps:\n  - intent: go", "data/stories.yml")
    write(nlu(["intent: go", "rail to [NYC](city)"]), "data/book_train.yml")
    write(nlu(["intent: hi", "hello"], ["synonym: New York", "NYC"]), "data/more/nlu.yaml")
    return tmp_path


@pytest.mark.parametrize("folder", ["", "data"])
def test_the_files_of_a_folder_are_merged(project, folder):
    (path,) = folders.locate(project / folder).values()
    assert cities(read_file(path)) == ["New York", None]


def test_a_test_file_is_never_merged_into_train(project):
    with pytest.raises(InputError, match="would be trained on"):
        folders.locate(project / "data", test=[project / "data/more/nlu.yaml"])


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(ALIASES + nlu(["intent: *a12", "hi"]), "aliases add over", id="aliases"),
        pytest.param("nlu: &a [*a]", "nested too deeply", id="cycle"),
        pytest.param(nlu(["intent: a", "[a]{" * 20_000]), "not closed", id="braces"),
        pytest.param(nlu(["intent: a", "[a][{" * 20_000]), "not closed", id="lists"),
        pytest.param(nlu(["intent: a", "[a](" * 20_000]), "not closed", id="parentheses"),
    ],
)
def test_a_file_that_would_take_for_ever_is_refused_quickly(pairs, text, message):
    start = time.process_time()
    with pytest.raises(InputError, match=message):
        pairs(text, "nlu.yml")
    assert time.process_time() - start < 2
