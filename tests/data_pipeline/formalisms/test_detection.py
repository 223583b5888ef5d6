import pytest

from data_pipeline.formalisms import LambdaCalculus, Tokens, detect

MEANINGS = [
    ("lambda", "( lambda $0 e ( moon $0 ) )"),
    ("lambda", "(mass:<m,i> io:m)"),
    ("lambda", "( select ( moon ) )"),
    ("sql", "select name from moon"),
    ("sql", "SELECT COUNT(*) FROM moon;"),
    ("terms", "answer(A,moon(A))"),
    ("terms", "select ( moon ( all ) )"),
    ("tokens", "SPIN SPIN STOP"),
    ("tokens", "STOP"),
    ("tokens", "aim ( io ) then zoom ( 3 )"),
]


@pytest.mark.parametrize(("name", "meaning"), MEANINGS)
def test_a_few_malformed_rows_do_not_change_the_answer(name, meaning):
    assert detect([meaning]).name == name
    assert detect(["SELECT (", "", *[meaning] * 5, "( a b )"]).name == name


def test_the_result_is_fitted():
    assert detect(["(mass io)"]) == LambdaCalculus(spaced=False)


def test_the_dialect_is_the_one_that_reads_most():
    assert detect(["SELECT TOP 3 name FROM moon"]).dialect == "tsql"


def test_no_meanings_are_plain_tokens():
    assert detect([]) == Tokens()
