import json

import pytest

from data_pipeline.execution.geoquery import GeoQueryExecutor
from data_pipeline.execution.geoquery.types import FactTypes


@pytest.fixture
def types(fact_base):
    signatures = GeoQueryExecutor(fact_base).types().signatures
    return FactTypes(json.loads(json.dumps(signatures)))


@pytest.mark.parametrize(
    "term",
    [
        "state(next_to_2(stateid('isle')))",  # No state borders it.
        "count(major(city(loc_2(smallest(state(all))))))",
        "sum(len(river(traverse_2(countryid('usa')))))",
        "capital_1(largest_one(density_1(state(all))))",
        "capital(loc_2(most(state(traverse_1(river(all))))))",
        "exclude(river(all),traverse_2(stateid('avon')))",
        "place(elevation_2(0))",
        "population_1(cityid('ash',_))",
        "river(longer(riverid('avon')))",
        "state(unheard_of(river(all)))",
    ],
)
def test_a_query_whose_types_fit_has_no_fault_even_if_it_finds_nothing(types, term):
    assert types.faults(f"answer({term})") == 0


@pytest.mark.parametrize(
    "term",
    [
        "state(highest(place(all)))",
        "count(river(population_1(stateid('avon'))))",
        "river(traverse_2(riverid('avon')))",
        "state(loc_1(longest(city(all))))",
        "largest_one(state(all))",
        "smallest_one(len(city(all)))",
        "most(state(all))",
        "most(population_1(state(all)))",
        "sum(state(all))",
        "intersection(river(all),lake(all))",
    ],
)
def test_one_wrong_argument_is_one_fault(types, term):
    assert types.faults(f"answer({term})") == 1


def test_faults_add_up(types):
    assert types.faults("answer(lake(longest(state(all))))") == 2


@pytest.mark.parametrize("query", ["answer(A,(state(A),river(A)))", "answer(", "state(river(all))"])
def test_what_is_not_funql_has_no_fault(types, query):
    assert types.faults(query) == 0
