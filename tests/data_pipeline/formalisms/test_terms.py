import pytest

from data_pipeline.errors import MeaningError
from data_pipeline.formalisms import Terms, detection, tree

TERMS = Terms()
PROLOG = "answer(A,(moon(A),\\+orbits(A,B),const(B,planetid('planet nine')),rings(B,0)))"
FUNQL = "answer ( largest ( intersection ( moon ( all ) , near ( craterid ( tycho , luna ) ) ) ) )"


def entities(meaning, terms=TERMS):
    return [(e.kind, e.phrase, e.implies) for e in tree.entities(terms.parse(meaning))]


def normal_form(meaning):
    return tree.normal_form(TERMS.parse(meaning))


def test_symbols_are_the_functors_and_negation():
    assert tree.symbols(TERMS.parse(PROLOG)) == ["moon", "\\+", "orbits", "planetid", "rings"]


def test_an_entity_implies_its_constructor_or_its_predicate():
    assert entities(PROLOG) == [("planet", "planet nine", "planetid"), ("number", "0", "rings")]
    assert entities(FUNQL) == [("crater", "tycho", "craterid"), ("crater_qualifier", "luna", "")]
    assert entities("mass(io)") == [("entity", "io", "")]


@pytest.mark.parametrize("functor", ["paid", "valid", "unpaid", "is_valid", "onGrid", "_liquid"])
def test_a_word_that_ends_in_id_is_a_plain_functor(functor):
    meaning = f"count({functor}(bills))"
    assert entities(meaning, TERMS.fit([meaning])) == [("entity", "bills", "")]


@pytest.mark.parametrize(
    ("functor", "kind"),
    [("stateid", "state"), ("areaid", "area"), ("carid", "car"), ("pa_id", "pa"), ("valId", "val")],
)
def test_a_type_before_id_makes_a_constructor(functor, kind):
    meaning = f"paid({functor}(x))"
    assert entities(meaning, TERMS.fit([meaning])) == [(kind, "x", functor)]


def test_saved_terms_keep_the_types_that_they_were_trained_with():
    fitted = TERMS.fit(["paid(bills)"])
    assert detection.from_json(fitted.to_json()) == fitted
    released = detection.from_json({"name": "terms"})
    assert entities("paid(bills)", released) == [("pa", "bills", "paid")]


@pytest.mark.parametrize("name", ["red spot", "Red Spot", "Io", "st. john's", "s/2004 n-1", "火星"])
def test_an_atom_may_have_several_words_capitals_or_punctuation(name):
    assert entities(f"mass(moonid({name}))") == [("moon", name, "moonid")]


def test_capitalised_words_are_variables_where_they_recur():
    meaning = "answer(Moon, orbits(Moon, mars))"
    assert entities(meaning, TERMS.fit([meaning])) == [("entity", "mars", "orbits")]
    assert not TERMS.fit(["mass(moonid(Io))"]).named_variables


@pytest.mark.parametrize(
    "meaning", [PROLOG, FUNQL, "f(a, g(b)).", "f ( g ( 'a', _ ) , ' b c ' )", "f([a, b], X > 2)"]
)
def test_a_fitted_formalism_writes_the_users_notation(meaning):
    fitted = TERMS.fit([meaning])
    assert fitted.write(fitted.tokenize(meaning)) == meaning


@pytest.mark.parametrize(
    ("training", "one_word", "two_words"),
    [
        ("f('io', 'a b')", "'pan'", "'red spot'"),
        ("f(io, 'a b')", "pan", "'red spot'"),
        ("f ( io , ' a b ' )", "pan", "' red spot '"),
        ("f(io, a b)", "pan", "red spot"),
        ("f(io)", "pan", "'red spot'"),
    ],
)
def test_constants_are_quoted_as_in_training(training, one_word, two_words):
    fitted = TERMS.fit([training])
    for like in tree.entities(fitted.parse(training)):
        assert fitted.constant("pan", like) == one_word
        assert fitted.constant("red spot", like) == two_words


def test_goals_and_set_operations_commute_but_arguments_do_not():
    assert normal_form("f(A,(a(A),b(A,B);c(A)))") == normal_form("f(X,(c(X);b(X,A),a(X)))")
    assert normal_form("intersection(a,b)") == normal_form("intersection(b,a)")
    assert normal_form("exclude(a,b)") != normal_form("exclude(b,a)")


def test_variables_are_lettered_as_they_first_occur():
    renamed = TERMS.canonical(TERMS.parse("f(X, _, g(A, X))"))
    assert TERMS.write(tree.tokens(renamed)) == "f(A, _, g(B, A))"


@pytest.mark.parametrize("meaning", ["", "f(a", "f(a]", "f(a,)", "f(a) g(b)", "()", "f('a)", "a ="])
def test_malformed_terms_are_refused(meaning):
    with pytest.raises(MeaningError):
        TERMS.parse(meaning)
