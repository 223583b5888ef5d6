"""The page as headless Chromium renders it."""

import dataclasses
import os
import shutil

import pytest

from data_pipeline.formalisms import TableSql
from data_pipeline.text import Span
from semtag_jax import Parse, Parser
from semtag_jax.families.coarse2fine.preprocessing import TablePreprocessor
from semtag_jax.families.predictor import Attachment
from semtag_jax.serving.app import make_app

MARKUP = '<img src=x onerror="window.injected=1">'
QUESTION = f"🚀 remind me to call Ana {MARKUP}"
PARSE = Parse(
    meaning=f"remind(todo=call(who='Ana'), note='{MARKUP}')",
    words=("🚀", "remind", "me", "to", "call", "Ana", MARKUP),
    tags=(None, "remind", None, None, "call", "who", MARKUP),
    confidence=0.82,
    unknown_words=("🚀",),
    spans=(Span("who", "Ana", 20, 23), Span("todo", "call Ana", 15, 23)),
    arcs=(Attachment(None, "", 1), Attachment(1, "todo", 4), Attachment(4, MARKUP, 5)),
    warnings=(f"{MARKUP} is not used",),
    columns=("id", MARKUP),
    rows=((9007199254740993, MARKUP), (2, None)),
)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def visit(browser, served):
    """Opens a parser's page, and afterwards checks that it raised and fetched nothing else."""
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def go(parser):
        page.goto(served(make_app(parser, local=True)))
        return page

    yield go
    assert set(requests) == {page.url, f"{page.url}parse"}
    page.close()
    assert not errors


def ask(page, question, shows="#words"):
    page.fill("#question", question)
    page.press("#question", "Enter")
    page.wait_for_selector(shows)


def test_a_question_shows_its_meaning_and_a_blank_one_its_error(visit, parser):
    page = visit(parser)
    ask(page, "flights from New York to Oslo")
    (parse,) = parser.parse(["flights from New York to Oslo"])
    assert page.inner_text("#meaning") == parse.meaning
    assert page.inner_text("#confidence") == f"{parse.confidence:.2f}"
    assert page.locator("#words code").all_inner_texts() == [tag or "" for tag in parse.tags]
    ask(page, " ", shows=".error")
    assert page.inner_text("#result") == "the utterance has no words"


def test_spans_arcs_warnings_and_rows_show_and_stay_text(visit, parser, monkeypatch):
    monkeypatch.setattr(Parser, "parse", lambda _, questions, *a, **k: [PARSE] * len(questions))
    page = visit(parser)
    page.set_viewport_size({"width": 390, "height": 800})
    ask(page, QUESTION)
    assert page.inner_text("#spans") == QUESTION
    assert page.locator("mark").all_inner_texts() == ["call Ana", "Ana"]
    assert page.locator("svg text").all_text_contents() == [MARKUP, "todo", "root"]
    tip, word = (page.locator(s).bounding_box() for s in (".tip >> nth=0", "#words span >> nth=5"))
    assert word["x"] < tip["x"] < word["x"] + word["width"]
    assert page.inner_text(".warning") == PARSE.warnings[0]
    assert page.locator("td").all_inner_texts() == ["9007199254740993", MARKUP, "2", "NULL"]
    assert (page.locator("img").count(), page.evaluate("window.injected")) == (0, None)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_pasted_table_is_sent_and_queried(visit, parser, monkeypatch):
    query = 'SELECT "Boat" FROM "table" WHERE "Crew" > 2'
    found = Parse(query, ("which",), (None,))
    monkeypatch.setattr(Parser, "parse", lambda _, questions, *a, **k: [found] * len(questions))
    page = visit(dataclasses.replace(parser, preprocessor=TablePreprocessor(TableSql())))
    page.fill("#table", 'Boat,Crew\n"Gull, the ""old"" one",3\nTern,2\nSkua,\n\n')
    ask(page, "which")
    assert page.locator("td").all_inner_texts() == ['Gull, the "old" one']
