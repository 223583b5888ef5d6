"""The pages as headless Chromium renders them."""

import os
import shutil

import pytest

from semtag_jax.evaluation import report
from semtag_jax.runs.folder import TRAINING_PAIRS

MARKUP = '</script><script>window.injected=1</script><img src=x onerror="window.injected=1">'
QUESTION = f"{MARKUP} $x$ 東京 قارب"
SPANS = [{"role": "who", "start": 5, "end": 8}, {"role": MARKUP, "start": 5, "end": 16}]
ARCS = [
    {"head": head, "role": role, "dependent": dependent}
    for head, role, dependent in [(None, "", 0), (0, MARKUP, 3), (2, "who", 1)]
]

# Gives the page's luminance, the least contrast of any text as WCAG defines it, and the words
# outside code that run over two lines.
LEGIBILITY = """() => {
  const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
    .map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, k) => sum + c * [0.2126, 0.7152, 0.0722][k], 0);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour.endsWith(", 0)") ? behind(element.parentElement) : luminance(colour);
  };
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const seen = { paper: behind(document.body), contrast: 21, broken: [] };
  for (let text; (text = texts.nextNode()); ) {
    const parent = text.parentElement;
    if (!parent.checkVisibility()) continue;
    const pair = [luminance(getComputedStyle(parent).color), behind(parent)].map((l) => l + 0.05);
    seen.contrast = Math.min(seen.contrast, Math.max(...pair) / Math.min(...pair));
    for (const word of parent.closest("code") ? [] : text.data.matchAll(/[A-Za-z]+/g)) {
      const range = new Range();
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      if (range.getClientRects().length > 1) seen.broken.push(word[0]);
    }
  }
  return seen;
}"""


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


@pytest.fixture(scope="module")
def pages(run_with, record, parser, calls_report):
    def records(prediction):
        return [
            record(QUESTION, f"( boat {MARKUP} )", prediction, category=MARKUP, error=MARKUP),
            record("ring Ana at noon", spans=SPANS, arcs=ARCS),
            record("long" * 100, f"( {'boat' * 100} )", prediction),
            *(record(f"red boat {k}", prediction=prediction) for k in range(40)),
        ]

    wrong = run_with(test=records("( boat blue )"), dev=records("( raft )")[-1:])
    words = ["<script>", "$x$", "東京", "long" * 100]
    line = {"words": words, "tokens": [MARKUP], "symbols": [MARKUP], "tags": [MARKUP] * 4}
    wrong.write("tagged/train.jsonl", [line])
    wrong.write("tagged/test.jsonl", [line | {"tokens": [MARKUP] * 80}])
    wrong.write(TRAINING_PAIRS, [record(QUESTION, f"( {k} )", origin=MARKUP) for k in "ab"])
    return {
        "calls": calls_report,
        "report": report.write(wrong.path, parser=parser),
        "comparison": report.write(wrong.path, against=run_with(test=records(None)).path),
    }


@pytest.fixture
def visit(browser, pages):
    """Opens a page, and afterwards checks that it raised nothing and asked for nothing else."""
    page, requests, errors = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    # What the content security policy blocks shows here, not as a request.
    page.on("console", lambda message: errors.append(message.text))

    def go(name, width=1280, scheme="light"):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(pages[name].as_uri())
        return page

    yield go
    page.close()
    assert not errors
    assert len({url.partition("#")[0] for url in requests if not url.startswith("data:")}) == 1


@pytest.mark.parametrize("width", [1280, 320])
@pytest.mark.parametrize("name", ["report", "comparison"])
def test_nothing_overflows_sideways(visit, name, width):
    page = visit(name, width)
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(("width", "bars"), [(1280, ["#scores .bar"]), (320, [])])
def test_charts_have_a_size(visit, width, bars):
    page = visit("report", width)
    for selector in ("#curves img", "#alignments .heat", "#attention .heat", *bars):
        box = page.locator(selector).first.bounding_box()
        assert box["width"] > 30
        assert box["height"] > 5
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 2


@pytest.mark.parametrize("name", ["report", "comparison"])
def test_the_text_of_users_stays_text(visit, name):
    page = visit(name)
    assert page.evaluate("window.injected") is None
    assert page.locator("script").count() == 1
    assert page.locator("img[onerror]").count() == 0
    assert page.get_by_text(QUESTION, exact=True).first.is_visible()


def test_spans_are_highlighted_and_arcs_join_the_middles_of_their_words(visit):
    page = visit("report")
    assert page.locator("#parses .inner").all_inner_texts() == ["Ana who"]
    boxes = [word.bounding_box() for word in page.locator("#parses .token").all()]
    middles = [box["x"] + box["width"] / 2 for box in boxes]
    short, long = (page.locator(kind).bounding_box() for kind in (".leftward", ".rightward"))
    ends = [long["x"], short["x"], short["x"] + short["width"], long["x"] + long["width"]]
    assert ends == pytest.approx(middles, abs=5)
    assert long["y"] < short["y"] < boxes[0]["y"]


def test_search_filters_the_errors(visit):
    page = visit("report")
    shown = page.locator(".mistake:visible")
    assert shown.count() == 10 + 1  # The malformed one is declined.
    page.click("#wrong button")
    assert shown.count() == 43
    page.fill("#search", "37 RED")
    assert shown.locator(".question").all_inner_texts() == ["red boat 37"]
    assert shown.locator("mark").all_inner_texts() == ["red", "blue"]
    page.fill("#search", "submarine")
    assert page.inner_text("#found") == "0 found"
    page.fill("#search", "")
    page.select_option("#group", "dev")
    assert shown.count() == 1


def test_the_filter_outlasts_leaving_and_going_back(visit):
    page = visit("report")
    page.fill("#search", "boat 39")
    page.select_option("#group", "dev")
    page.click("nav a[href='#scores']")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#search"), page.input_value("#group")) == ("boat 39", "dev")
    assert page.locator("#errors .question:visible").all_inner_texts() == ["red boat 39"]


def test_the_worst_tool_leads_to_its_errors_with_the_most_confident_first(visit):
    page = visit("calls")

    def questions(listing):
        return page.locator(f"{listing} .question:visible").all_inner_texts()

    assert page.locator("h2").first.inner_text() == "What to do next"
    row = page.locator(".ranking tbody tr").first.locator("th, td").all_inner_texts()
    assert row[:3] == ["set_timer", "2 of 2", "3"]
    assert questions("#wrong") == ["time the green tea", "wake me at 7"]
    assert questions("#declined") == ["green tea timer"]
    assert questions("#broken") == ["ring at 7"]
    assert "a.csv, line 9" in page.inner_text("#contradictions")
    page.click("[data-search='set_timer.label']")
    assert (questions("#wrong"), questions("#declined")) == (["time the green tea"], [])


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phone_shows_whole_words_that_stand_out_from_their_background(visit, scheme):
    page = visit("calls", 320, scheme)
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    seen = page.evaluate(LEGIBILITY)
    assert (seen["paper"] < 0.1) == (scheme == "dark")
    assert seen["contrast"] >= 4.5
    assert seen["broken"] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
