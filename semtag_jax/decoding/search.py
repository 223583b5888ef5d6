"""Batched beam search, for any decoder that can step on a state. Greedy search is a beam of 1."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PyTree

from data_pipeline.batches import END, PAD

# (memory, state, previous tokens, position) -> (log-probabilities, state), with the batch first.
Decoder = Callable[[PyTree, PyTree, Array, Array], tuple[Array, PyTree]]

# A hypothesis this many nats behind a finished one is dropped, or a single one that repeats itself
# would keep its whole batch running to the limit.
_HOPELESS = 20.0


class Beams(NamedTuple):
    """Hypotheses, most probable first. An unused place has a log-probability of −inf."""

    tokens: Int[Array, "b k length"]  # A finished hypothesis ends with END, then PAD.
    log_probs: Float[Array, "b k"]
    finished: Bool[Array, "b k"]


def beam_search(
    step: Decoder, memory: PyTree, state: PyTree, *, beam_size: int, length: int
) -> Beams:
    """Runs until every hypothesis has ended or has `length` tokens.

    Args:
        step: The decoder.
        memory: What the decoder reads and never changes.
        state: What it changes, which is reordered with the beams.
        beam_size: The number of hypotheses to keep for each example.
        length: The most tokens to write, END included.
    """
    batch_size = len(jax.tree.leaves(state)[0])
    memory, state = jax.tree.map(lambda x: jnp.repeat(x, beam_size, axis=0), (memory, state))
    shape = batch_size, beam_size
    examples = jnp.arange(batch_size)[:, None]

    def is_running(carry: PyTree) -> Array:
        position, beams, _ = carry
        return (position < length) & jnp.any(~beams.finished & (beams.log_probs > -jnp.inf))

    def extend(carry: PyTree) -> PyTree:
        position, beams, state = carry
        previous = jnp.where(position == 0, END, beams.tokens[..., position - 1])
        log_probs, state = step(memory, state, previous.ravel(), position)
        ids = jnp.arange(log_probs.shape[-1])
        padding = jnp.where(ids == PAD, 0, -jnp.inf)
        log_probs = jnp.where(beams.finished[..., None], padding, log_probs.reshape(*shape, -1))
        candidates = (beams.log_probs[..., None] + log_probs).reshape(batch_size, -1)
        totals, choices = jax.lax.top_k(candidates, beam_size)
        parents, tokens = jnp.divmod(choices, len(ids))
        finished = beams.finished[examples, parents] | (tokens == END)
        best = jnp.max(totals, axis=1, keepdims=True, where=finished, initial=-jnp.inf)
        beams = Beams(
            beams.tokens[examples, parents].at[..., position].set(tokens),
            jnp.where(totals < best - _HOPELESS, -jnp.inf, totals),
            finished,
        )
        if beam_size > 1:
            state = jax.tree.map(lambda x: x[(examples * beam_size + parents).ravel()], state)
        return position + 1, beams, state

    empty = Beams(
        jnp.full((*shape, length), PAD),
        jnp.full(shape, -jnp.inf, jnp.float32).at[:, 0].set(0),
        jnp.zeros(shape, bool),
    )
    return jax.lax.while_loop(is_running, extend, (0, empty, state))[1]
