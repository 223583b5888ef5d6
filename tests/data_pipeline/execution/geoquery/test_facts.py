import pytest

from data_pipeline.entities import Entry
from data_pipeline.errors import InputError
from data_pipeline.execution.geoquery import entries
from data_pipeline.execution.geoquery.facts import read_relations
from data_pipeline.formalisms import Terms, tree


@pytest.mark.parametrize(
    "line",
    [
        "name,population",
        "town('avon','av','ash',1).",
        "city('avon','av','ash').",
        "city('avon','av','ash',many).",
        "river('long',800,'avon').",
        "river('long',800,[1]).",
        "river('long',800,['avon'",
        "city(X) :- town(X).",
    ],
)
def test_a_line_that_is_no_fact_is_named(tmp_path, line):
    path = tmp_path / "facts.pl"
    path.write_text(f"country('usa',1,1).\n\n{line}\n")
    with pytest.raises(InputError, match=r"facts\.pl, line 3: "):
        read_relations(path)


def test_a_file_without_facts_is_refused(tmp_path):
    (tmp_path / "facts.pl").write_text("% Nothing yet.\n")
    with pytest.raises(InputError, match="has no facts"):
        read_relations(tmp_path / "facts.pl")


def test_a_file_saved_on_windows_reads_the_same(fact_base, tmp_path):
    copy = tmp_path / "windows.pl"
    copy.write_text(fact_base.read_text(), encoding="utf-16", newline="\r\n")
    assert read_relations(copy) == read_relations(fact_base)


def test_entries_have_the_kinds_of_the_names_in_a_query(fact_base):
    query = "f(stateid(avon), riverid(avon), cityid(cedar, _), placeid('st. tor'), countryid(usa))"
    names = {Entry(e.phrase, e.phrase, e.kind) for e in tree.entities(Terms().parse(query))}
    assert names | {Entry("new brent", "nb", "city_qualifier")} <= set(entries(fact_base))
