import dataclasses
import json

import pytest

from data_pipeline.batches.encoding import Instance
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.corpora import CORPORA
from data_pipeline.entities import markers
from data_pipeline.entities.utterances import Preprocessed
from data_pipeline.formalisms import tree
from semtag_jax.families.seq2seq.grammar import Grammar


def learn(meanings, symbols="", variables=""):
    instances = [Instance((), tuple(m.split()), tuple(symbols.split())) for m in meanings]
    return Grammar.learn(instances, variables=variables.split())


def violation(grammar, meaning, utterance=""):
    return grammar.violation(utterance.split(), meaning.split())


LAMBDA = learn(
    [
        "( lambda $0 ( or ( cat $0 ) ( not ( eats $0 fish ) ) ) )",
        "( count $0 ( exists $1 ( and ( eats $0 $1 ) ( eats $1 ) ) ) )",
    ],
    symbols="or cat not eats count",
    variables="$0 $1",
)
TERMS = learn(
    ["answer ( both ( cat ( all ) , eats ( [ fish , mice ] , _ ) ) )"], symbols="both cat eats"
)


@pytest.mark.parametrize(
    ("meaning", "rule"),
    [
        ("( count $1 ( eats fish $1 ) )", None),
        ("( cat fish", "brackets"),
        (")", "brackets"),
        ("( cat fish ) ( cat fish )", "end"),
        ("fish ( cat fish )", "end"),
        ("( cat fish fish )", "arity"),
        ("( eats )", "arity"),
        ("( not ( cat fish ) ( cat fish ) )", "arity"),
        ("( cat $0 )", "scope"),
        ("( lambda $0 $1 )", "scope"),
        ("( and ( exists $0 ( cat $0 ) ) ( cat $0 ) )", "scope"),
        ("( exists $0 ( and ( exists $0 ( cat $0 ) ) ( cat $0 ) ) )", None),
    ],
)
def test_the_first_broken_rule_is_named(meaning, rule):
    assert violation(LAMBDA, meaning) == rule


@pytest.mark.parametrize(
    ("meaning", "rule"),
    [
        ("eats ( cat ( all ) , [ fish , fish , mice ] )", None),
        ("cat ( )", "arity"),
        ("cat ( all , all )", "arity"),
        ("eats ( [ fish , mice ] )", "arity"),
        ("cat ( [ fish ) ]", "brackets"),
    ],
)
def test_commas_count_the_arguments_of_a_term(meaning, rule):
    assert violation(TERMS, meaning) == rule


def test_neither_length_nor_depth_is_bounded():
    assert not violation(LAMBDA, "( or " + "( cat fish ) " * 99 + ")")
    assert not violation(LAMBDA, "( and " + "fish " * 99 + ")")
    assert not violation(LAMBDA, "( not " * 999 + "fish" + " )" * 999)
    assert not violation(TERMS, "both ( " + "cat ( all ) , " * 99 + "all )")
    assert not learn(["( say a )", "( say a b )", "( say a b c )"], "say").arities


def test_short_chains_of_terms_do_not_rule_out_branching_ones():
    grammar = learn(["ask ( cat ( all ) )", "ask ( big ( dog ( all ) ) )"], symbols="cat dog big")
    assert not violation(grammar, "ask ( both ( cat ( all ) , big ( dog ( all ) ) ) )")
    assert violation(grammar, "ask ( cat ( all , all ) )") == "arity"


def test_brackets_that_only_group_give_no_arities():
    grammar = learn(["SELECT name WHERE ( age > 1 OR size > 1 ) ;"], symbols="name age size")
    assert grammar == Grammar(brackets={"(": ")"})


def test_one_counterexample_turns_off_its_rule_alone():
    grammar = learn(["( all $0 ( eats $0 $1 ) )", "( cat ] )"], "all eats cat", "$0 $1")
    assert grammar.arities
    assert not grammar.variables
    assert learn(["( a [ )", "( [ a ] )"]).brackets == {"(": ")"}
    assert learn(["( a )", "a )"]) == Grammar()


def test_a_marker_needs_its_word_unless_training_wrote_it_unspoken():
    spoken = Instance(("c0", "c1"), ("'c0'", "'c1'"), markers=(("'c0'", "c0"), ("'c1'", "c1")))
    grammar = Grammar.learn([spoken, Instance(("home",), ("'c1'",))], variables=())
    assert violation(grammar, "'c0'", "to c1") == "marker"
    assert not violation(grammar, "'c0' 'c1'", "to c0")


def test_a_grammar_survives_json():
    assert Grammar(**json.loads(json.dumps(dataclasses.asdict(LAMBDA)))) == LAMBDA


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("geo_lambda", "brackets single head_inside arities variables binders markers"),
        ("geo_funql", "brackets single arities"),
        ("geo_sql", "brackets markers"),
    ],
)
def test_no_rule_rejects_a_training_meaning(corpora, name, rules):
    train = CORPORA[name].load("query", 0)["train"]
    preprocessor = Preprocessor(markers.declared(CORPORA[name].formalism, train), Preprocessed())
    instances = [preprocessor.instance(pair) for pair in train]
    meanings = map(preprocessor.parse, {pair.meaning for pair in train})
    leaves = (leaf for meaning in meanings for leaf in tree.leaves(meaning))
    variables = {leaf.token for leaf in leaves if leaf.role is tree.Role.VARIABLE}
    grammar = Grammar.learn(instances, variables=variables)
    assert [rule for rule, on in dataclasses.asdict(grammar).items() if on] == rules.split()
    assert not any(grammar.violation(i.words, i.tokens) for i in instances)
