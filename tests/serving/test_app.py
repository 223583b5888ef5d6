import asyncio
import contextlib
import dataclasses
import http.client
import json
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time

import httpx
import pytest

from data_pipeline.execution import SqliteExecutor
from data_pipeline.files import sqlite_file
from data_pipeline.formalisms import Calls, Sql
from semtag_jax import Parse, Parser
from semtag_jax.serving import limits, service
from semtag_jax.serving.app import make_app

QUESTIONS = ["flights from Seoul to Oslo", "", "zeppelin flights from Oslo to Lima"]


def client(parser):
    transport = httpx.ASGITransport(make_app(parser, local=True), raise_app_exceptions=False)
    return httpx.AsyncClient(transport=transport, base_url="http://localhost")


def post(parser, body=None, **options):
    return asyncio.run(client(parser).post("/parse", json=body, **options))


def test_the_parses_are_those_that_predict_prints(parser, semtag, version_1_run):
    _, out, _ = semtag("predict", f"--workdir={version_1_run}", "--json", "--n_best=2", *QUESTIONS)
    response = post(parser, {"questions": QUESTIONS, "n_best": 2})
    assert response.json() == {"parses": list(map(json.loads, out.splitlines()))}


def test_the_schema_names_every_field_of_a_parse(parser):
    schemas = asyncio.run(client(parser).get("/openapi.json")).json()["components"]["schemas"]
    (parse,) = post(parser, {"questions": QUESTIONS[:1]}).json()["parses"]
    assert schemas["Reply"]["properties"].keys() == parse.keys()


def test_a_parse_below_the_threshold_is_declined(parser):
    strict = parser.with_settings({"decode.min_confidence": 0.999999})
    (parse,) = post(strict, {"questions": QUESTIONS[2:]}).json()["parses"]
    assert (parse["meaning"], parse["valid"]) == ("", False)
    assert "decode.min_confidence" in parse["error"]


@pytest.mark.parametrize(
    ("body", "place"),
    [
        (["a"], "the body"),
        ({"question": "a"}, "questions"),
        ({"questions": ["a", 1]}, "questions.1"),
        ({"questions": ["a"] * (limits.QUESTIONS + 1)}, "questions"),
        ({"questions": ["a" * (limits.QUESTION_CHARACTERS + 1)]}, "questions.0"),
        ({"questions": ["a"], "n_best": 0}, "n_best"),
        ({"questions": ["a"], "n_best": limits.N_BEST + 1}, "n_best"),
        ({"questions": ["a"], "answer": True}, "answer"),
        ({"questions": ["a"], "table": "boats.csv"}, "table"),
        ({"questions": ["a"], "table": {"header": ["a"]}}, "table"),
        ({"questions": ["a"], "table": {"header": []}}, "table"),
        ({"questions": ["a"], "database": "boats.sqlite"}, "database"),
    ],
)
def test_a_faulty_request_gets_422_and_the_place_of_its_fault(parser, body, place):
    response = post(parser, body)
    assert response.status_code == 422
    assert response.json()["detail"].startswith(place)


@pytest.mark.parametrize("text", [b"{", rb'{"questions": ["\udcff"], "n_best": NaN}'])
def test_what_is_hardly_json_gets_422(parser, text):
    response = post(parser, content=text, headers={"Content-Type": "application/json"})
    assert response.status_code == 422


def test_a_large_body_gets_413_before_it_is_read(parser):
    sent = []

    async def endless():
        while True:
            sent.append(None)
            yield b" " * (limits.BODY_BYTES // 4)

    declared = {"Content-Length": str(limits.BODY_BYTES + 1)}
    assert (post(parser, content=endless(), headers=declared).status_code, len(sent)) == (413, 0)
    assert (post(parser, content=endless()).status_code, len(sent)) == (413, 5)


@pytest.mark.parametrize(
    ("host", "status"), [("127.0.0.1:80", 200), ("[::1]:80", 200), ("example.test", 421)]
)
def test_a_server_on_loopback_answers_only_to_its_own_names(parser, host, status):
    assert post(parser, {"questions": []}, headers={"Host": host}).status_code == status


def test_waiting_requests_share_a_search_and_a_full_queue_gets_503(parser, monkeypatch):
    monkeypatch.setattr(limits, "QUEUE", 4)
    cities, searches = ["Oslo", "Lima", "Seoul", "Oslo"], []
    started, release, parse, web = (
        threading.Event(),
        threading.Event(),
        Parser.parse,
        client(parser),
    )

    def held(self, questions, *arguments, **options):
        searches.append(len(questions))
        started.set()
        release.wait()
        return parse(self, questions, *arguments, **options)

    def ask(city):
        body = {"questions": [f"flights from New York to {city}"]}
        return asyncio.create_task(web.post("/parse", json=body))

    async def crowd():
        first = ask(cities[0])
        await asyncio.to_thread(started.wait)
        others = list(map(ask, cities[1:]))
        try:
            refused = await ask("Lima")
            health = await web.get("/health")
        finally:
            release.set()
        return refused, health, await asyncio.gather(first, *others), await ask("Lima")

    monkeypatch.setattr(Parser, "parse", held)
    refused, health, answered, later = asyncio.run(crowd())
    assert [r.status_code for r in (refused, health, later)] == [503, 200, 200]
    assert searches == [1, 3, 1]
    for city, response in zip(cities, answered, strict=True):
        assert f"{city.lower()}:ci" in response.json()["parses"][0]["meaning"]


def test_a_search_that_fails_does_not_stop_the_next(parser, monkeypatch):
    web, body = client(parser), {"questions": QUESTIONS[:1]}

    async def twice():
        with monkeypatch.context() as patch:
            patch.setattr(Parser, "parse", None)
            failed = await web.post("/parse", json=body)
        return failed, await web.post("/parse", json=body)

    assert [response.status_code for response in asyncio.run(twice())] == [500, 200]


@pytest.fixture
def sql_parser(sql_run):
    return Parser.load(sql_run, database=sql_run.parent / "ships.sqlite")


@contextlib.contextmanager
def locked(path):
    with contextlib.closing(sqlite3.connect(path)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        yield


@contextlib.contextmanager
def missing(path):
    moved = path.rename(path.with_suffix(".moved"))
    yield
    moved.rename(path)


@pytest.mark.parametrize(("outage", "cause"), [(locked, "is locked"), (missing, "No such file")])
def test_a_meaning_stands_while_its_database_fails(sql_parser, monkeypatch, caplog, outage, cause):
    monkeypatch.setattr(sqlite_file, "LOCK_WAIT_SECONDS", 0)
    web, body = client(sql_parser), {"questions": ["ships from Lide"] * 3, "answer": True}

    def ask():
        return asyncio.run(web.post("/parse", json=body)).json()["parses"]

    before = ask()
    with outage(sql_parser.executor.path):
        during = ask() + ask()
    for parse in during:
        assert "ships.sqlite" in parse["error"] and cause in parse["error"]
        assert (parse["valid"], parse["database_failed"], parse["rows"]) == (True, True, None)
        assert all(parse[key] == before[0][key] for key in ("meaning", "confidence"))
    assert caplog.text.count(cause) == 1
    assert before[0]["rows"] and ask() == before


@pytest.mark.parametrize("step", [(Parser, "parse"), (SqliteExecutor, "run")])
def test_the_work_of_a_client_that_left_is_dropped(sql_parser, served, monkeypatch, step):
    app, calls = make_app(sql_parser), []
    started, ended = threading.Event(), threading.Event()
    monkeypatch.setattr(Parser, "parse", lambda *_, **__: [Parse("SELECT 1")])
    whole = getattr(*step)

    def held(*arguments, **options):
        calls.append(arguments)
        started.set()
        ended.wait(60)
        return whole(*arguments, **options)

    async def watched(scope, receive, send):
        await app(scope, receive, send)
        if scope["type"] == "http":
            ended.set()

    monkeypatch.setattr(*step, held)
    address = served(watched)
    connection = http.client.HTTPConnection(address.removeprefix("http://"))
    body = json.dumps({"questions": ["ships " * 500] * 24, "answer": True})
    connection.request("POST", "/parse", body, {"Content-Type": "application/json"})
    assert started.wait(60)
    connection.close()
    assert ended.wait(60)
    body = {"questions": ["ships " * 500], "answer": True}
    assert httpx.post(f"{address}/parse", json=body, trust_env=False).status_code == 200
    assert len(calls) == 2


def test_a_port_in_use_gets_one_message(semtag, version_1_run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, err = semtag("serve", f"--workdir={version_1_run}", f"--port={port}")
    assert status == 2
    assert f"cannot listen on 127.0.0.1:{port}" in err


# The one search waits until the server has been told to stop, and so does the warm-up.
PROGRAM = """
import sys
from semtag_jax import Parser, cli

def parse(self, questions, *arguments, whole=Parser.parse, **options):
    if questions:
        print(flush=True)
        input()
    return whole(self, questions, *arguments, **options)

Parser.parse, Parser.warmup = parse, lambda *_, stop, **__: stop.wait()
sys.exit(cli.main(sys.argv[1:]))
"""


@contextlib.contextmanager
def searching(workdir, questions, program=PROGRAM):
    """Yields a server's process, and a connection whose first search is under way."""
    command = [sys.executable, "-c", program, "serve", f"--workdir={workdir}", "--port=0"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as server:
        try:
            line = next(line for line in server.stderr if line.startswith("Serving"))
            address = "127.0.0.1", int(re.fullmatch(r".*//127\.0\.0\.1:(\d+)\n", line)[1])
            connection = http.client.HTTPConnection(*address)
            body = json.dumps({"questions": questions})
            connection.request("POST", "/parse", body, {"Content-Type": "application/json"})
            server.stdout.readline()
            yield server, connection
        finally:
            server.kill()


def test_sigterm_closes_the_port_and_finishes_the_request_in_flight(version_1_run):
    with searching(version_1_run, QUESTIONS[:1]) as (server, connection):
        server.send_signal(signal.SIGTERM)
        with pytest.raises(ConnectionError):
            while True:
                socket.create_connection((connection.host, connection.port)).close()
                time.sleep(0.02)
        print(file=server.stdin, flush=True)
        assert "oslo:ci" in json.load(connection.getresponse())["parses"][0]["meaning"]
        assert server.wait() == 0


def test_a_request_that_outlasts_sigterm_gets_503_and_no_more_searches(version_1_run):
    program = f"from semtag_jax.serving import limits; limits.SHUTDOWN_SECONDS = 0{PROGRAM}"
    with searching(version_1_run, QUESTIONS[:1] * limits.QUESTIONS, program) as (server, client):
        server.send_signal(signal.SIGTERM)
        assert client.getresponse().status == 503
        later_searches, log = server.communicate("\n")
        assert (server.returncode, later_searches) == (0, "")
        assert "Traceback" not in log


@pytest.mark.parametrize(("formalism", "notices"), [(Sql(), 1), (Calls(), 0)])
def test_a_server_of_calls_asks_for_no_database(parser, monkeypatch, formalism, notices):
    logged = []
    monkeypatch.setattr(service.logger, "info", lambda *message: logged.append(message))
    preprocessor = dataclasses.replace(parser.preprocessor, formalism=formalism)
    service.Service(dataclasses.replace(parser, preprocessor=preprocessor), None, None)
    assert len(logged) == notices
