"""Batched beam search, for any decoder that can step on a state. Greedy search is a beam of 1."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PyTree

from data_pipeline.batches import END, PAD
from semtag_jax.layers.sizes import LENGTH_CHECKS

# (memory, state, previous tokens, position) -> (log-probabilities, state), with the batch first.
DecoderStep = Callable[[PyTree, PyTree, Array, Array], tuple[Array, PyTree]]

# A hypothesis that repeats itself would run to the limit. So it is dropped when it is this many
# nats behind a finished one, or behind at all when it reaches one of `LENGTH_CHECKS`.
_HOPELESS = 20.0
_STEPS_IN_A_ROUND = 8


class Beams(NamedTuple):
    """Hypotheses, most probable first. An unused place has a log-probability of −inf.

    A finished hypothesis ends with END, then PAD. During a search, only the last token is held.
    """

    tokens: Int[Array, "b k *length"]
    log_probs: Float[Array, "b k"]
    finished: Bool[Array, "b k"]

    @property
    def running(self) -> Bool[Array, " b"]:
        return jnp.any(~self.finished & (self.log_probs > -jnp.inf), axis=1)


def beam_search(
    step: DecoderStep,
    memory: PyTree,
    state: PyTree,
    *,
    beam_size: int,
    length: int,
    used: Bool[Array, "#b #k"] | bool = True,
    group_size: int | None = None,
) -> Beams:
    """Runs until each example's `beam_size` hypotheses end or have `length` tokens, END included.

    Args:
        step: The decoder.
        memory: What it only reads, which the hypotheses of an example share.
        state: What it changes, which is reordered with the beams.
        beam_size: The places in a beam.
        length: The most steps.
        used: The places that may hold a hypothesis.
        group_size: How many examples step together. Every few steps, those that are still running
            form new groups, so that little is spent on those that have ended.
    """
    shape = len(jax.tree.leaves(state)[0]), beam_size
    size, used = min(group_size or shape[0], shape[0]), jnp.broadcast_to(used, shape)
    places = jnp.arange(beam_size)
    step_beams = jax.vmap(step, (None, 1, 1, None), 1)

    def advance(group: Array | slice, first: ArrayLike, last: ArrayLike, search: PyTree) -> PyTree:
        """Steps some examples from `first` until they end or reach `last`, and says where."""
        whole, history = search
        group_memory, group_used, group_search = jax.tree.map(
            lambda x: x[group], (memory, used, whole)
        )

        def once(carry: PyTree) -> PyTree:
            position, (beams, state), history = carry
            log_probs, state = step_beams(group_memory, state, beams.tokens, position)
            beams, parents = _extend(beams, log_probs, group_used, position + 1)
            if beam_size > 1:
                state = jax.tree.map(lambda x: x[np.arange(size)[:, None], parents], state)
            history = history.at[position, group].set(jnp.stack([beams.tokens, parents], axis=1))
            return position + 1, (beams, state), history

        def goes_on(carry: PyTree) -> Array:
            position, (beams, _), _ = carry
            return (position < last) & beams.running.any()

        position, group_search, history = jax.lax.while_loop(
            goes_on, once, (first, group_search, history)
        )
        whole = jax.tree.map(lambda x, new: x.at[group].set(new), whole, group_search)
        return position, (whole, history)

    def one_round(carry: PyTree) -> PyTree:
        first, search = carry
        (beams, _), _ = search
        running, last = beams.running, jnp.minimum(first + _STEPS_IN_A_ROUND, length)
        (order,) = jnp.nonzero(running, size=len(running))

        def one_group(index: Array, search: PyTree) -> PyTree:
            # The last is filled up with copies of one example, which stay alike.
            places = jnp.minimum(index * size + np.arange(size), running.sum() - 1)
            return advance(order[places], first, last, search)[1]

        groups = -(-running.sum() // size)
        return last, jax.lax.fori_loop(0, groups, one_group, search)

    def search_goes_on(carry: PyTree) -> Array:
        position, ((beams, _), _) = carry
        return (position < length) & beams.running.any()

    log_probs = jnp.where(used & (places == 0), 0, -jnp.inf).astype(jnp.float32)
    empty = Beams(jnp.full(shape, END), log_probs, jnp.zeros(shape, bool))
    state = jax.tree.map(lambda x: jnp.repeat(x[:, None], beam_size, axis=1), state)
    history = jnp.tile(jnp.stack([jnp.full(beam_size, PAD), places]), (length, shape[0], 1, 1))
    search = (empty, state), history
    if size == shape[0]:  # One group needs no rounds, which take long to compile.
        steps, search = advance(slice(None), 0, length, search)
    else:
        steps, search = jax.lax.while_loop(search_goes_on, one_round, (0, search))
    (beams, _), history = search
    return beams._replace(tokens=_traced_back(history, steps))


def _extend(
    beams: Beams, log_probs: Float[Array, "b k v"], used: Bool[Array, "b k"], length: Array
) -> tuple[Beams, Int[Array, "b k"]]:
    """Returns the best hypotheses of `length` tokens, and the place of the one each continues."""
    (batch_size, beam_size, _), ids = log_probs.shape, jnp.arange(log_probs.shape[-1])
    log_probs = jnp.where(beams.finished[..., None], jnp.where(ids == PAD, 0, -jnp.inf), log_probs)
    candidates = (beams.log_probs[..., None] + log_probs).reshape(batch_size, -1)
    totals, choices = jax.lax.top_k(candidates, beam_size)
    totals = jnp.where(used, totals, -jnp.inf)
    parents, tokens = jnp.divmod(choices, len(ids))
    finished = jnp.take_along_axis(beams.finished, parents, axis=1) | (tokens == END)
    best = jnp.max(totals, axis=1, keepdims=True, where=finished, initial=-jnp.inf)
    overtaken = jnp.any(length == np.array(LENGTH_CHECKS)) & finished[:, :1] & ~finished
    totals = jnp.where((totals < best - _HOPELESS) | overtaken, -jnp.inf, totals)
    return Beams(tokens, totals, finished), parents


def _traced_back(history: Int[Array, "length b 2 k"], steps: Array) -> Int[Array, "b k length"]:
    """Returns whole hypotheses, given the token and the parent that each place had at each step."""
    length, batch_size, _, beam_size = history.shape

    def back(done: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        (tokens, places), position = carry, steps - 1 - done
        token_and_parent = jnp.take_along_axis(history[position], places[:, None], axis=-1)
        return tokens.at[..., position].set(token_and_parent[:, 0]), token_and_parent[:, 1]

    places = jnp.tile(jnp.arange(beam_size), (batch_size, 1))
    return jax.lax.fori_loop(0, steps, back, (jnp.full((*places.shape, length), PAD), places))[0]
