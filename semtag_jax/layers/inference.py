"""Applies trained models to any number of examples, with a bounded number of compiled shapes."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline.batches import PAD, RESERVED, UNKNOWN, Arrays, stack
from semtag_jax.layers.beam import Beams, beam_search
from semtag_jax.layers.sizes import BATCH_SIZE, LENGTH_CHECKS, SMALL_BATCH, WIDEST_BATCH, WIDTHS

# An example that needs a greater width never makes shorter ones wait in its batch.
_SHARED_WIDTH = 48
# A CPU is kept busy by so many hypotheses, and would only waste time on more that have ended.
_HYPOTHESES_ON_A_CPU = 40


class Rules(Protocol):
    """A pytree that says which tokens a hypothesis may write next. Both methods take a batch."""

    def start(self, words: Any, length: int) -> PyTree:
        """Returns the state before the first token, of a meaning of up to `length` tokens."""

    def step(self, state: PyTree, previous: Array, ids: Array) -> tuple[PyTree, Array]:
        """Returns the state after the token `previous`, and which of `ids` it allows."""


class Member(NamedTuple):
    """One parser of an ensemble, and its input for each example."""

    model: nn.Module  # For `decode`, it needs `start` and `step`, as `Seq2Seq` has them.
    params: PyTree
    rows: Sequence[Arrays]
    has_cache: bool = False  # Whether its state is as large as the longest output.


class _Hypothesis(NamedTuple):
    """Token ids without END, and whether the decoder ended them itself."""

    ids: np.ndarray
    log_prob: float
    finished: bool


def apply(
    model: nn.Module, params: PyTree, rows: Sequence[Arrays], *, batch_size: int = BATCH_SIZE
) -> list[PyTree]:
    """Returns each row's part of what a model makes of a batch, with its padding."""
    return batched(functools.partial(_apply, model, params), rows, batch_size=batch_size)


def decode(
    members: Sequence[Member],
    *,
    beam_size: int,
    max_length: int,
    rules: Rules | None = None,
    batch_size: int = BATCH_SIZE,
) -> list[list[_Hypothesis]]:
    """Returns each example's hypotheses as (ids, log_prob, finished), most probable first.

    A token's probability is its mean over the members. The hypotheses are all finished, unless the
    most probable one runs past `max_length` tokens. Then it is the only one.
    """
    models, params, inputs, caches = zip(*members, strict=True)
    # Wide beams share a few programs, and leave some places unused.
    places = beam_size if beam_size <= 5 else 5 * 2 ** math.ceil(math.log2(beam_size / 5))
    used = np.arange(places) < beam_size
    # A cache starts short, to be cheap to reorder, and the search starts again if that fills up.
    lengths = [length for length in LENGTH_CHECKS if length < max_length and any(caches)]
    results: dict[int, list[_Hypothesis]] = {}
    pending = list(range(len(inputs[0])))
    for length in [*lengths, max_length + 1]:
        search = functools.partial(_search, models, length, used, params, rules)
        chosen = ([rows[row] for row in pending] for rows in inputs)
        outputs = batched(search, *chosen, batch_size=batch_size)
        results |= {row: _hypotheses(beams) for row, beams in zip(pending, outputs, strict=True)}
        pending = [row for row in pending if not results[row][0].finished]
    return [results[row] for row in sorted(results)]


def batched(
    function: Callable[..., PyTree],
    *inputs: Sequence[Arrays],
    batch_size: int = BATCH_SIZE,
    widths: Sequence[int] = WIDTHS,
) -> list[PyTree]:
    """Returns each example's part of `function`, which takes one batch from each of `inputs`.

    Examples of like length share a batch, in which every field is padded to one of `widths`.
    Rows of zeros fill up the last.
    """
    lengths = [
        max(len(v) for row in rows for v in row.values()) for rows in zip(*inputs, strict=True)
    ]
    needs = [next(width for width in widths if width >= length) for length in lengths]
    results: dict[int, PyTree] = {}
    for chunk, size in _chunks(needs, lengths, batch_size):
        width = needs[chunk[-1]]
        batches = (stack([r[i] for i in chunk], dict.fromkeys(r[0], width), size) for r in inputs)
        leaves, shape = jax.tree.flatten(function(*batches))
        outputs = (
            jax.tree.unflatten(shape, row) for row in zip(*map(np.asarray, leaves), strict=True)
        )
        results |= dict(zip(chunk, outputs, strict=False))
    return [results[row] for row in range(len(lengths))]


def _chunks(
    widths: Sequence[int], lengths: Sequence[int], batch_size: int
) -> Iterator[tuple[list[int], int]]:
    """Yields the rows of each batch, shortest first, and its size."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    for width, rows in itertools.groupby(order, lambda row: max(widths[row], _SHARED_WIDTH)):
        group = list(rows)
        size = 1 if len(group) <= SMALL_BATCH or width > WIDEST_BATCH else batch_size
        yield from ((group[start : start + size], size) for start in range(0, len(group), size))


@functools.partial(jax.jit, static_argnums=0)
def _apply(model: nn.Module, params: PyTree, batch: Arrays) -> Array:
    return model.apply(params, batch)  # type: ignore[return-value]


@functools.partial(jax.jit, static_argnums=(0, 1))
def _search(
    models: Sequence[nn.Module],
    length: int,
    used: Array,
    params: Sequence[PyTree],
    rules: Rules | None,
    *batches: Arrays,
) -> Beams:
    applies = [functools.partial(m.apply, p) for m, p in zip(models, params, strict=True)]
    started = (f(batch, length, method="start") for f, batch in zip(applies, batches, strict=True))
    memories, states = zip(*started, strict=True)
    words = batches[0]["words"]
    rule_state = rules.start(words, length) if rules else None

    def step(memories: PyTree, state: PyTree, previous: Array, position: Array) -> PyTree:
        states, rule_state = state
        members = zip(applies, memories, states, strict=True)
        stepped = (f(memory, s, previous, position, method="step") for f, memory, s in members)
        logits, states = zip(*stepped, strict=True)
        ids = jnp.arange(logits[0].shape[-1])
        opinions = jax.nn.log_softmax(jnp.stack(logits), where=(ids != PAD) & (ids != UNKNOWN))
        log_probs = opinions[0]
        if len(opinions) > 1:
            log_probs = jax.nn.logsumexp(opinions, axis=0) - np.log(len(opinions))
        if rules:
            # Not normalised again, so that a forced parse keeps its low score.
            rule_state, allowed = rules.step(rule_state, previous, ids)
            log_probs = jnp.where(allowed, log_probs, -jnp.inf)
        return log_probs, (states, rule_state)

    return beam_search(
        step,
        memories,
        (states, rule_state),
        beam_size=len(used),
        length=length,
        used=used & (words[:, :1] != PAD),
        group_size=-(-_HYPOTHESES_ON_A_CPU // len(used)) if jax.default_backend() == "cpu" else 0,
    )


def _hypotheses(beams: Beams) -> list[_Hypothesis]:
    hypotheses = [
        _Hypothesis(tokens[tokens >= RESERVED], float(log_prob), bool(finished))
        for tokens, log_prob, finished in zip(*beams, strict=True)
    ]
    if not hypotheses[0].finished:
        return [hypotheses[0]._replace(ids=hypotheses[0].ids[:-1])]
    return [
        hypotheses[0],
        *(other for other in hypotheses[1:] if other.finished and other.log_prob > -np.inf),
    ]
