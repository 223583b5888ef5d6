"""The README's example of tool calls, run on made-up pairs."""

import json
import pathlib
import random
import re

import hypothesis
import pytest
from hypothesis import strategies as st

from data_pipeline.formalisms.frames import Frame, Value
from semtag_jax import InputError, Parser, config, experiment

README = (pathlib.Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
ROWS, COMMAND, PROGRAM = re.search(
    r"(?s)## Your own data.*?```json\n(.*?)```.*?\n    (python run.py .*?)\n.*?```python\n(.*?)```",
    README,
).groups()
SMALL = {"steps": 300, "eval_every": 300, "size": 32, "buckets": 1, "learning_rate": 0.02}


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def pairs(rng):
    def word():
        return "".join(rng.choice("bdklmnrst") + rng.choice("aeiou") for _ in range(2))

    for _ in range(70):
        hour, name = rng.randint(1, 11), word().title()
        half, later = rng.choice([("am", 0), ("pm", 12)])
        task = " ".join(
            rng.choice([word(), word().title(), "the"]) for _ in range(rng.randint(1, 4))
        )
        remind = call("remind", task=task, time=f"{hour + later:02}:00")
        yield f"remind me to {task} at {hour} {half}", remind
        said, state = rng.choice([("on", True), ("off", False)])
        yield f"turn the {name} lamp {said}", call("lamp", room=name, on=state)
        yield f"ring {name}", call("ring", who=name)
        yield f"ring the boss of {name}", call("ring", who=call("boss", of=name))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    rows = (json.dumps({"utterance": u, "meaning": m}) + "\n" for u, m in pairs(random.Random(0)))
    (folder / "calls.jsonl").write_text(ROWS + "".join(rows))
    flags = dict(re.findall(r"--(?:config\.)?(\S+)=(\S+)", COMMAND))
    spec, workdir = flags.pop("config"), flags.pop("workdir")
    flags |= {f"parser.{key}": str(value) for key, value in SMALL.items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        experiment.run(config.load(spec, flags | {"data.loader": "resident"}), workdir)
    return folder


@pytest.fixture(scope="module")
def parser(folder):
    return Parser.load(folder / "runs/calls")


def test_the_readme_example_makes_the_call(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    exec(PROGRAM, {})
    assert capsys.readouterr().out == PROGRAM.rpartition("# ")[2]


def test_spans_come_back_as_typed_beside_closed_and_nested_values(parser):
    questions = ["turn the Þórsmörk lamp off", "ring the boss of Quincy", " "]
    lamp, ring, empty = parser.parse(questions)
    assert lamp.meaning == json.dumps(call("lamp", room="Þórsmörk", on=False), ensure_ascii=False)
    assert [(s.role, s.text, s.start, s.end) for s in lamp.spans] == [("room", "Þórsmörk", 9, 17)]
    assert ring.data == call("ring", who=call("boss", of="Quincy"))
    assert empty.error


def test_a_call_without_an_argument_that_it_always_has_gets_a_warning(parser):
    gaps = parser.backend.family.rows.catalogue.gaps(Frame("remind", (("task", Value("nap")),)))
    assert list(gaps) == ["remind has no time, which training always gives it"]
    assert parser.parse(["remind me to nap at 3 pm"])[0].warnings == ()


@hypothesis.settings(max_examples=40)
@hypothesis.given(st.text(st.sampled_from('"\\{}[],:\n\0 a7é'), max_size=8))
def test_any_words_give_a_well_formed_call_with_known_arguments(parser, words):
    known = {"remind": {"task", "time"}, "lamp": {"room", "on"}, "ring": {"who"}}
    question = f"remind me to {words} at 9 pm"
    (best,) = parser.parse([question], n_best=3)
    for parse in (best, *best.alternatives):
        assert json.loads(parse.meaning) == parse.data
        assert parse.data["arguments"].keys() <= known[parse.data["name"]]
        assert all(question[span.start : span.end] == span.text for span in parse.spans)


def test_other_meanings_are_refused_in_one_message(tmp_path):
    settings = config.load("demo:smoke", {"parser.family": "spans", "data.loader": "resident"})
    with pytest.raises(InputError, match="reads JSON, calls and labelled brackets"):
        experiment.run(settings, tmp_path)
