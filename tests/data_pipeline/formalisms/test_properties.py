"""Hypothesis searches for meanings, and for garbage, that a formalism mishandles."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_pipeline.errors import MeaningError
from data_pipeline.formalisms import LambdaCalculus, Sql, TableSql, Terms, Tokens, tree
from data_pipeline.formalisms.table_sql import AGGREGATORS, OPERATORS, Condition, Query
from tests.data_pipeline.formalisms.test_formalism import LAMBDA, SQL, TERMS, TOKENS, sample

PIECES = [*"aAeEr_01 \n()[]'\"`\\,;.:$#@&|%-+*/=<>!~é", "$$", " AS ", " alias0", "--", "$0", " :e"]
TEXT = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=6).map("".join)
NAME = TEXT.filter(str.strip)
CONDITIONS = st.lists(st.builds(Condition, NAME, st.sampled_from(OPERATORS), NAME), max_size=2)


def of(grammar):
    return st.integers(0, 2**32).map(
        lambda seed: sample(grammar, random.Random(seed), depth=seed % 4 + 1)
    )


MEANINGS = {
    LambdaCalculus(): of(LAMBDA),
    LambdaCalculus(spaced=False): of(LAMBDA),
    Sql(): of(SQL),
    Sql("mysql", style="=_ _= (_ _)", lower_case="from max select"): of(SQL),
    Sql("postgres"): of(SQL | {"C": ["tags", "m.doc #>> 'a'", "$$a b$$"]}),
    Terms(): of(TERMS),
    Tokens(): of(TOKENS),
    TableSql(): st.builds(Query, st.sampled_from(AGGREGATORS), NAME, CONDITIONS.map(tuple)).map(
        Query.write
    ),
}
each_formalism = pytest.mark.parametrize("formalism", MEANINGS, ids=lambda f: f.name)


@each_formalism
@given(data=st.data())
def test_printing_and_parsing_round_trip(formalism, data):
    meaning = data.draw(MEANINGS[formalism])
    parsed = formalism.parse(meaning)
    fitted = formalism.fit([meaning])
    assert tree.tokens(parsed) == formalism.tokenize(meaning)
    assert formalism.parse(fitted.write(tree.tokens(parsed))) == parsed
    assert formalism.assemble(tree.tokens(parsed)) == parsed
    canonical = fitted.parse(fitted.write(tree.tokens(fitted.canonical(fitted.parse(meaning)))))
    assert fitted.normal_form(canonical) == fitted.normal_form(fitted.parse(meaning))


@each_formalism
@given(data=st.data(), junk=TEXT, start=st.integers(0, 60), length=st.sampled_from([0, 1, 5, 999]))
def test_any_string_gives_a_tree_that_round_trips_or_a_meaning_error(
    formalism, data, junk, start, length
):
    meaning = data.draw(MEANINGS[formalism])
    for text in (junk, meaning[:start] + junk + meaning[start + length :]):
        try:
            tokens = tree.tokens(formalism.parse(text))
        except MeaningError:
            continue
        assert tokens == formalism.tokenize(text)
        assert tree.tokens(formalism.parse(formalism.write(tokens))) == tokens
