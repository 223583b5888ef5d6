"""Coarse2Fine (Dong and Lapata 2018), as a parser of the tokens that `TableVocabularies` numbers.

A query is its aggregator, its column and its sketch, and then for each condition a column and the
first and last word of a value. Each place allows only its own kind of token, so the loss and the
search of `Seq2Seq` serve this model too.
"""

from typing import Any

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from data_pipeline.batches import END, PAD, RESERVED
from data_pipeline.formalisms.table_sql import AGGREGATORS, MAX_CONDITIONS, OPERATORS
from data_pipeline.table import MAX_COLUMNS
from semtag_jax.families.coarse2fine.table_encoder import (
    EXCLUDED,
    Choice,
    TableEncoder,
    TableEncoding,
    pick,
)
from semtag_jax.layers.blocks import BiLSTM, Dropout

_LENGTH = 3 + 3 * MAX_CONDITIONS + 1
_FIRST_SKETCH = RESERVED + len(AGGREGATORS)


class Coarse2Fine(nn.Module):
    """Scores the tokens of a query, through the same methods as `Seq2Seq`.

    Attributes:
        sketches: The operators of each sketch, counting from 1 and padded to `MAX_CONDITIONS`.
        size: The width of every state.
        use_tags: Whether the vector of a word's tag replaces its attention over the columns.
        dropout: Applies to the states, and at half the rate to the word vectors.
    """

    sketches: tuple[tuple[int, ...], ...]
    size: int
    use_tags: bool = True
    dropout: float = 0.0

    def setup(self) -> None:
        self.encoder = TableEncoder(self.size, self.dropout)
        self.head = _Head(len(self.sketches), self.size)
        self.where = _Where(self.size, self.dropout)
        self.first_column = _FIRST_SKETCH + len(self.sketches)
        self.first_word = self.first_column + MAX_COLUMNS

    def __call__(
        self, batch: dict[str, Array]
    ) -> tuple[Float[Array, "b m tokens"], Float[Array, "b m n"]]:
        """Returns the logits of each token of `batch["target"]`, and the attention behind them."""
        table, empty = self.start(batch, _LENGTH)
        length = batch["target"].shape[1]
        logits, attention = self._decode(table, empty.at[:, :length].set(batch["target"]))
        return logits[:, :length], attention[:, :length]

    def start(self, batch: dict[str, Array], length: int) -> tuple[TableEncoding, Array]:
        """The state is the tokens so far. A query is so short that each step decodes them all."""
        table = self.encoder(batch, batch["tags"] - self.first_column if self.use_tags else None)
        return table, jnp.full((len(table.words), _LENGTH), PAD)

    def step(
        self, table: TableEncoding, tokens: Array, previous: Int[Array, " b"], position: Array
    ) -> tuple[Float[Array, "b tokens"], Array]:
        tokens = tokens.at[:, position - 1].set(previous)  # At 0, the last place: it is never read.
        return self._decode(table, tokens)[0][:, position], tokens

    def _decode(self, table: TableEncoding, tokens: Int[Array, "b m"]) -> tuple[Array, Array]:
        """Returns the logits and the attention at each place, given the tokens before it."""
        operators = jnp.asarray(self.sketches)[(tokens[:, 2] - _FIRST_SKETCH).clip(0)]
        first_ids = self.first_column, self.first_word, self.first_word
        chosen = (tokens[:, place:-1:3] - first for place, first in enumerate(first_ids, start=3))
        scores, asking = self.head(table)
        conditions, attention = self.where(table, operators, *chosen)

        def logits(scores: Array, first_id: int) -> Array:
            after = self.first_word + table.words.shape[1] - first_id - scores.shape[-1]
            return jnp.pad(scores, ((0, 0), (0, 0), (first_id, after)), constant_values=EXCLUDED)

        head = map(logits, scores, (RESERVED, self.first_column, _FIRST_SKETCH))
        column, first, last = map(logits, conditions, first_ids)
        end = logits(jnp.zeros((len(tokens), 1, 1)), END)
        column = jnp.where(operators[..., None] > 0, column, end)
        evenly = nn.softmax(jnp.where(table.word_mask[:, None], 0.0, EXCLUDED))
        pointing = map(nn.softmax, conditions[1:])
        return (
            _in_order([*head], [column, first, last], end),
            _in_order([evenly, asking, evenly], [attention, *pointing], evenly),
        )


class _Head(nn.Module):
    sketches: int
    size: int

    @nn.compact
    def __call__(self, table: TableEncoding) -> tuple[list[Array], Float[Array, "b 1 n"]]:
        """Returns the scores of aggregators, columns and sketches, and the columns' attention."""
        summary = table.summary[:, None]

        def classify(name: str, classes: int) -> Array:
            hidden = nn.relu(nn.Dense(self.size // 2, name=f"{name}_hidden")(summary))
            return nn.Dense(classes, name=name)(hidden)

        attention = _attend(nn.Dense(self.size, name="query")(summary), table)
        question = jnp.concatenate([summary, attention @ table.words], axis=-1)
        columns = Choice(name="column")(
            question,
            table.columns,
            table.column_mask,
            attention @ table.matches,
            _clues(attention, table),
        )
        aggregators = classify("aggregator", len(AGGREGATORS))
        return [aggregators, columns, classify("sketch", self.sketches)], attention


class _Where(nn.Module):
    size: int
    dropout: float

    @nn.compact
    def __call__(
        self,
        table: TableEncoding,
        operators: Int[Array, "b k"],
        columns: Int[Array, "b k"],
        firsts: Int[Array, "b k"],
        lasts: Int[Array, "b k"],
    ) -> tuple[list[Array], Float[Array, "b k n"]]:
        """Returns the scores of each condition's column, first and last word, and its attention."""

        def dense(name: str, *inputs: Array) -> Array:
            return nn.Dense(self.size, name=name)(jnp.concatenate(inputs, axis=-1))

        def point(name: str, *inputs: Array) -> Array:
            queries = jnp.concatenate(inputs, axis=-1)
            return Choice(name=name)(queries, words, table.word_mask, clues=in_column)

        words, in_column = table.words, None
        if table.cells is not None:
            chosen = nn.one_hot(columns, table.columns.shape[1])
            in_column = jnp.einsum("bkc,bncf->bknf", chosen, table.cells)
        column, first, last = pick(table.columns, columns), pick(words, firsts), pick(words, lasts)
        one_hot = nn.one_hot(operators.T, len(OPERATORS) + 1)
        sketch = BiLSTM(self.size // 4, name="sketch")([one_hot], operators.T > 0).swapaxes(0, 1)
        condition = jnp.tanh(dense("condition", column, first, last))
        before = jnp.pad(condition[:, :-1], ((0, 0), (1, 0), (0, 0)))
        cell = dense("bridge", table.summary)
        hidden: Any = nn.RNN(nn.OptimizedLSTMCell(self.size, name="lstm"))(
            jnp.concatenate([sketch, before], axis=-1), initial_carry=(cell, jnp.tanh(cell))
        )
        attention = _attend(dense("query", hidden), table)
        output = jnp.tanh(dense("output", hidden, attention @ words))
        output *= Dropout(self.dropout).over(output.shape, time_axis=1)

        hint = attention @ table.matches
        in_order = np.arange(words.shape[1]) >= firsts[..., None]
        return [
            Choice(name="column")(
                output, table.columns, table.column_mask, hint, _clues(attention, table)
            ),
            point("first", output, column),
            jnp.where(in_order, point("last", output, column, first), EXCLUDED),
        ], attention


def _attend(queries: Float[Array, "b k d"], table: TableEncoding) -> Float[Array, "b k n"]:
    return nn.softmax(jnp.where(table.word_mask[:, None], queries @ table.words.mT, EXCLUDED))


def _clues(
    attention: Float[Array, "b k n"], table: TableEncoding
) -> Float[Array, "b k c f"] | None:
    """Returns how the attended words stand to each column's cells, and how any word does."""
    if table.cells is None:
        return None
    attended = jnp.einsum("bkn,bncf->bkcf", attention, table.cells)
    anywhere = jnp.broadcast_to(table.cells.max(axis=1, keepdims=True), attended.shape)
    return jnp.concatenate([attended, anywhere], axis=-1)


def _in_order(head: list[Array], conditions: list[Array], end: Array) -> Float[Array, "b m x"]:
    interleaved = jnp.stack(conditions, axis=2).reshape(len(end), -1, end.shape[-1])
    return jnp.concatenate([*head, interleaved, end], axis=1)
