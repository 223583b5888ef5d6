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

from data_pipeline.tables.preprocessing import AGGREGATORS, MAX_CONDITIONS, OPERATORS
from data_pipeline.tables.table import MAX_COLUMNS
from data_pipeline.vocabulary import END, PAD, RESERVED
from semtag_jax.models.layers import BiLSTM, Dropout
from semtag_jax.models.table_encoder import EXCLUDED, Choice, TableEncoder, TableEncoding, pick

_LENGTH = 3 + 3 * MAX_CONDITIONS + 1
_FIRST_SKETCH = RESERVED + len(AGGREGATORS)


class Coarse2Fine(nn.Module):
    """Has the methods of `Seq2Seq`.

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
        tokens = tokens.at[:, position - 1].set(previous)
        return self._decode(table, tokens)[0][:, position], tokens

    @nn.compact
    def _decode(self, table: TableEncoding, tokens: Int[Array, "b m"]) -> tuple[Array, Array]:
        """Returns the logits and the attention at each place, given the tokens before it."""
        words, word_mask, summary = table.words, table.word_mask, table.summary[:, None]
        operators = jnp.asarray(self.sketches)[(tokens[:, 2] - _FIRST_SKETCH).clip(0)]
        column_ids, firsts, lasts = (tokens[:, place:-1:3] for place in (3, 4, 5))
        column = pick(table.columns, column_ids - self.first_column)
        first, last = (pick(words, ids - self.first_word) for ids in (firsts, lasts))

        one_hot = nn.one_hot(operators.T, len(OPERATORS) + 1)
        sketch = BiLSTM(self.size // 4)([one_hot], operators.T > 0).swapaxes(0, 1)
        condition = jnp.tanh(nn.Dense(self.size)(jnp.concatenate([column, first, last], axis=-1)))
        before = jnp.pad(condition[:, :-1], ((0, 0), (1, 0), (0, 0)))
        cell = nn.Dense(self.size)(table.summary)
        hidden: Any = nn.RNN(nn.OptimizedLSTMCell(self.size))(
            jnp.concatenate([sketch, before], axis=-1), initial_carry=(cell, jnp.tanh(cell))
        )

        def attend(queries: Array) -> Array:
            scores = nn.Dense(self.size)(queries) @ words.mT
            return nn.softmax(jnp.where(word_mask[:, None], scores, EXCLUDED))

        attention, asking = attend(hidden), attend(summary)
        output = jnp.tanh(nn.Dense(self.size)(jnp.concatenate([hidden, attention @ words], -1)))
        output *= Dropout(self.dropout).over(output.shape, time_axis=1)

        def classify(classes: int) -> Array:
            return nn.Dense(classes)(nn.relu(nn.Dense(self.size // 2)(summary)))

        def logits(scores: Array, first_id: int) -> Array:
            after = self.first_word + words.shape[1] - first_id - scores.shape[-1]
            return jnp.pad(scores, ((0, 0), (0, 0), (first_id, after)), constant_values=EXCLUDED)

        choices = table.columns, table.column_mask
        columns = Choice()(output, *choices, attention @ table.matches)
        starts = Choice()(jnp.concatenate([output, column], axis=-1), words, word_mask)
        ends = Choice()(jnp.concatenate([output, column, first], axis=-1), words, word_mask)
        ends = jnp.where(
            np.arange(words.shape[1]) >= firsts[..., None] - self.first_word, ends, EXCLUDED
        )
        question = jnp.concatenate([summary, asking @ words], axis=-1)
        end = logits(jnp.zeros((len(words), 1, 1)), END)
        head = [
            logits(classify(len(AGGREGATORS)), RESERVED),
            logits(Choice()(question, *choices, asking @ table.matches), self.first_column),
            logits(classify(len(self.sketches)), _FIRST_SKETCH),
        ]
        conditions = [
            jnp.where(operators[..., None] > 0, logits(columns, self.first_column), end),
            logits(starts, self.first_word),
            logits(ends, self.first_word),
        ]
        evenly = nn.softmax(jnp.where(word_mask[:, None], 0.0, EXCLUDED))
        return (
            _in_order(head, conditions, end),
            _in_order(
                [evenly, asking, evenly], [attention, *map(nn.softmax, (starts, ends))], evenly
            ),
        )


def _in_order(head: list[Array], conditions: list[Array], end: Array) -> Float[Array, "b m x"]:
    interleaved = jnp.stack(conditions, axis=2).reshape(len(end), -1, end.shape[-1])
    return jnp.concatenate([*head, interleaved, end], axis=1)
