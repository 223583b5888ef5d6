"""The README's assistant, trained once by its own command with the default settings."""

import json
import pathlib
import re
import runpy

import huggingface_hub
import jax
import pytest

from semtag_jax import Parser, config, experiment
from semtag_jax.config.settings import SMALL_ENCODER
from semtag_jax.runs.folder import MODEL_FILES
from tests.deployed import deployed

ROOT = pathlib.Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/assistant"
ROW, COMMAND, PROGRAM = re.search(
    r"(?s)## Your own data.*?```json\n(.*?)```.*?\n    (python run.py .*?)\n.*?```python\n(.*?)```",
    (ROOT / "README.md").read_text(encoding="utf-8"),
).groups()
VALUES = json.loads((EXAMPLE / "values.json").read_bytes())


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def booking(room, **more):
    return call("book_room", room=room, day="2031-05-05", time="15:00", **more)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if not all(huggingface_hub.try_to_load_from_cache(SMALL_ENCODER, f) for f in MODEL_FILES):
        pytest.skip(f"needs {SMALL_ENCODER}, which the README's first example downloads")
    folder = tmp_path_factory.mktemp("assistant")
    flags = dict(re.findall(r"--(?:config\.)?(\S+)=(\S+)", COMMAND))
    spec, workdir = flags.pop("config"), flags.pop("workdir")
    files = {key: str(ROOT / path) for key, path in flags.items()}
    # Unlike the other tests' models, this one takes longer to run than to compile.
    jax.config.update("jax_disable_most_optimizations", False)
    try:
        experiment.run(config.load(spec, files), folder / workdir)
    finally:
        jax.config.update("jax_disable_most_optimizations", True)
    return folder


@pytest.fixture(scope="module")
def parser(folder):
    return Parser.load(folder / "runs/assistant")


def parsed(parser, request):
    return parser.parse([request], now="2031-05-04T09:00", values=VALUES)[0]


def test_the_readme_shows_a_row_of_the_example():
    assert ROW in (EXAMPLE / "pairs.jsonl").read_text(encoding="utf-8")


def test_the_readme_program_makes_the_call_unless_it_is_declined(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    exec(PROGRAM, {})
    assert capsys.readouterr().out == PROGRAM.rpartition("# ")[2]
    exec(PROGRAM.replace('["book the', '["do not book the'), {})
    assert capsys.readouterr().out.startswith("No call: ")


def test_the_example_program_acts_asks_or_refuses(parser):
    reply = runpy.run_path(str(EXAMPLE / "assistant.py"))["reply"]
    assert reply(parser, "print 7 copies in colour") == "Printing 7 in colour."
    assert reply(parser, "book the Attic tomorrow") == "Please say that again with: time."
    assert reply(parser, "cancel my booking").startswith(("I cannot", "Please"))


def test_the_day_of_the_pairs_is_inferred(parser):
    assert parser.settings.data.now == "2031-04-09"


@pytest.mark.parametrize(
    ("request_", "data"),
    [
        ("reserve Emma in braille", call("reserve_title", title="Emma", edition="braille")),
        ("book the Attic tomorrow at 3", booking("Attic")),
        ("book the Attic tomorrow at 3 for an hour and a half", booking("Attic", minutes=90)),
        ("book the Harbour Gallery tomorrow at 3", booking("Harbour Gallery")),
        ("book the Gardn Studio tomorrow at 3", booking("Garden Studio")),
        ("follow crime and science", call("follow_genres", genres=["crime", "science"])),
        (
            "print 3 copies and then reserve Dracula",
            [call("print_copies", copies=3), call("reserve_title", title="Dracula")],
        ),
    ],
)
def test_what_no_pair_shows_is_parsed(parser, request_, data):
    parse = parsed(parser, request_)
    assert (parse.error, parse.data) == (None, data)


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        ("print 500 copies", "50"),
        ("book the Ballroom tomorrow at 3", "not among the values"),
        ("don't print 3 copies", "don't"),
        ("don't print anything", ""),
        ("did you print 3 copies", "did"),
        ("cancel my hold on Jane Eyre", "cancel"),
        ("what is the capital of Peru", ""),
        ("should I print 3 copies", "question"),
        ("print 3 copies tomorrow", "tomorrow"),
        ("print 3 copies if it rains", "condition"),
        ("print 3 kg", "unit"),
        ("book the Attic tomorrow at 25:00", "time"),
        ("follow \ud83d", ""),
    ],
)
def test_what_must_give_no_call_is_declined(parser, request_, reason):
    parse = parsed(parser, request_)
    assert parse.data is None
    assert reason in parse.error


def test_an_off_topic_request_misses_no_argument(parser):
    assert parsed(parser, "what is the capital of Peru").missing == ()


def test_a_missing_argument_is_named(parser):
    parse = parsed(parser, "book the Oak Room tomorrow")
    assert (parse.data, parse.missing) == (None, ("time",))


def test_the_export_is_small_and_answers_without_jax_even_after_a_fork(folder, tmp_path):
    packages, parse = deployed(folder / "runs/assistant", tmp_path, "print 3 copies")
    assert parse["data"] == call("print_copies", copies=3)
    assert packages.isdisjoint({"jax", "flax", "scipy", "onnx", "sqlglot"})
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) < 30e6
