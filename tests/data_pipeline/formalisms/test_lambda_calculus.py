import pytest

from data_pipeline.errors import MeaningError
from data_pipeline.formalisms import LambdaCalculus, tree

LAMBDA = LambdaCalculus(marker_pattern=r"([a-z]+)\d")
SPACED = "( lambda $0 e ( and ( moon $0 ) ( orbits $0 pl0 ) ( > ( mass $0 ) ( mass io:_mo ) ) ) )"
TYPED = "(lambda $0:e (and:<t*,t> (moon:<m,t> $0) (near:<m,<p,t>> $0 red_spot:p)))"


def normal_form(meaning):
    return tree.normal_form(LAMBDA.parse(meaning))


def test_symbols_are_the_predicates():
    assert tree.symbols(LAMBDA.parse(SPACED)) == ["moon", "orbits", ">", "mass"]
    assert tree.symbols(LAMBDA.parse(TYPED)) == ["moon:<m,t>", "near:<m,<p,t>>"]


def test_an_entity_implies_a_predicate_whose_other_arguments_are_variables():
    entities = tree.entities(LAMBDA.parse(SPACED))
    assert [(e.kind, e.phrase, e.implies) for e in entities] == [
        ("pl", "pl0", "orbits"),
        ("mo", "io", ""),
    ]


@pytest.mark.parametrize("meaning", [SPACED, TYPED])
def test_a_fitted_formalism_writes_the_users_notation(meaning):
    fitted = LAMBDA.fit([meaning])
    assert fitted.write(fitted.tokenize(meaning)) == meaning


def test_a_name_bound_twice_is_two_variables():
    parsed = LAMBDA.parse("( or ( exists x ( moon x ) ) ( exists x ( ring x ) ) )")
    assert LAMBDA.write(tree.tokens(LAMBDA.canonical(parsed))) == (
        "( or ( exists $0 ( moon $0 ) ) ( exists $1 ( ring $1 ) ) )"
    )


def test_only_and_and_or_commute():
    assert normal_form("( and ( a $0 ) ( b $0 ) )") == normal_form("( and ( b $x ) ( a $x ) )")
    assert normal_form("( > a b )") != normal_form("( > b a )")


def test_a_constant_takes_the_type_of_its_model():
    (like,) = tree.entities(LAMBDA.parse(TYPED))
    assert like.phrase == "red spot"
    assert LAMBDA.constant("dark spot", like) == "dark_spot:p"


@pytest.mark.parametrize(
    ("meaning", "cause"),
    [("( a", "never closed"), ("a )", "closes nothing"), ("( )", "empty"), ("a b", "found 2")],
)
def test_errors_name_the_cause(meaning, cause):
    with pytest.raises(MeaningError, match=cause):
        LAMBDA.parse(meaning)
