"""The layers that the tagger and the parsers share."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PyTree

from semtag_jax.layers import recurrence

embedding_init = nn.initializers.normal(0.1)
kernel_init = nn.initializers.glorot_uniform()


class Dropout(nn.Module):
    """Draws a dropout mask when the module is applied with a "dropout" key, and ones otherwise."""

    rate: float
    each_position: bool = False

    def over(self, shape: Sequence[int], time_axis: int = 0) -> Array:
        """Returns the mask for sequences of states. Unless `each_position`, it holds throughout."""
        return self(
            *(1 if i == time_axis and not self.each_position else n for i, n in enumerate(shape))
        )

    def __call__(self, *shape: int) -> Array:
        if not self.rate or not self.has_rng("dropout"):
            return jnp.ones(shape)
        # Random bits are slow on a CPU, so each decision takes only a byte of them.
        size, dropped = math.prod(shape), min(round(256 * self.rate), 255)
        words = jax.random.bits(self.make_rng("dropout"), (-(-size // 4),), jnp.uint32)
        keep = words.view(jnp.uint8)[:size].reshape(shape) >= dropped
        return keep * (256 / (256 - dropped))


def as_rows(function: Callable[[Array], Array], x: Float[Array, "*shape d"]) -> Array:
    """Applies a layer to the vectors of `x` as the rows of one matrix.

    With more axes, XLA would transpose a copy of each gradient before it multiplies.
    """
    rows = function(x.reshape(-1, x.shape[-1]))
    return rows.reshape(*x.shape[:-1], rows.shape[-1])


class Dense(nn.Dense):
    """Flax's layer, applied `as_rows`."""

    def __call__(self, inputs: Array) -> Array:
        return as_rows(super().__call__, inputs)


def _affine(x: Array, kernel: Array, bias: Array | int) -> Array:
    return as_rows(lambda rows: rows @ kernel + bias, x)


class Lookup(NamedTuple):
    """The embeddings `table[ids]`, not yet gathered."""

    table: Float[Array, "vocabulary width"]
    ids: Int[Array, "*shape"]

    def times(self, kernel: Float[Array, "width out"], bias: Array | int = 0) -> Array:
        """Returns `table[ids] @ kernel + bias`, gathering last when that is less work."""
        if len(self.table) < self.ids.size:
            return (self.table @ kernel + bias)[self.ids]
        return _affine(self.table[self.ids], kernel, bias)


class Projection(nn.Module):
    """A dense layer on the concatenation of its inputs."""

    features: int

    @nn.compact
    def __call__(self, inputs: Sequence[Lookup | Array]) -> Array:
        bias, terms = self.param("bias", nn.initializers.zeros, (self.features,)), []
        for index, part in enumerate(inputs):
            width = (part.table if isinstance(part, Lookup) else part).shape[-1]
            kernel = self.param(f"kernel_{index}", kernel_init, (width, self.features))
            offset = bias if index == 0 else 0
            if isinstance(part, Lookup):
                terms.append(part.times(kernel, offset))
            else:
                terms.append(_affine(part, kernel, offset))
        return sum(terms[1:], terms[0])


def lstm_cell(gates: Float[Array, "b 4*d"], cell: Float[Array, "b d"]) -> tuple[Array, Array]:
    """Returns the next (hidden, cell). The forget gate has a fixed bias of 1."""
    # As σ(x) = (1 + tanh(x / 2)) / 2, one tanh serves all four gates.
    scale, shift = np.repeat([[0.5, 0.5, 1, 0.5], [0, 0.5, 0, 0]], cell.shape[-1], axis=1)
    write, forget, candidate, read = jnp.split(saved_tanh(gates * scale + shift), 4, axis=-1)
    cell = (1 + forget) / 2 * cell + (1 + write) / 2 * candidate
    return (1 + read) / 2 * saved_tanh(cell), cell


@jax.custom_jvp
def saved_tanh(x: Array) -> Array:
    """A tanh whose result `recurrence.scan` keeps, so that it need not keep what led to it."""
    return jnp.tanh(x)


@saved_tanh.defjvp
def saved_tanh_jvp(primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
    y = recurrence.saved(jnp.tanh(*primals))
    return y, tangents[0] * (1 - y * y)


def _lstm_step(multiply: recurrence.Multiply, _: None, state: PyTree, x: PyTree) -> PyTree:
    (hidden, cell), (gates, mask) = state, x
    hidden, cell = lstm_cell(gates + multiply("recurrent", hidden), cell)
    # Padding comes first when reading backwards, and must leave the state at zero.
    hidden, cell = hidden * mask, cell * mask
    return (hidden, cell), hidden


class BiLSTM(nn.Module):
    """Eq. 2–4, time first, with `size` units in each direction. Outputs are zero at padding."""

    size: int

    @nn.compact
    def __call__(
        self, inputs: Sequence[Lookup | Array], mask: Bool[Array, "n b"]
    ) -> Float[Array, "n b 2*size"]:
        zeros = jnp.zeros((mask.shape[1], self.size))
        outputs = []
        for direction in ("forward", "backward"):
            gates = Projection(4 * self.size, name=f"{direction}_input")(inputs)
            kernel = self.param(f"{direction}_recurrent", kernel_init, (self.size, 4 * self.size))
            outputs.append(
                recurrence.scan(
                    _lstm_step,
                    {"recurrent": kernel},
                    (zeros, zeros),
                    (gates, mask[..., None].astype(gates.dtype)),
                    reverse=direction == "backward",
                )
            )
        return jnp.concatenate(outputs, axis=-1)
