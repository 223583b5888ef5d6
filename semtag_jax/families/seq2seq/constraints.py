"""A `Grammar` as a pushdown automaton on token ids, for one hypothesis. Batch with `jax.vmap`.

It accepts the meanings in which `Grammar.violation` finds nothing. Whatever it has allowed can
still be completed, and it always allows some token, even after one that it did not allow.
"""

from collections.abc import Collection
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Int

from data_pipeline.batches import END, PAD, RESERVED, Vocabularies
from data_pipeline.formalisms.formalism import MAX_DEPTH
from semtag_jax.families.seq2seq.grammar import COMMA, Grammar

_NEVER = np.iinfo(np.int32).max


class Automaton(NamedTuple):
    """The rules, for v tokens of which g are guarded: the variables and the markers.

    The last of the v stands for any token outside the vocabulary, which a parser may copy.
    """

    closer: Int[Array, " v"]  # PAD for a token that opens nothing.
    closes: Bool[Array, " v"]  # END counts, as it closes the outside of all brackets.
    counts: Bool[Array, " v"]  # Whether the token adds an argument to those there are.
    arities: Bool[Array, "v a"]  # Whether a head's bracket may close. The last column is all true.
    max_arity: Int[Array, " v"]
    binds: Bool[Array, " v"]
    is_variable: Bool[Array, " v"]
    guard: Int[Array, " v"]  # From 1 to g, or 0 for a token that has none.
    words: Int[Array, " g"]  # The word that lifts each guard, or −1 for a variable.
    single: Bool[Array, ""]
    head_inside: Bool[Array, ""]

    def start(self, words: Int[Array, "b n"], length: int) -> "Prefix":
        """With `step`, this makes it the `inference.Rules` of a batch."""
        return jax.vmap(lambda row: start(self, row, min(length, MAX_DEPTH)))(words)

    def step(
        self, state: "Prefix", previous: Int[Array, " b"], ids: Int[Array, " t"]
    ) -> tuple["Prefix", Bool[Array, "b t"]]:
        copied = len(self.closer) - 1
        state = jax.vmap(advance, (None, 0, 0))(self, state, previous.clip(0, copied))
        return state, jax.vmap(allowed, (None, 0))(self, state)[:, ids.clip(0, copied)]


class Prefix(NamedTuple):
    """What the rules need to know of a hypothesis."""

    # The closer, head and arity of each open bracket. Arity is −1 while the head is still to come.
    stack: Int[Array, "length+1 3"]
    depth: Int[Array, ""]
    previous: Int[Array, ""]
    lifted: Int[Array, " g+1"]  # The depth from which each guarded token may be written.


def automaton(grammar: Grammar, vocabularies: Vocabularies) -> Automaton:
    """Numbers a grammar by the vocabularies of the instances that it was learned from."""
    tokens = vocabularies.tokens.decode(range(len(vocabularies.tokens) + 1))

    def among(chosen: Collection[str]) -> np.ndarray:
        return np.array([token in chosen for token in tokens])

    width = max(map(max, grammar.arities.values()), default=0) + 1
    arities = np.ones((len(tokens), width), bool)
    max_arity = np.full(len(tokens), _NEVER, np.int32)
    heads = vocabularies.tokens.encode(grammar.arities)
    for head, seen in zip(heads, grammar.arities.values(), strict=True):
        max_arity[head] = max(seen)
        # Larger arities stay true: a dropped beam can reach one, and its mask must not be empty.
        arities[head, : max(seen)] = np.isin(np.arange(max(seen)), seen)
    guards = {token: i for i, token in enumerate([*grammar.markers, *grammar.variables], 1)}
    marker_words = vocabularies.words.encode(grammar.markers.values())
    arrays = {
        "closer": vocabularies.tokens.encode(grammar.brackets.get(t or "") for t in tokens),
        "closes": among(grammar.brackets.values()) | (np.arange(len(tokens)) == END),
        "counts": among([COMMA]) | grammar.head_inside,
        "arities": arities,
        "max_arity": max_arity,
        "binds": among(grammar.binders),
        "is_variable": among(grammar.variables),
        "guard": np.array([guards.get(token or "", 0) for token in tokens], np.int32),
        "words": np.pad(marker_words, (0, len(grammar.variables)), constant_values=-1),
        "single": np.array(grammar.single),
        "head_inside": np.array(grammar.head_inside),
    }
    return Automaton(**jax.device_put(arrays))


def start(automaton: Automaton, word_ids: Int[Array, " n"], length: int) -> Prefix:
    """Returns the state before the first token, for `length` open brackets. Words may be padded."""
    spoken = jnp.any(automaton.words[:, None] == word_ids, axis=1)
    return Prefix(
        stack=jnp.tile(jnp.array([END, PAD, 0], jnp.int32), (length + 1, 1)),
        depth=jnp.int32(0),
        previous=jnp.int32(PAD),
        lifted=jnp.pad(jnp.where(spoken, jnp.int32(0), _NEVER), (1, 0)),
    )


def advance(automaton: Automaton, state: Prefix, token_id: Int[Array, ""]) -> Prefix:
    """Returns the state after a token. A reserved id, such as END or PAD, changes nothing."""
    closer, head, arity = state.stack[state.depth]
    opens, closes = automaton.closer[token_id] != PAD, token_id == closer
    depth = state.depth + opens - closes

    counts = automaton.counts[token_id] | (arity == 0)
    current = [closer, jnp.where(arity < 0, token_id, head), arity + counts]
    opened = [
        automaton.closer[token_id],
        jnp.where(automaton.head_inside, PAD, state.previous),
        jnp.where(automaton.head_inside, -1, 0),
    ]
    # Rows beyond the depth are never read, so the next one is written even if nothing opens.
    rows = jnp.array([current, opened], jnp.int32)
    stack = jax.lax.dynamic_update_slice_in_dim(state.stack, rows, state.depth, axis=0)

    written = jnp.arange(len(state.lifted)) == automaton.guard[token_id]
    lifted = jnp.where(written, jnp.minimum(state.lifted, depth), state.lifted)
    after = Prefix(stack, depth, token_id, jnp.where(lifted > depth, _NEVER, lifted))
    return jax.tree.map(lambda new, old: jnp.where(token_id < RESERVED, old, new), after, state)


def allowed(automaton: Automaton, state: Prefix) -> Bool[Array, " v"]:
    """Returns which tokens may come next. PAD and UNKNOWN never may."""
    closer, head, arity = state.stack[state.depth]
    ids = jnp.arange(len(automaton.closer))
    complete = automaton.arities[head, jnp.minimum(arity, automaton.arities.shape[1] - 1)]
    fits = arity + (automaton.counts | (arity == 0)) <= automaton.max_arity[head]
    binding = automaton.is_variable & automaton.binds[head] & (arity == 0)
    available = (state.lifted[automaton.guard] <= state.depth) | binding
    is_whole = automaton.closes[state.previous] | (automaton.head_inside & (arity > 0))
    ended = automaton.single & (state.depth == 0) & is_whole
    continues = (ids >= RESERVED) & fits & available & ~ended
    return jnp.where(automaton.closes, (ids == closer) & complete, continues)
