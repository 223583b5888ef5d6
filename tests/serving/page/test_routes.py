import asyncio
import dataclasses
import json

import httpx
import pytest

from semtag_jax import Parse, Parser, serving
from semtag_jax.serving.app import make_app
from semtag_jax.serving.page.about import ParserOrigin


def fetch(app, path, body=None, key=None):
    """With a key, it first opens the page as the server's log says to."""
    web = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
    if key is not None:
        asyncio.run(web.get("/", params={"key": key}))
    return asyncio.run(web.post(path, json=body) if body else web.get(path))


def about(parser, *origin, key=None):
    app = make_app(parser, origin=ParserOrigin(*origin), local=True)
    return fetch(app, "/page/about", key=key).json()


@pytest.fixture(scope="module")
def workdir(released):
    return released("format-2/spans")


@pytest.fixture(scope="module")
def calls(workdir):
    return Parser.load(workdir)


def test_a_users_questions_are_offered_only_to_a_visitor_with_the_key(calls, workdir, released):
    lines = (workdir.parent / "pairs.jsonl").read_text().splitlines()
    tools = {row["utterance"]: row["meaning"]["name"] for row in map(json.loads, lines)}
    examples = about(calls, workdir, None, "secret", key="secret")["examples"]
    assert {tools[example["question"]] for example in examples} == set(tools.values())
    for secret, key in [("secret", None), ("secret", "sécret"), ("", "")]:
        assert about(calls, workdir, None, secret, key=key)["examples"] == []
    assert about(calls, released("format-2/export"), None, "a", key="a")["examples"] == []


def test_any_visitor_is_offered_a_public_corpus_or_questions_made_from_the_tables(
    version_1_run, sql_run
):
    assert about(Parser.load(version_1_run), version_1_run)["examples"]
    ships = Parser.load(sql_run, database=sql_run.with_name("ships.sqlite"))
    assert {"question": "how many ships are there", "table": None} in about(ships)["examples"]


@pytest.mark.parametrize(("text", "offered"), [("ring Bo\n\n", ["ring Bo"]), ("", [])])
def test_a_file_of_examples_takes_their_place(
    semtag, workdir, monkeypatch, tmp_path, text, offered
):
    shown = []
    monkeypatch.setattr(serving, "serve", lambda p, *rest: shown.append(about(p, *rest[-1])))
    (tmp_path / "examples.txt").write_text(text)
    assert semtag("serve", f"--workdir={workdir}", "--examples=examples.txt")[0] == 0
    assert [example["question"] for example in shown[0]["examples"]] == offered


def test_without_schemas_the_tools_are_those_of_the_pairs(calls):
    preprocessor = dataclasses.replace(calls.preprocessor, roles={"ring": ["who"]})
    (tool,) = about(dataclasses.replace(calls, preprocessor=preprocessor))["tools"]
    assert (tool["name"], [member["name"] for member in tool["members"]]) == ("ring", ["who"])


def test_folders_of_one_name_are_told_apart_and_their_paths_are_not_shown(calls):
    first, again, second = (about(calls, path) for path in ("ana/run", "./ana/run/", "bo/run"))
    assert first == again and first["name"] == second["name"] == "run"
    assert first["id"] != second["id"] and "ana" not in json.dumps(first)


def test_the_answer_is_the_one_that_applications_get_even_if_a_wider_beam_differs(
    calls, monkeypatch
):
    narrow = Parse("[1]", ("a",), (None,), guess="[1]")
    wide = dataclasses.replace(narrow, meaning="[2]", guess="[2]", alternatives=(narrow,))
    monkeypatch.setattr(
        Parser, "guesses", lambda *_, n_best, **__: [narrow if n_best < 2 else wide]
    )
    answer = fetch(make_app(calls), "/page/ask", {"question": "a"}).json()
    assert answer["parse"]["meaning"] == "[1]"
    assert [other["meaning"] for other in answer["alternatives"]] == ["[2]"]


def test_a_declined_query_is_not_run(released, monkeypatch):
    workdir, query = released("format-2/sql"), "SELECT name FROM ships"
    parser = Parser.load(workdir, database=workdir.parent / "ships.sqlite")
    declined = Parse(query, ("ships",), (None,), guess=query, objection="no")
    monkeypatch.setattr(Parser, "guesses", lambda *_, **__: [declined])
    assert fetch(make_app(parser), "/page/ask", {"question": "a"}).json()["parse"]["rows"] is None


def test_the_server_writes_nothing(calls, workdir, tmp_path, monkeypatch):
    def files():
        paths = [*workdir.parent.rglob("*"), *tmp_path.rglob("*")]
        return {path: path.stat().st_mtime_ns for path in paths}

    monkeypatch.chdir(tmp_path)
    before, app = files(), make_app(calls, origin=ParserOrigin(workdir), local=True)
    fetch(app, "/page/about")
    answer = fetch(app, "/page/ask", asked := {"question": "ring Bo"}).json()
    kept = asked | {"meaning": answer["parse"]["guess"], "asked_at": answer["asked_at"]}
    assert fetch(app, "/page/check", kept).status_code == 200
    assert files() == before
