"""One data-parallel gradient step, the same for one device and for many."""

import contextlib
import functools
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, PyTree

from semtag_jax.config import Schedule
from semtag_jax.training import packing
from semtag_jax.training.devices import AXIS

# (parameters, batch, dropout key, number of updates so far) -> the loss of each row.
Loss = Callable[[PyTree, dict[str, Array], Array, Array], Float[Array, " b"]]

# With bfloat16, only the operands of matrix products are rounded. Their sums, the parameters, EM
# and the losses stay in float32.
_PRECISIONS: dict[str, Callable[[], contextlib.AbstractContextManager[None]]] = {
    "float32": contextlib.nullcontext,
    "bfloat16": functools.partial(jax.default_matmul_precision, "BF16_BF16_F32"),
}


class State(NamedTuple):
    """All that an update reads and changes. The seed is here so that seeds share one program."""

    params: PyTree
    optimizer: optax.OptState
    step: Array
    seed: Array
    loss: Array  # A moving average.


def learning_rate(settings: Schedule) -> optax.Schedule:
    """Returns a linear warm-up, then the decay that `settings.schedule` names."""
    peak, warmup = settings.learning_rate, max(settings.warmup_steps, 1)
    decay = {
        "constant": optax.constant_schedule(peak),
        "cosine": optax.cosine_decay_schedule(peak, max(settings.steps - warmup, 1)),
        "inverse_sqrt": lambda step: peak * jnp.sqrt(warmup / jnp.maximum(warmup + step, 1)),
    }[settings.schedule]
    rise = optax.linear_schedule(peak / warmup, peak, warmup)
    return optax.join_schedules([rise, decay], [warmup])


def make_optimizer(settings: Schedule) -> optax.GradientTransformation:
    """Returns clipped AdamW."""
    return packing.on_one_vector(
        optax.chain(
            optax.clip_by_global_norm(settings.clip_norm),
            optax.adamw(learning_rate(settings), weight_decay=settings.weight_decay),
        )
    )


def initial_state(
    init: Callable[[Array], PyTree], optimizer: optax.GradientTransformation, seed: int
) -> State:
    params = init(jax.random.key(seed))
    return State(params, optimizer.init(params), jnp.int32(0), jnp.int32(seed), jnp.float32(0))


Update = Callable[[State, dict[str, Array]], State]


def make_update(
    loss: Loss, optimizer: optax.GradientTransformation, precision: str = "float32"
) -> Update:
    """Returns one device's part of an update, to be pmapped.

    It minimises the weighted mean loss of the global batch. The state and the batch have a first
    axis of members: runs that are trained side by side.
    """

    def update(state: State, batch: dict[str, Array]) -> State:
        key = jax.random.fold_in(jax.random.key(state.seed), state.step)
        key = jax.random.fold_in(key, jax.lax.axis_index(AXIS))
        shares = batch["weight"] / jax.lax.psum(batch["weight"].sum(), AXIS)
        local = jax.value_and_grad(lambda p: jnp.sum(shares * loss(p, batch, key, state.step)))
        with _PRECISIONS[precision]():
            value, grads = jax.lax.psum(local(state.params), AXIS)
        updates, optimizer_state = optimizer.update(grads, state.optimizer, state.params)
        step = state.step + 1
        average = state.loss + (value - state.loss) / jnp.minimum(step, 50)
        params = optax.apply_updates(state.params, updates)
        return State(params, optimizer_state, step, state.seed, average)

    def for_members(state: State, batch: dict[str, Array]) -> State:
        if len(state.step) > 1:
            return jax.vmap(update)(state, batch)
        # A batch axis of 1 would still turn every product into a slower, batched one.
        return jax.tree.map(
            lambda x: x[None], update(*jax.tree.map(lambda x: x[0], (state, batch)))
        )

    return for_members
