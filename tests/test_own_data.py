"""The walk of docs/own-data.md, with a smaller model."""

import json
import pathlib
import re
import runpy
import shlex

from fastapi.testclient import TestClient

from semtag_jax import serving
from semtag_jax.runs.folder import RunFolder
from semtag_jax.serving.app import make_app

ROOT = pathlib.Path(__file__).parents[1]
PAGE = (ROOT / "docs/own-data.md").read_text("utf-8").split("\n## ")[1]
SMALL = (
    "data.loader=resident parser.use_tags=false augment.substitution_pairs=0 parser.size=20 "
    "parser.steps=150 parser.eval_every=150 parser.buckets=1 parser.warmup_steps=0 "
    "parser.learning_rate=0.03 decode.beam_size=2 data.refit=false"
)
# Questions whose words no pair has in that sense, each with the words that the reason names.
FLIPPED = {
    "how many orders are under 100": "under",
    "how many orders are not over 100": "not",
    "customers who don't live in Oslo": "don't",
    "customers not in Oslo": "not",
}


def test_the_walk_from_a_database_and_a_spreadsheet_ends_in_rows(semtag, tmp_path, monkeypatch):
    commands = (shlex.split(line)[1:] for line in re.findall(r"(?m)^    (.+)", PAGE))
    (script,), train, ask, decline, export, serve = commands
    runpy.run_path(str(ROOT / script), run_name="__main__")
    _, out, err = semtag(*train, *(f"--config.{key}" for key in SMALL.split()))
    assert re.search(r"execution accuracy +100.0 +100.0", out)
    assert re.search(r"their exact match .* 100.0", out)
    assert "Reranking weights" in err
    schema = RunFolder(tmp_path / "runs/shop").read("decoding.json")["schema"]
    assert schema["customers"] == ["name", "city"]

    assert semtag(*ask)[1].strip() == PAGE.split("```")[1].strip()
    status, out, err = semtag(*decline)
    assert (status, out) == (0, "\n")
    assert 'declined: the meaning does not account for "not", which negates' in err
    assert "the guess was: SELECT name FROM customers WHERE city = 'Oslo'" in err
    assert "'Oslo'" in semtag(*decline[:-1], "customers who live in Oslo")[1]

    apps = []
    monkeypatch.setattr(serving, "serve", lambda parser, *_: apps.append(make_app(parser)))
    assert (semtag(*export)[0], semtag(*serve)[0]) == (0, 0)
    exported = b"".join(path.read_bytes() for path in tmp_path.glob("shop-parser/*.json")).decode()
    assert "Jun " not in exported  # The database has such customers, and no pair does.
    assert str(tmp_path) not in exported
    body = {"questions": ask[-2:], "answer": True}
    parses = TestClient(apps[0]).post("/parse", json=body).json()["parses"]
    assert parses == list(map(json.loads, semtag(*ask, "--json")[1].splitlines()))
    assert (parses[0]["columns"], parses[0]["rows"]) == (["city"], [["Turin"]])

    body = {"questions": list(FLIPPED), "answer": True}
    parses = TestClient(apps[0]).post("/parse", json=body).json()["parses"]
    for parse, words in zip(parses, FLIPPED.values(), strict=True):
        assert (parse["meaning"], parse["rows"], parse["valid"]) == ("", None, False)
        assert parse["guess"].startswith("SELECT") and f'"{words}"' in parse["error"]
    dozens = semtag("predict", "--workdir=runs/shop", "how many orders are over two dozen")[1]
    assert dozens == "SELECT COUNT(*) FROM orders WHERE total > 24\n"

    (tmp_path / "shop.sqlite").rename(tmp_path / "moved.sqlite")
    status, _, err = semtag(*ask)
    assert (status, "--database" in err) == (2, True)
    assert "Turin" in semtag(*ask, "--database=moved.sqlite")[1]
    assert "'Jun O''Hara'" in semtag("predict", "--workdir=shop-parser", ask[-2])[1]
    lowered = "predict", "--workdir=shop-parser", "--database=moved.sqlite", ask[-2].lower()
    assert "Turin" in semtag(*lowered)[1]
