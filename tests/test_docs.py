import pathlib
import re

from benchmarks import results_tables

ROOT = pathlib.Path(__file__).parents[1]


def test_the_results_tables_agree_with_the_records():
    assert results_tables.page() == results_tables.PAGE.read_text(encoding="utf-8")


def test_every_link_leads_to_a_file():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
