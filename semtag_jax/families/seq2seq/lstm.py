"""The LSTM encoder and the attentional LSTM decoder (Luong et al. 2015)."""

from collections.abc import Sequence
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, PyTree

from semtag_jax.families.seq2seq.model import EncodedWords
from semtag_jax.layers import recurrence
from semtag_jax.layers.blocks import (
    BiLSTM,
    Dense,
    Dropout,
    Lookup,
    Projection,
    kernel_init,
    lstm_cell,
    saved_tanh,
)

# The collection that may hold `LSTMDecoder.projected`, as "inputs".
PROJECTED = "projected"


class LSTMEncoder(nn.Module):
    """A BiLSTM of width `size`, both directions together."""

    size: int
    layers: int = 1
    dropout: float = 0.0
    each_position: bool = False

    @nn.compact
    def __call__(self, inputs: Sequence[Lookup | Array], mask: Bool[Array, "n b"]) -> EncodedWords:
        half = self.size // 2
        for _ in range(self.layers):
            outputs = BiLSTM(half)(inputs, mask)
            states = outputs * Dropout(self.dropout, self.each_position).over(outputs.shape)
            inputs = [states]
        last = outputs[mask.sum(axis=0) - 1, jnp.arange(mask.shape[1])]
        summary = jnp.concatenate([last[:, :half], outputs[0, :, half:]], axis=-1)
        return EncodedWords(states.swapaxes(0, 1), summary, mask.T)


class _Memory(NamedTuple):
    """The encoder's states, times the matrices that would otherwise apply at every step."""

    keys: Float[Array, "b n d"]
    values: Float[Array, "b n d"]
    mask: Bool[Array, "b n"]


class _State(NamedTuple):
    hidden: Float[Array, "b d"]
    cell: Float[Array, "b d"]
    output: Float[Array, "b d"]


class _Masks(NamedTuple):
    """Padding, and dropout masks that hold for a whole sequence."""

    words: Bool[Array, "b n"]
    hidden: Float[Array, "b d"]
    output: Float[Array, "b d"]


def _attend(multiply: recurrence.Multiply, masks: _Masks, hidden: Array) -> tuple[Array, Array]:
    """Returns (tanh(W [context; hidden]), the bilinear attention that gave the context)."""
    query = hidden * masks.hidden
    attention = nn.softmax(jnp.where(masks.words, multiply("keys", query), -1e9))
    output = saved_tanh(multiply("values", attention) + multiply("output", query))
    return output * masks.output, attention


def _feeding_step(
    multiply: recurrence.Multiply, masks: _Masks, state: _State, gates: Array
) -> tuple[_State, tuple[Array, Array]]:
    gates += multiply("recurrent", jnp.concatenate([state.hidden, state.output], axis=-1))
    hidden, cell = lstm_cell(gates, state.cell)
    output, attention = _attend(multiply, masks, hidden)
    return _State(hidden, cell, output), (output, attention)


def _feeding_step_ahead(
    multiply: recurrence.Multiply, masks: _Masks, state: _State, x: tuple[Array, Array]
) -> tuple[_State, tuple[Array, Array]]:
    """Does `_feeding_step`, with a dropout mask for each output and none for the query.

    With no mask on the query, one product of the hidden vector serves both this step's output and
    the next step's gates. So `state.hidden` holds the gates' share of that product, and not the
    hidden vector itself.
    """
    gates, keep = x
    hidden, cell = lstm_cell(gates + state.hidden + multiply("fed", state.output), state.cell)
    for_output, for_next_gates = jnp.split(multiply("hidden", hidden), hidden.shape[-1:], axis=-1)
    attention = nn.softmax(jnp.where(masks.words, multiply("keys", hidden), -1e9))
    output = saved_tanh(multiply("values", attention) + for_output) * keep
    return _State(for_next_gates, cell, output), (output, attention)


def _plain_step(
    multiply: recurrence.Multiply, _: None, state: _State, gates: Array
) -> tuple[_State, Array]:
    hidden, cell = lstm_cell(gates + multiply("recurrent", state.hidden), state.cell)
    return _State(hidden, cell, state.output), hidden


class LSTMDecoder(nn.Module):
    """One LSTM layer with bilinear attention.

    With `input_feeding` each step also reads the output of the step before. Without it, training
    computes the attention of all steps at once. With `each_position` every output has its own
    dropout mask. Without it one holds for the sequence, and another covers the attention's query.
    """

    size: int
    input_feeding: bool = True
    dropout: float = 0.0
    each_position: bool = False

    def setup(self) -> None:
        self.bridge = Dense(self.size)
        self.keys = Dense(self.size, use_bias=False)
        self.values = Dense(self.size)
        self.input = Projection(4 * self.size)
        recurrent_size = 2 * self.size if self.input_feeding else self.size
        self.recurrent = self.param("recurrent", kernel_init, (recurrent_size, 4 * self.size))
        self.output = self.param("output", kernel_init, (self.size, self.size))
        self.drop = Dropout(self.dropout)

    def __call__(
        self, encoding: EncodedWords, previous: Lookup
    ) -> tuple[Float[Array, "m b d"], Float[Array, "m b n"]]:
        """Returns the outputs and the attention at every step."""
        memory, state = self.start(encoding, len(previous.ids))
        weights, masks = self._weights_and_masks(memory)
        gates = self.input([previous])
        keep = self.drop(*gates.shape[:2], self.size) if self.each_position else 1
        if not self.input_feeding:
            hidden = recurrence.scan(_plain_step, {"recurrent": self.recurrent}, state, gates)
            outputs, attention = jax.vmap(lambda h: _attend(_multiply(weights), masks, h))(hidden)
            return outputs * keep, attention
        if not self.each_position:
            return recurrence.scan(_feeding_step, weights, state, gates, constants=masks)
        ahead, fed = jnp.split(weights.pop("recurrent"), 2)
        weights |= {"fed": fed, "hidden": jnp.hstack([weights.pop("output"), ahead])}
        state = state._replace(hidden=state.hidden @ ahead)
        return recurrence.scan(_feeding_step_ahead, weights, state, (gates, keep), constants=masks)

    def start(self, encoding: EncodedWords, length: int) -> tuple[_Memory, _State]:
        cell = self.bridge(encoding.summary)
        keys, values = self.keys(encoding.states), self.values(encoding.states)
        memory = _Memory(keys, values, encoding.mask)
        return memory, _State(jnp.tanh(cell), cell, jnp.zeros_like(cell))

    def step(
        self, memory: _Memory, state: _State, previous: Lookup, position: Array
    ) -> tuple[Float[Array, "b d"], _State]:
        weights, masks = self._weights_and_masks(memory)
        multiply = _multiply(weights)
        table: Array | None = self.get_variable(PROJECTED, "inputs")
        gates = self.input([previous]) if table is None else table[previous.ids]
        if self.input_feeding:
            state, (output, _) = _feeding_step(multiply, masks, state, gates)
            return output, state
        state, hidden = _plain_step(multiply, None, state, gates)
        return _attend(multiply, masks, hidden)[0], state

    @staticmethod
    def projected(params: PyTree, embeddings: Array) -> PyTree:
        """Returns what each token adds to the gates, so that a search need not work it out."""
        layer = jax.device_get(params["input"])
        return {"inputs": jax.device_get(embeddings) @ layer["kernel_0"] + layer["bias"]}

    def _weights_and_masks(self, memory: _Memory) -> tuple[PyTree, _Masks]:
        weights = {
            "recurrent": self.recurrent,
            "output": self.output,
            "keys": recurrence.Transposed(memory.keys),
            "values": memory.values,
        }
        shape = len(memory.mask), self.size
        masks = (jnp.ones(shape) if self.each_position else self.drop(*shape) for _ in range(2))
        return weights, _Masks(memory.mask, *masks)


def _multiply(weights: PyTree) -> recurrence.Multiply:
    return lambda name, inputs: recurrence.product(inputs, weights[name])
