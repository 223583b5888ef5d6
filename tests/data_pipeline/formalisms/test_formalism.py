"""Properties that every formalism has."""

import json
import random

import pytest

from data_pipeline.errors import MeaningError
from data_pipeline.formalisms import LambdaCalculus, Sql, Terms, Tokens, detection, tree
from data_pipeline.formalisms.formalism import MAX_DEPTH, MAX_TOKENS

# Each grammar maps a nonterminal to its expansions, of which the first ends the recursion.
LAMBDA = {
    "S": ["( lambda $0 e {P} )", "( count $1 {P} )", "(lambda $0:e {P})", "( size {E} )"],
    "P": ["( near $0 {E} )", "( and {P} {P} )", "(or:<t*,t> {P} {P})", "( exists $1 {P} )"],
    "E": ["pl0", "red_spot:_pl", '"Io (moon)":n', "42", "$0", "{S}"],
}
SQL = {
    "S": ["SELECT {C} FROM moon AS m", "select max({C}), {C} from {T}, {T} where {P}"],
    "T": ["MOON AS MOONalias0", "probe p", "( {S} ) AS d", "probe JOIN moon m ON {P}"],
    "C": ["mass", "m.name", "MOONalias0.MASS", "`odd name`", "CASE WHEN {P} THEN 1 ELSE 0 END"],
    "P": ["{C} = {V}", "{P} AND {P}", "({P} or {P})", "{C} BETWEEN 1 AND {V}", "{C} IN ({S})"],
    "V": ["7", "-2.5", "'red spot'", "'o''clock -- ('", '"name0"', "mass0"],
}
TERMS = {
    "S": ["answer(A,{G})", "answer ( A , {G} )", "answer({G})."],
    "G": ["moon(A)", "({G}, {G})", "({G} ; {G})", "\\+ {G}", "near(B, {E})", "B >= 3"],
    "E": ["io", "moonid('red spot', _)", "probeid(new horizons)", "'it''s'", "[a, {E}]"],
}
TOKENS = {"S": ["SPIN", "{S} {S}", 'say "red spot" {S}', "[ wait 3 ] {S}"]}

CASES = [
    (LambdaCalculus(), LAMBDA),
    (LambdaCalculus(spaced=False), LAMBDA),
    (Sql(), SQL),
    (Sql("mysql", style="=_ _= (_ _)", lower_case="from max select"), SQL),
    (Terms(), TERMS),
    (Terms(style="(_ ,_ =_ _( _) _, _=", quoting="never"), TERMS),
    (Terms(style="", padded=True), TERMS),
    (Tokens(), TOKENS),
]
each_formalism = pytest.mark.parametrize(("formalism", "grammar"), CASES, ids=lambda c: str(c)[:6])


def sample(grammar, generator, symbol="S", depth=5):
    first, *rest = (generator.choice(grammar[symbol]) if depth > 0 else grammar[symbol][0]).split(
        "{"
    )
    return first + "".join(sample(grammar, generator, r[0], depth - 1) + r[2:] for r in rest)


def meanings(grammar, count=100):
    generator = random.Random(0)
    return [sample(grammar, generator) for _ in range(count)]


def damaged(grammar, count=300):
    generator = random.Random(1)
    for meaning in meanings(grammar, count):
        pieces = list(meaning) if generator.random() < 0.5 else [f"{w} " for w in meaning.split()]
        for _ in range(generator.randint(1, 4)):
            junk = generator.choice([*pieces, *"()[]'\"`\\,;.:$-*/=<\n\0é", ""])
            position = generator.randrange(len(pieces))
            pieces[position : position + generator.randint(0, 1)] = [junk]
        yield "".join(pieces)


@each_formalism
def test_the_tokens_of_a_malformed_string_survive_writing(formalism, grammar):
    for text in ["", *damaged(grammar)]:
        tokens = formalism.tokenize(text)
        assert formalism.tokenize(formalism.write(tokens)) == tokens


@each_formalism
def test_whatever_a_decoder_writes_survives_writing(formalism, grammar):
    vocabulary = sorted({t for meaning in meanings(grammar) for t in formalism.tokenize(meaning)})
    generator = random.Random(2)
    for _ in range(500):
        tokens = generator.choices(vocabulary, k=12)
        assert formalism.tokenize(formalism.write(tokens)) == tokens


@each_formalism
def test_canonical_names_keep_the_normal_form_and_are_stable(formalism, grammar):
    for meaning in meanings(grammar):
        parsed = formalism.parse(meaning)
        tokens = tree.tokens(formalism.canonical(parsed))
        renamed = formalism.parse(formalism.write(tokens))
        assert tree.normal_form(renamed) == tree.normal_form(parsed)
        assert tree.tokens(formalism.canonical(renamed)) == tokens


@each_formalism
@pytest.mark.parametrize(
    "value", ["two words", "O'Hare", 'a "b"', "x); --", "a\\", "A", "3.5", "é"]
)
def test_any_value_becomes_one_entity_token(formalism, grammar, value):
    for meaning in meanings(grammar, 20):
        parsed = formalism.parse(meaning)
        tokens = [
            formalism.constant(value, leaf) if leaf.role is tree.Role.ENTITY else leaf.token
            for leaf in tree.leaves(parsed)
        ]
        assert tree.tokens(formalism.parse(formalism.write(tokens))) == tokens


@each_formalism
def test_fields_survive_json(formalism, grammar):
    fitted = formalism.fit(meanings(grammar))
    fields = json.loads(json.dumps(fitted.to_json()))
    assert detection.from_json(fields) == fitted


@pytest.mark.parametrize(
    ("formalism", "start", "opener", "core"),
    [
        (LambdaCalculus(), "", "( not ", "x"),
        (Terms(), "", "f(", "x"),
        (Sql(), "SELECT a FROM t WHERE ", "(b = 1 AND ", "c = 2"),
        (Sql(), "SELECT ", "abs(", "a"),
        (Sql(), "SELECT a FROM ", "(SELECT a FROM ", "t"),
        (Sql(), "SELECT a FROM t WHERE ", "a IN (SELECT a FROM t WHERE ", "b"),
    ],
)
def test_nesting_works_up_to_the_limit(formalism, start, opener, core):
    def nested(depth):
        return start + opener * depth + core + ")" * depth

    assert tree.template(formalism.canonical(formalism.parse(nested(MAX_DEPTH))))
    with pytest.raises(MeaningError, match="deep"):
        formalism.parse(nested(MAX_DEPTH + 1))


@pytest.mark.parametrize(
    ("formalism", "start", "piece", "end"),
    [
        (LambdaCalculus(), "( and ", "a b ", ")"),
        (Terms(), "f(", "a,", "a)"),
        (Sql(), "SELECT a FROM t WHERE ", "a AND ", "a"),
        (Tokens(), "", "a b ", ""),
    ],
)
def test_length_works_up_to_the_limit(formalism, start, piece, end):
    assert tree.template(formalism.parse(start + piece * (MAX_TOKENS // 2 - 3) + end))
    with pytest.raises(MeaningError, match="limit"):
        formalism.parse(start + piece * MAX_TOKENS + end)
