import json
import pathlib
import re

import pytest

from benchmarks import results_tables

ROOT = pathlib.Path(__file__).parents[1]


@pytest.mark.parametrize("path", results_tables.PAGES, ids=lambda path: path.name)
def test_the_published_figures_agree_with_the_records(path):
    assert results_tables.page(path) == path.read_text(encoding="utf-8")


def test_a_cell_holds_its_seeds_in_order_and_each_once(tmp_path, monkeypatch):
    def write(name, seed):
        record = {"seed": seed, "config": {"name": "toy", "presets": ["lstm", "st", "short"]}}
        (tmp_path / f"results/runs/{name}.json").write_text(json.dumps(record))

    monkeypatch.setattr(results_tables, "ROOT", tmp_path)
    (tmp_path / "results/runs").mkdir(parents=True)
    write("toy-10", 10)
    write("toy-2", 2)
    assert [record["seed"] for record in results_tables.read_cells()["toy", "lstm,st"]] == [2, 10]
    write("toy-again", 2)
    with pytest.raises(ValueError, match=r"toy-again\.json repeats a seed"):
        results_tables.read_cells()


def test_the_readme_states_no_result_but_those_from_the_records():
    section = (
        (ROOT / "README.md").read_text(encoding="utf-8").split("## Results")[1].split("## ")[0]
    )
    assert not re.findall(r"\d+", re.sub(r"<!-- .+ -->\n(.+\n)*", "", section))


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "results/README.md"]:
        text = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            assert not anchor or anchor in anchors(path), (page.name, target, anchor)
