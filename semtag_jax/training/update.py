"""One data-parallel gradient step, the same for one device and for many."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, PyTree
from ml_collections import ConfigDict

from semtag_jax.training.devices import AXIS

# (parameters, batch, dropout key, number of updates so far) -> the loss of each row.
Loss = Callable[[PyTree, dict[str, Array], Array, Array], Float[Array, " b"]]


class State(NamedTuple):
    """All that an update reads and changes. The seed is here so that seeds share one program."""

    params: PyTree
    optimizer: optax.OptState
    step: Array
    seed: Array
    loss: Array  # A moving average.


def learning_rate(settings: ConfigDict) -> optax.Schedule:
    """Returns a linear warm-up, then the decay that `settings.schedule` names."""
    peak, warmup = settings.learning_rate, max(settings.warmup_steps, 1)
    decay = {
        "constant": optax.constant_schedule(peak),
        "cosine": optax.cosine_decay_schedule(peak, max(settings.steps - warmup, 1)),
        "inverse_sqrt": lambda step: peak * jnp.sqrt(warmup / jnp.maximum(warmup + step, 1)),
    }[settings.schedule]
    rise = optax.linear_schedule(peak / warmup, peak, warmup)
    return optax.join_schedules([rise, decay], [warmup])


def make_optimizer(settings: ConfigDict) -> optax.GradientTransformation:
    """Returns clipped AdamW for the `tagger` or `parser` section of a config."""
    return optax.chain(
        optax.clip_by_global_norm(settings.clip_norm),
        optax.adamw(learning_rate(settings), weight_decay=settings.weight_decay),
    )


def initial_state(
    init: Callable[[Array], PyTree], optimizer: optax.GradientTransformation, seed: int
) -> State:
    params = init(jax.random.key(seed))
    return State(params, optimizer.init(params), jnp.int32(0), jnp.int32(seed), jnp.float32(0))


def make_update(
    loss: Loss, optimizer: optax.GradientTransformation
) -> Callable[[State, PyTree], State]:
    """Returns the pmapped update, which minimises the weighted mean loss of the global batch."""

    def update(state: State, batch: dict[str, Array]) -> State:
        key = jax.random.fold_in(jax.random.key(state.seed), state.step)
        key = jax.random.fold_in(key, jax.lax.axis_index(AXIS))
        shares = batch["weight"] / jax.lax.psum(batch["weight"].sum(), AXIS)
        local = jax.value_and_grad(lambda params: shares @ loss(params, batch, key, state.step))
        value, grads = jax.lax.psum(local(state.params), AXIS)
        updates, optimizer_state = optimizer.update(grads, state.optimizer, state.params)
        step = state.step + 1
        average = state.loss + (value - state.loss) / jnp.minimum(step, 50)
        params = optax.apply_updates(state.params, updates)
        return State(params, optimizer_state, step, state.seed, average)

    return jax.pmap(update, AXIS, donate_argnums=0)
