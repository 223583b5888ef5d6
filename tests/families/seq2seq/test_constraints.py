import jax
import jax.numpy as jnp
import numpy as np
import pytest

from data_pipeline.batches.encoding import Instance, Vocabularies
from data_pipeline.batches.vocabulary import END, PAD, RESERVED, UNKNOWN
from semtag_jax.families.seq2seq import constraints
from semtag_jax.families.seq2seq.grammar import Grammar

WALKS, LENGTH = 1000, 24
# Meanings, and the rules that a walk can break. Their automaton have equal shapes, to compile once.
LANGUAGES = {
    "lambda": (
        ["( all $0 ( and ( f $0 ) ( all $1 ( g $1 c0 c1 ) ) ) )", "( g c0 )", "( and a b c )"],
        {"brackets", "end", "arity", "scope", "marker"},
    ),
    "terms": (
        ["all ( $0 , and ( f ( ) , g ( [ c0 , $0 ] , c1 , c1 ) ) )", "g ( c0 ) ."],
        {"brackets", "arity", "scope", "marker"},
    ),
}


def learn(meanings, markers=(("c0", "c0"), ("c1", "c1"))):
    instances = [
        Instance(("c0", "c1"), tuple(meaning.split()), ("all", "f", "g"), markers=markers)
        for meaning in meanings
    ]
    grammar = Grammar.learn(instances, variables={"$0", "$1"})
    vocabularies = Vocabularies.of(instances)
    return grammar, vocabularies, constraints.automaton(grammar, vocabularies)


@jax.jit
def walk(automaton, word_ids, preferences, unchecked):
    """Writes the preferred one of the allowed tokens, or of them all where unchecked."""

    def one(preferences, unchecked):
        def step(carry, inputs):
            (state, previous), (preference, is_unchecked) = carry, inputs
            state = constraints.advance(automaton, state, previous)
            mask = constraints.allowed(automaton, state)
            token = jnp.argmax(jnp.where(mask | is_unchecked, preference, -jnp.inf))
            return (state, token), (token, mask)

        first = constraints.start(automaton, word_ids, LENGTH), jnp.int32(END)
        return jax.lax.scan(step, first, (preferences, unchecked))[1]

    return jax.vmap(one)(preferences, unchecked)


@pytest.mark.parametrize("language", LANGUAGES)
def test_random_walks_never_stick_and_agree_with_the_plain_rules(language):
    meanings, rules = LANGUAGES[language]
    grammar, vocabularies, automaton = learn(meanings)
    rng = np.random.default_rng(0)
    preferences = rng.gumbel(size=(WALKS, LENGTH, len(automaton.closer)))
    preferences[..., vocabularies.tokens.encode("()]")] += 1
    preferences[..., [PAD, UNKNOWN]] = -np.inf
    unchecked = rng.random((WALKS, LENGTH)) < 0.15
    word_ids = vocabularies.words.encode(["c0", "unheard", None])
    walks, masks = jax.device_get(walk(automaton, word_ids, preferences, unchecked))
    assert masks.any(axis=-1).all()
    assert not masks[..., [PAD, UNKNOWN]].any()

    found = set()
    for ids, mask in zip(walks, masks, strict=True):
        if END in ids:
            end = list(ids).index(END)
            rule = grammar.violation(["c0"], vocabularies.tokens.decode(ids[:end], ["copied"]))
            assert mask[np.arange(end + 1), ids[: end + 1]].all() == (rule is None)
            found.add(rule)
    assert found == {None, *rules}


@pytest.mark.parametrize(
    "meaning",
    [
        "( all $0 ( and ( all $0 ( f $0 ) ) ( f $0 ) ) )",
        "( and " + "c0 " * (LENGTH - 4) + ")",
        "( " * (LENGTH // 2 - 1) + ") " * (LENGTH // 2 - 1),
    ],
)
def test_shadowed_long_and_deep_meanings_are_allowed(meaning):
    _, vocabularies, automaton = learn(LANGUAGES["lambda"][0])
    ids = [*vocabularies.tokens.encode(meaning.split()), END]
    preferences = np.zeros((WALKS, LENGTH, len(automaton.closer)))
    preferences[:, np.arange(len(ids)), ids] = 1
    word_ids = vocabularies.words.encode(["c0", None, None])
    walks, _ = walk(automaton, word_ids, preferences, np.zeros((WALKS, LENGTH), bool))
    assert np.asarray(walks)[0, : len(ids)].tolist() == ids


def test_reserved_ids_change_nothing():
    _, vocabularies, automaton = learn(LANGUAGES["lambda"][0])
    advance = jax.jit(constraints.advance)
    state = jax.jit(constraints.start, static_argnums=2)(automaton, np.array([RESERVED]), LENGTH)
    for token in vocabularies.tokens.encode(["(", "f", "c0", ")"]):
        for reserved in np.int32([END, PAD]):
            jax.tree.map(np.testing.assert_array_equal, advance(automaton, state, reserved), state)
        state = advance(automaton, state, token)


def test_a_grammar_without_rules_allows_every_token_and_a_copied_one():
    grammar, vocabularies, automaton = learn(["f g"], markers=())
    mask = jax.jit(lambda t: constraints.allowed(t, constraints.start(t, np.array([PAD]), 1)))
    assert grammar == Grammar()
    assert np.flatnonzero(mask(automaton)).tolist() == list(
        range(END, len(vocabularies.tokens) + 1)
    )
