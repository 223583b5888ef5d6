"""The walk of docs/own-data.md from a database to rows, without the encoder."""

import json
import pathlib
import re
import runpy
import shlex

from fastapi.testclient import TestClient

from semtag_jax import serving
from semtag_jax.serving.app import make_app

ROOT = pathlib.Path(__file__).parents[1]
PAGE = (
    (ROOT / "docs/own-data.md")
    .read_text("utf-8")
    .split("\n## From a database")[1]
    .split("\n## ")[0]
)
SMALL = "data.loader=resident parser.pretrained= parser.steps=60 data.train_on=all"


def test_the_walk_from_a_database_and_a_spreadsheet_ends_in_rows(semtag, tmp_path, monkeypatch):
    commands = (shlex.split(line)[1:] for line in re.findall(r"(?m)^    (.+)", PAGE))
    (script,), train, ask, decline, export, serve = commands
    runpy.run_path(str(ROOT / script), run_name="__main__")
    assert "Family: clauses" in semtag(*train, *(f"--config.{key}" for key in SMALL.split()))[2]

    assert semtag(*ask)[1].strip() == PAGE.split("```")[1].strip()
    status, out, err = semtag(*decline)
    assert (status, out) == (0, "\n")
    assert 'declined: the query does not account for "supplier"' in err

    apps = []
    monkeypatch.setattr(serving, "serve", lambda parser, *_: apps.append(make_app(parser)))
    assert (semtag(*export)[0], semtag(*serve)[0]) == (0, 0)
    exported = b"".join(path.read_bytes() for path in tmp_path.glob("shop-parser/*.json")).decode()
    assert "Jun " not in exported  # The database has such customers, and no pair does.
    assert str(tmp_path) not in exported
    body = {"questions": ask[-2:], "answer": True, "now": "2032-01-10"}
    parses = TestClient(apps[0]).post("/parse", json=body).json()["parses"]
    assert parses == list(map(json.loads, semtag(*ask, "--json")[1].splitlines()))
    assert parses[0]["rows"] == [["Quito", 673], ["Seoul", 473]]

    (tmp_path / "shop.sqlite").rename(tmp_path / "moved.sqlite")
    status, _, err = semtag(*ask)
    assert (status, "--database" in err) == (2, True)
    moved = "predict", "--workdir=shop-parser", "--database=moved.sqlite"
    assert "'Jun O''Hara'" in semtag(*moved, "where does jun ohara live")[1]
