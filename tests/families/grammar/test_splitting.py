import pytest

from data_pipeline.formalisms import Terms, Tokens
from semtag_jax.families.grammar import splitting
from semtag_jax.families.grammar.boundaries import Boundaries
from semtag_jax.families.grammar.rules import Alphabet, Production
from semtag_jax.families.grammar.work import Work


@pytest.mark.parametrize(
    ("rule", "inner", "rest"),
    [
        (("_tha", "HH0"), ("h", "H"), ("_t_a", "110")),
        (("_at_a", "0011"), ("_a", "00"), ("_t_", "01")),
        (("_t_t_", "210"), ("_t_", "10"), ("_t_", "10")),
        (("hth", "HH"), ("h", "H"), ("hth", "HH")),  # Either word could own either token.
        (("_at_", "0001"), ("_a", "00"), ("_at_", "0001")),  # A copy of the gap would be left.
    ],
)
def test_an_inner_rule_is_taken_out_only_where_that_is_safe(rule, inner, rest):
    assert splitting.without(Production(*rule), Production(*inner)) == rest


def pieces(formalism, meanings, variant=0):
    """Returns what a word of the first meaning's question could mean."""
    alphabet = Alphabet.of([["a", "b"], *map(formalism.tokenize, meanings)])
    pairs = [alphabet.pair(["a", "b"], formalism.tokenize(meaning)) for meaning in meanings]
    learned = Boundaries.learn(list(map(formalism.parse, meanings)), alphabet)
    boundaries = learned.variants([pair.target for pair in pairs])[variant]
    inner = splitting.inner_rules(pairs[0], alphabet.encode(["a"]), boundaries, Work(1000))
    return {"".join(alphabet.decode(rule.target)) for rule in inner}


def test_a_phrase_means_a_whole_term_or_part_of_a_list():
    terms = {"f(g(x),y)", "g(x)", "x", "y"}
    assert pieces(Terms(), ["f(g(x),y)"]) == terms
    assert pieces(Terms(), ["f(g(x),y)", "f(x,y,x)"]) == terms | {"g(x),y"}


def test_without_brackets_a_variant_keeps_the_functions_from_standing_alone():
    meanings = ["f x"] * 20
    assert pieces(Tokens(), meanings) == {"f", "x", "fx"}
    assert pieces(Tokens(), meanings, variant=1) == {"x", "fx"}
