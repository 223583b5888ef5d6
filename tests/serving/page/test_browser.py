"""The page as headless Chromium renders it."""

import dataclasses
import datetime
import json
import os
import pathlib
import runpy
import shutil

import pytest

from data_pipeline import DataSettings
from data_pipeline.corpora import own_data
from data_pipeline.schemas import tool_lists
from data_pipeline.text import Span
from semtag_jax import Parse, Parser, config, experiment
from semtag_jax.families.predictor import Attachment
from semtag_jax.serving import limits
from semtag_jax.serving.app import make_app
from semtag_jax.serving.page.about import ParserOrigin

EXAMPLES = pathlib.Path(__file__).parents[3] / "examples"
MARKUP = '<img src=x onerror="window.injected=1">'
BOATS = 'Flag,Owner,Crew\nK1,"Ada, the ""old"" one",K3\nK1,Bo,K2\nK4,\n\n'

# Returns what is amiss: a word that is broken over two lines, or text that is too faint to read.
FLAWS = """() => {
  const flaws = [];
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminance = (...colours) => {
    for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const linear = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => (c / 255) ** 2.2);
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
  };
  const backgrounds = (node) =>
    node ? [...backgrounds(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    const parent = text.parentElement, style = getComputedStyle(parent);
    if (!parent.checkVisibility()) continue;
    const ink = luminance(parent instanceof SVGElement ? style.fill : style.color);
    const paper = luminance(...backgrounds(parent));
    if (Math.max(ink / paper, paper / ink) < 4.5) flaws.push(`faint: ${text.data}`);
    for (const word of text.data.matchAll(/\\w+/g)) {
      const range = new Range();
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      if (range.getClientRects().length > 1) flaws.push(`broken: ${word[0]}`);
    }
  }
  if (document.documentElement.scrollWidth > innerWidth) flaws.push("too wide");
  const isDark = luminance(getComputedStyle(document.body).backgroundColor) < 0.2;
  if (isDark !== matchMedia("(prefers-color-scheme: dark)").matches) flaws.push("wrong theme");
  return flaws;
}"""


@pytest.fixture(scope="module")
def tab():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        options = ["--disable-gpu", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=path, args=options)
        yield browser.new_page()
        browser.close()


@pytest.fixture
def serve(served):
    """Serves a parser, always at one address, so that a second call is like a restart."""
    apps = []

    async def latest(scope, receive, send):
        if scope["type"] == "http":
            await apps[-1](scope, receive, send)

    def start(parser, workdir=None, examples=None):
        apps.append(make_app(parser, origin=ParserOrigin(workdir, examples, "key"), local=True))

    start.address = served(latest)
    return start


@pytest.fixture
def visit(tab, serve):
    """Opens a parser's page, and afterwards checks that it raised and fetched nothing else."""
    requests, errors = [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "pageerror": lambda error: errors.append(str(error)),
        "console": lambda message: errors.append(message.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def go(*arguments, **options):
        serve(*arguments, **options)
        tab.goto(f"{serve.address.rstrip('/')}/?key=key")
        tab.wait_for_selector("#kind:not(:empty)")
        return tab

    yield go
    tab.evaluate("localStorage.clear()")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert all(url.removeprefix("blob:").startswith(serve.address) for url in requests)
    assert [error for error in errors if not error.startswith("Failed to load resource")] == []


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A barely trained `clauses` run, which its priors carry."""
    folder = tmp_path_factory.mktemp("shop")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        runpy.run_path(str(EXAMPLES / "shop.py"), run_name="__main__")
    keys = {"data.path": str(folder / "pairs.csv"), "data.database": str(folder / "shop.sqlite")}
    keys |= {"data.refit": "false", "parser.steps": 2, "parser.batch_size": 4}
    experiment.run(config.load("custom:scratch", keys), folder / "shop")
    return folder / "shop"


@pytest.fixture(scope="module")
def calls(released):
    return Parser.load(released("format-2/spans"))


def answering(monkeypatch, parse):
    """Puts one parse in place of every search."""
    monkeypatch.setattr(Parser, "_best", lambda _, questions, n_best: [parse] * len(questions))


def recorded(workdir, question):
    """Returns what a released run answered. Compiling its search again would take seconds."""

    def parse(saved):
        fields = {name: saved[name] for name in ("meaning", "words", "tags", "confidence")}
        return Parse(
            **fields,
            guess=saved["meaning"],
            spans=tuple(Span(**span) for span in saved.get("spans", ())),
            arcs=tuple(Attachment(**arc) for arc in saved.get("arcs", ())),
            alternatives=tuple(map(parse, saved["alternatives"])),
        )

    frozen = json.loads((workdir.parent / "frozen.json").read_bytes())
    return parse(frozen["parses"][frozen["questions"].index(question)])


def ask(page, question):
    page.fill("#question", question)
    page.press("#question", "Enter")
    page.wait_for_selector("#verdict, #result .error")


def press(page, name, within="#verdict"):
    page.locator(f"{within} button:text-is('{name}'):visible").first.dispatch_event("click")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def marks(page):
    pairs = "marks => marks.map(mark => [mark.textContent, mark.dataset.label])"
    return dict(page.eval_on_selector_all("#marked mark", pairs))


def assert_no_flaws(page):
    for scheme, width in [("dark", 320), ("light", 1200)]:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 400})
        assert page.evaluate(FLAWS) == [], (scheme, width)


def downloaded(page, folder):
    """Returns the pairs that training reads in what the page downloads."""
    for button in page.locator("#download, #download-tables:visible").all():
        with page.expect_download() as started:
            button.dispatch_event("click")
        started.value.save_as(folder / started.value.suggested_filename)
    return own_data.read(folder / "corrections.jsonl", DataSettings()).examples


@pytest.mark.parametrize(
    ("family", "question", "words", "listed"),
    [
        ("seq2seq", "ships from Lide", {"Lide": "home"}, "#tables"),
        ("coarse2fine", "Which owner has flag k1 and crew K3?", {"k1": "Flag", "K3": "Crew"}, ""),
        ("spans", "remind me to feed Kato at 7 pm", {"7 pm": "time"}, ""),
        ("attach", "who is the rival of the guest of the tutor of the poet", {"poet": "poet"}, ""),
        ("clauses", "customers in Oslo", {"Oslo": "where:customers.city"}, "#tables"),
    ],
)
def test_each_familys_page_shows_its_answer_and_keeps_a_pair_that_training_reads(
    visit, released, request, monkeypatch, tmp_path, family, question, words, listed
):
    archives = {"seq2seq": "format-2/sql", "coarse2fine": "format-1/tables"}
    if family == "clauses":
        workdir = request.getfixturevalue("shop")
    else:
        workdir = released(archives.get(family, f"format-2/{family}"))
    database = workdir.parent / "ships.sqlite" if family == "seq2seq" else None
    parser = Parser.load(workdir, database=database)
    if family not in ("spans", "clauses"):  # These two search in NumPy.
        answering(monkeypatch, recorded(workdir, question))
    page, table = visit(parser, workdir), None
    assert page.title() == f"{workdir.name} · semtag"
    assert page.inner_text("#kind").startswith(family)
    assert texts(page, "#examples button")
    assert not listed or page.is_visible(f"{listed} summary")
    if family == "coarse2fine":
        page.fill("#table", BOATS)
        (table := tmp_path / "boats.csv").write_text(BOATS)

    ask(page, question)
    has_rows = family not in ("spans", "attach")
    (parse,) = parser.parse([question], table, answer=has_rows)
    assert page.inner_text("#verdict h2") == "Answered"
    assert page.inner_text("#meaning") == parse.meaning
    assert texts(page, "#verdict .confidence") == [f"{parse.confidence:.2f}"]
    assert marks(page).items() >= words.items()
    assert texts(page, "#rows td") == [str(cell) for row in parse.rows or () for cell in row]
    assert bool(parse.rows) == has_rows
    assert page.locator("path.tip").count() == len(parse.arcs) == (5 if family == "attach" else 0)
    others = parser.parse([question], table, n_best=limits.N_BEST)[0].alternatives
    assert texts(page, "#alternatives pre") == [other.meaning for other in others] != []
    assert texts(page, "#alternatives .confidence") == [
        f"{other.confidence:.2f}".replace("0.00", "<0.01") for other in others
    ]

    press(page, "This is right", within="#alternatives")
    page.wait_for_selector("#kept li")
    assert_no_flaws(page)
    (pair,) = downloaded(page, tmp_path)
    assert (pair.utterance, pair.meaning) == (question, others[0].meaning)
    assert not table or pair.context.rows[0] == ("K1", 'Ada, the "old" one', "K3")


def test_a_grammars_page_shows_a_derivation_and_why_there_is_none(visit, tmp_path):
    moves = {move: move.upper() for move in ("hop", "dip", "spin", "sway")}
    moves |= {f"{move} again": f"both ( {moves[move]} )" for move in moves}
    pairs = (f"{a} then {b}\tseq ( {moves[a]} , {moves[b]} )\n" for a in moves for b in moves)
    (tmp_path / "pairs.tsv").write_text("".join(pairs))
    keys = {"data.path": str(tmp_path / "pairs.tsv"), "data.refit": "false", "parser.steps": "20"}
    experiment.run(config.load("custom:grammar", keys), tmp_path / "run")
    page = visit(Parser.load(tmp_path / "run"), tmp_path / "run")
    assert page.inner_text("#kind").startswith("grammar")
    ask(page, "hop again then dip")
    assert page.inner_text("#meaning") == "seq ( both ( HOP ) , DIP )"
    assert texts(page, "#derivation > li > code") == ["#1 then #2 → seq ( #1 , #2 )"]
    assert texts(page, "#derivation > li > ol > li > bdi") == ["hop again", "dip"]
    assert texts(page, "#derivation li li li code") == ["hop → HOP"]
    assert_no_flaws(page)
    ask(page, "hop then waltz")
    assert "no rule has: waltz" in page.inner_text("#result").lower()
    assert "Best guess" not in page.inner_text("#result")
    assert_no_flaws(page)


def test_an_example_brings_its_table(visit, released, monkeypatch):
    query = 'SELECT "owner" FROM "table"'
    answering(monkeypatch, Parse(query, ("whose",), (None,), guess=query))
    workdir = released("format-1/tables")
    page = visit(Parser.load(workdir), workdir)
    ask(page, "whose is it")
    assert "Paste one" in page.inner_text("#result")
    page.click("#examples button")
    page.wait_for_selector("#rows td")
    assert page.input_value("#question") == texts(page, "#examples button")[0]


def test_a_declined_question_says_why_and_what_is_missing_before_its_guess(visit, calls):
    schema = {"properties": {"task": {}, "time": {}, "day": {"format": "date"}}}
    listed = [{"name": "remind", "parameters": schema | {"required": ["task", "time", "day"]}}]
    tools = tool_lists.union([("here", listed)])
    preprocessor = dataclasses.replace(calls.preprocessor, tools=tools)
    parser = dataclasses.replace(calls, preprocessor=preprocessor)
    page = visit(parser.with_settings({"decode.min_confidence": 0.5}))
    assert texts(page, "#tools li")[-1] == "day date, required"
    ask(page, "remind me to feed Kato at 7 pm")
    said = ["Declined", "remind lacks its required argument day.", "Missing: day"]
    assert [line for line in page.inner_text("#verdict").split("\n") if line][:3] == said
    assert marks(page) == {"feed Kato": "task", "7 pm": "time"}
    assert "not given out" in page.inner_text("#verdict h3")
    assert_no_flaws(page)


def test_corrections_are_checked_replace_each_other_and_stay_with_their_parser(
    visit, calls, tmp_path
):
    page, edited = visit(calls, "a/run"), {"name": "ring", "arguments": {"who": "Åse"}}
    page.fill("#now", "2031-05-04T09:30+02:00")
    ask(page, "ring Åse")
    press(page, "This is right")
    page.wait_for_selector("#verdict [aria-pressed=true]")
    press(page, "Edit")
    page.fill("#verdict textarea", '{"name": "ring"')
    press(page, "Keep")
    assert page.inner_text("#verdict .error").startswith("Not kept: this is not well formed as")
    page.fill("#verdict textarea", json.dumps(edited, indent=2, ensure_ascii=False))
    press(page, "Keep")
    page.wait_for_selector("#verdict .editor [aria-pressed=true]")
    page.fill("#now", "")
    for question in ("sing a song", "tell a joke"):
        ask(page, question)
        press(page, "Should be no call")
        page.wait_for_selector(f"#kept :text('{question}')")
    page.click("[aria-label='Remove: sing a song']")

    assert texts(visit(calls, "b/run"), "#kept li") == []
    ring, joke = downloaded(visit(calls, "a/run"), tmp_path)
    assert (ring.utterance, json.loads(ring.meaning)) == ("ring Åse", edited)
    assert ring.now == datetime.datetime.fromisoformat("2031-05-04T09:30+02:00")
    assert (joke.utterance, joke.meaning, joke.now) == ("tell a joke", "[]", None)


def test_corrections_that_the_browser_cannot_store_can_still_be_downloaded(visit, calls, tmp_path):
    page = visit(calls)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    ask(page, "ring Ana")
    press(page, "This is right")
    page.wait_for_selector("#unstored")
    assert [pair.utterance for pair in downloaded(page, tmp_path)] == ["ring Ana"]


def test_a_stalled_server_gives_a_waiting_state_and_then_a_time_out(visit, calls):
    page = visit(calls)
    ask(page, "ring Ana")
    page.evaluate("() => { setTimeout = (action) => { window.timeUp = action; }; }")
    stalled = []
    page.route("**/page/ask", lambda route: stalled.append(route), times=1)
    with page.expect_request("**/page/ask"):
        page.press("#question", "Enter")
    assert page.text_content("#result") == "Parsing…"
    page.evaluate("timeUp()")
    assert page.inner_text("#result .error") == "The server gave no answer in 30 seconds."
    page.unroute_all()


def test_the_page_follows_a_restart_with_or_without_a_database(visit, serve, released, monkeypatch):
    query = "SELECT COUNT(*) FROM ships"
    answering(monkeypatch, Parse(query, ("ships",), (None,), guess=query))
    export = released("format-2/export")
    bare = Parser.load(export).with_settings({"data.database": ""})
    page = visit(bare, export)
    for parser, count in [
        (Parser.load(export, database=export.parent / "ships.sqlite"), 1),
        (bare, 0),
    ]:
        serve(parser, export)
        ask(page, "ships")
        assert (page.inner_text("#meaning"), page.locator("#rows td").count()) == (query, count)
    serve(bare, "elsewhere")
    press(page, "This is right")
    assert "another parser" in page.inner_text("#verdict .error")
    assert page.inner_text("h1") == "elsewhere"


def test_a_question_that_cannot_be_read_gets_a_plain_message(visit, calls):
    page = visit(calls)
    ask(page, " ")
    assert page.inner_text("#result") == "The utterance has no words."
    ask(page, "a" * 10_001)
    assert page.inner_text("#result") == (
        "The question is too long. It has 10,001 characters, and the limit is 10,000."
    )
    page.fill("#now", "noon")
    ask(page, "ring Ana")
    assert "no time in ISO 8601" in page.inner_text("#result")


def test_the_text_of_users_stays_text_and_arcs_point_at_their_words(visit, calls, monkeypatch):
    question = f"🚀 remind me to call Ana {MARKUP}"
    meaning = json.dumps({"name": "remind", "arguments": {"who": "Ana", "note": MARKUP}})
    parse = Parse(
        meaning=meaning,
        guess=meaning,
        words=("🚀", "remind", "me", "to", "call", "Ana", MARKUP),
        tags=(None, "remind", None, None, "call", "who", MARKUP),
        alternatives=(Parse(guess=MARKUP),),
        spans=(Span("todo", "call Ana", 15, 23), Span("who", "Ana", 20, 23)),
        arcs=(Attachment(None, "", 1), Attachment(1, "todo", 4), Attachment(4, MARKUP, 5)),
        warnings=(f"{MARKUP} is not used.",),
        columns=("id", MARKUP),
        rows=((9007199254740993, MARKUP), (0, None)),
    )
    answering(monkeypatch, parse)
    page = visit(calls, MARKUP, examples=[question])
    page.click("#examples button")
    press(page, "This is right")
    page.wait_for_selector("#kept li")
    assert page.text_content("#marked") == question
    assert texts(page, "#marked mark mark") == ["Ana"]
    assert texts(page, "svg text") == [MARKUP, "todo", "root"]
    tip, word = (page.locator(s).bounding_box() for s in (".tip >> nth=0", "#words span >> nth=5"))
    assert word["x"] < tip["x"] < word["x"] + word["width"]
    assert texts(page, "#verdict .warning") == list(parse.warnings)
    assert texts(page, "td") == ["9007199254740993", MARKUP, "0", "NULL"]
    assert (page.locator("img").count(), page.evaluate("window.injected")) == (0, None)
    page.set_viewport_size({"width": 320, "height": 400})
    assert "too wide" not in page.evaluate(FLAWS)
