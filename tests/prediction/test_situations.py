"""`now`, `values` and schemas, from Python, the command line and the server."""

import asyncio
import dataclasses
import datetime
import json
import pathlib
import tarfile

import httpx
import pytest

from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.example import Example
from data_pipeline.schemas import roles, tool_lists
from semtag_jax import InputError, Parser
from semtag_jax.evaluation import scoring
from semtag_jax.families.predictor import Candidate
from semtag_jax.serving import limits
from semtag_jax.serving.app import make_app

ATTIC, REMIND = "turn the Attic lamp off", "remind me to feed Kato at 7 pm"
SCHEMAS = {
    "lamp": {"properties": {"room": {"type": "string", "maxLength": 5}, "on": {}}},
    "remind": {"properties": {"task": {}, "time": {}, "day": {}}, "required": ["task", "day"]},
}
TOOLS = tool_lists.parse([{"name": n, "parameters": s} for n, s in SCHEMAS.items()], "")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A small trained run that writes calls, which is given tools and made to decline."""
    folder = tmp_path_factory.mktemp("calls")
    with tarfile.open(pathlib.Path(__file__).parents[1] / "fixtures/format-2/spans.tar.xz") as tar:
        tar.extractall(folder, filter="data")
    saved = json.loads((path := folder / "run/preprocessor.json").read_bytes())
    path.write_text(json.dumps(saved | {"tools": TOOLS.to_json(), "roles": roles.learn([], TOOLS)}))
    saved = json.loads((path := folder / "run/config.json").read_bytes())
    saved["config"]["decode"]["min_confidence"] = 0.01
    path.write_text(json.dumps(saved))
    return folder / "run"


@pytest.fixture(scope="module")
def parser(run):
    return Parser.load(run)


@pytest.fixture(autouse=True)
def searched(parser, monkeypatch):
    """Replaces the family's search, and lists the situation of each instance that it is given."""
    situations = []

    def candidate(name, log_prob, **arguments):
        meaning = json.dumps({"name": name, "arguments": arguments})
        return Candidate(parser.preprocessor.formalism.tokenize(meaning), log_prob)

    def beam(instance):
        situations.append(instance.situation)
        if instance.words[0] == "remind":
            return [candidate("remind", 0, task="feed Kato", time="19:00")]
        rooms = instance.copies[2].strip(), "Attic lamp", "the"
        return [candidate("lamp", -9 * n, room=room, on=False) for n, room in enumerate(rooms)]

    def search(runs, settings):
        return list(map(beam, runs[0][1]))

    monkeypatch.setattr(type(parser.predictors[0]), "search", staticmethod(search))
    return situations


def test_the_family_gets_each_questions_time_and_names(parser, searched):
    times = ["2031-05-04T09:30", datetime.date(2031, 5, 5), None]
    parser.parse([ATTIC] * 3, now=times, values={"room": ["Attic"]})
    first, second, clock = (situation.now for situation in searched)
    assert (first, second) == (datetime.datetime(2031, 5, 4, 9, 30), datetime.datetime(2031, 5, 5))
    assert abs(clock - datetime.datetime.now(datetime.UTC)) < datetime.timedelta(minutes=5)
    assert searched[0].names.has("lamp", "room", "Attic")


def test_scoring_and_training_have_each_examples_time(parser, searched):
    example = Example(ATTIC, '{"name": "lamp", "arguments": {}}', now=datetime.datetime(2031, 5, 4))
    scoring.evaluate(parser, [example])
    instance = parser.preprocessor.instance(example)
    assert searched[0].now == instance.situation.now == example.now
    assert "situation" not in instance.to_json()


def test_a_call_that_breaks_its_schema_is_declined_and_is_no_alternative(parser):
    good, bad = parser.parse([ATTIC, "turn the Basement lamp off"], n_best=5)
    rooms = [parse.data["arguments"]["room"] for parse in (good, *good.alternatives)]
    assert rooms == ["Attic", "the"]
    assert (bad.meaning, "lamp.room breaks its schema" in bad.error) == ("", True)


def test_a_declined_parse_lists_what_is_missing(parser):
    (parse,) = parser.parse([REMIND])
    assert (parse.meaning, parse.missing) == ("", ("day",))


def test_without_a_schema_the_family_says_what_is_missing(parser, monkeypatch):
    tokens = parser.preprocessor.formalism.tokenize('{"name": "lamp", "arguments": {}}')
    beams = [[Candidate(tokens, 0.0, missing=("room",))]]
    monkeypatch.setattr(Parser, "_search", lambda *_: beams)
    preprocessor = dataclasses.replace(parser.preprocessor, tools=None)
    (parse,) = dataclasses.replace(parser, preprocessor=preprocessor).parse([ATTIC])
    assert (parse.missing, parse.error) == (("room",), "the request does not give room")


def test_a_name_that_is_not_listed_is_declined(parser):
    values = [{"lamp.room": ["Attic"]}, {"room": ["Cellar"]}, {"task": []}]
    listed, unlisted, uncovered = parser.parse([ATTIC] * 3, values=values)
    assert listed.valid and uncovered.valid and not unlisted.meaning


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"now": "noon"}, "now is 'noon', which is no time"),
        ({"now": ["2031-05-04"] * 2}, "now is a list of 2"),
        ({"values": {"lamp.rooms": []}}, "The nearest is 'lamp.room'"),
        ({"values": {"remind.room": []}}, "names no argument"),
        ({"values": "values.json"}, "must be an object"),
    ],
)
def test_a_mistake_in_now_or_values_is_named(parser, options, message):
    with pytest.raises(InputError, match=message):
        parser.parse([ATTIC], **options)


def test_values_are_refused_if_the_meanings_are_not_calls(version_1_run):
    with pytest.raises(InputError, match="meanings are not calls"):
        Parser.load(version_1_run).parse([], values={"city": ["Oslo"]})


def test_the_commands_take_a_time_and_a_file_of_values(run, semtag, searched, tmp_path):
    (tmp_path / "values.json").write_text('{"room": ["Cellar"]}', encoding="utf-16")
    flags = f"--workdir={run}", "--values=values.json"
    _, out, log = semtag("predict", *flags, "--now=2031-05-04", "--json", ATTIC, REMIND)
    attic, remind = map(json.loads, out.splitlines())
    assert (attic["valid"], remind["missing"], "missing: day" in log) == (False, ["day"], True)
    assert searched[0].now == datetime.datetime(2031, 5, 4)
    assert semtag("evaluate", *flags)[0] == 0
    assert searched[-1].names.keys == ("room",)
    (tmp_path / "values.json").write_text('{"rom": []}')
    status, _, log = semtag("predict", *flags, ATTIC)
    assert (status, "values.json: values has the key 'rom'" in log) == (2, True)


def test_concurrent_requests_each_keep_their_time_and_values(parser, searched):
    app = make_app(parser, values=CurrentNames.of({"room": ["Cellar"]}))
    bodies = [
        {},
        {"values": {"room": ["Attic"]}, "now": "2031-05-04"},
        {"values": {"rom\ud800": []}},
        {"values": {"room": ["a"] * (limits.NAMES + 1)}},
        {"now": "noon"},
    ]

    async def post_all():
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
        texts = (json.dumps({"questions": [ATTIC], **body}) for body in bodies)
        headers = {"Content-Type": "application/json"}
        return await asyncio.gather(
            *(client.post("/parse", content=text, headers=headers) for text in texts)
        )

    default, given, *refused = asyncio.run(post_all())
    assert [reply.json()["parses"][0]["valid"] for reply in (default, given)] == [False, True]
    assert [reply.status_code for reply in refused] == [422] * 3
    dated = [s for s in searched if s.now == datetime.datetime(2031, 5, 4)]
    assert [s.names.has("lamp", "room", "Attic") for s in dated] == [True]
