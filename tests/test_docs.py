import pathlib
import re

import pytest

from benchmarks import results_tables

ROOT = pathlib.Path(__file__).parents[1]


@pytest.mark.parametrize("path", results_tables.PAGES, ids=lambda path: path.name)
def test_the_published_figures_agree_with_the_records(path):
    assert results_tables.page(path) == path.read_text(encoding="utf-8")


def test_the_readme_states_no_result_but_those_from_the_records():
    section = (
        (ROOT / "README.md").read_text(encoding="utf-8").split("## Results")[1].split("## ")[0]
    )
    assert not re.findall(r"\d+", re.sub(r"<!-- .+ -->\n(.+\n)*", "", section))


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        text = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            assert not anchor or anchor in anchors(path), (page.name, target, anchor)
