"""The pages as headless Chromium renders them."""

import os
import shutil

import pytest

from semtag_jax.evaluation import report

MARKUP = '</script><script>window.injected=1</script><img src=x onerror="window.injected=1">'
QUESTION = f"{MARKUP} $x$ 東京 قارب"
SPANS = [{"role": "who", "start": 5, "end": 8}, {"role": MARKUP, "start": 5, "end": 16}]
ARCS = [
    {"head": head, "role": role, "dependent": dependent}
    for head, role, dependent in [(None, "", 0), (0, MARKUP, 3), (2, "who", 1)]
]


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
def pages(run_with, record, parser):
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
    return {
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

    def go(name, width=1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(pages[name].as_uri())
        return page

    yield go
    page.close()
    assert not errors
    assert len([url for url in requests if not url.startswith("data:")]) == 1


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize("name", ["report", "comparison"])
def test_nothing_overflows_sideways(visit, name, width):
    page = visit(name, width)
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [1280, 390])
def test_charts_have_a_size(visit, width):
    page = visit("report", width)
    for selector in ("#curves img", "#alignments .heat", "#attention .heat", "#scores .bar"):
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
    assert page.get_by_text(QUESTION, exact=True).is_visible()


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
    assert shown.count() == 25
    page.click("#more")
    assert shown.count() == 43
    page.fill("#search", "37 RED")
    assert shown.locator(".question").all_inner_texts() == ["red boat 37"]
    assert shown.locator("mark").all_inner_texts() == ["red", "blue"]
    page.fill("#search", "submarine")
    assert page.inner_text("#found") == "0 found"
    page.fill("#search", "")
    page.select_option("#group", "dev")
    assert shown.count() == 1
