"""The table-aware encoder of Coarse2Fine (Dong and Lapata 2018), and the tagger on top of it."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from data_pipeline.batches import PAD, RESERVED
from data_pipeline.table import MAX_COLUMNS
from semtag_jax.families.coarse2fine.vocabularies import SHAPES, CellFlag
from semtag_jax.layers.blocks import BiLSTM, Dropout

# Not −inf, whose softmax has no gradient where nothing can be chosen.
EXCLUDED = -1e9


class TableEncoding(NamedTuple):
    """A question of n words, on a table of c columns."""

    words: Float[Array, "b n d"]
    word_mask: Bool[Array, "b n"]
    summary: Float[Array, "b d"]
    columns: Float[Array, "b c d"]
    column_mask: Bool[Array, "b c"]
    # Where a word is in a column's header, the share of that header which the question has.
    matches: Float[Array, "b n c"]
    # Each `CellFlag` of each word and column, for a model that is told them.
    cells: Float[Array, "b n c f"] | None


class Choice(nn.Module):
    """Scores items for queries: a bilinear term, a one-layer network, `hint` and `clues`."""

    @nn.compact
    def __call__(
        self,
        queries: Float[Array, "b k e"],
        items: Float[Array, "b n d"],
        mask: Bool[Array, "b n"],
        hint: Float[Array, "b k n"] | None = None,
        clues: Float[Array, "b k n f"] | None = None,
    ) -> Float[Array, "b k n"]:
        size = items.shape[-1]
        hidden = nn.Dense(size // 4)(queries)[:, :, None] + nn.Dense(size // 4)(items)[:, None]
        scores = nn.Dense(size)(queries) @ items.mT + nn.Dense(1)(jnp.tanh(hidden))[..., 0]
        if hint is not None:
            scores += self.param("hint", nn.initializers.constant(3.0), ()) * hint
        if clues is not None:  # Each query weighs them in its own way.
            weights = nn.Dense(clues.shape[-1], name="clues")(queries)
            scores += jnp.einsum("bknf,bkf->bkn", clues, weights)
        return jnp.where(mask[:, None], scores, EXCLUDED)


class TableEncoder(nn.Module):
    """Reads the header and the question, and then the question again with a column for each word.

    The word vectors are in the "frozen" collection, which `init` takes from `batch["vectors"]`.
    """

    size: int
    dropout: float = 0.0

    @nn.compact
    def __call__(self, batch: dict[str, Array], tags: Int[Array, "b n"] | None) -> TableEncoding:
        """A word's column is its tag, which counts from 0. Without tags it comes from attention."""
        frozen = self.variable("frozen", "vectors", lambda: batch["vectors"])
        vectors = jax.lax.stop_gradient(frozen.value)
        words, header, ends = batch["words"], batch["header"], batch["ends"][:, :MAX_COLUMNS]
        starts = jnp.pad(ends[:, :-1] + 1, ((0, 0), (1, 0)))
        word_mask, column_mask = words != PAD, ends > 0

        places = jnp.arange(header.shape[1])
        belongs = ((starts[..., None] <= places) & (places < ends[..., None])).astype(jnp.float32)
        same = (batch["stems"][:, :, None] == batch["header_stems"][:, None]) & word_mask[..., None]
        spoken = same.any(axis=1)[..., None].astype(jnp.float32)
        share = belongs @ spoken / belongs.sum(axis=-1, keepdims=True).clip(1)
        matches = (same @ belongs.mT > 0) * share.mT

        cells, of_header, of_words = None, [spoken], []
        if "cells" in batch:
            bits = batch["cells"][:, :, : ends.shape[1], None] >> jnp.arange(len(CellFlag)) & 1
            cells = bits.astype(jnp.float32)
            of_header += [batch["numeric"][..., None], belongs.mT @ cells.max(axis=1)]
            # A word that fits one column says more than one that fits several.
            of_words += [cells.max(axis=2), (cells.sum(axis=2) > 1).astype(jnp.float32)]

        states = self._read([self._drop(vectors[header], 0.5), *of_header], header != PAD)
        columns = self._drop(_join_ends(states, starts, ends - 1))
        match = matches.max(axis=-1, keepdims=True)
        features = [nn.one_hot(batch["shapes"], SHAPES), match, jnp.sign(match), *of_words]
        states = self._drop(self._read([self._drop(vectors[words], 0.5), *features], word_mask))
        if tags is None:
            scores = nn.Dense(self.size)(states) @ columns.mT
            scores += self.param("hint", nn.initializers.constant(3.0), ()) * matches
            if cells is not None:
                scores += cells @ self.param("clues", nn.initializers.ones, len(CellFlag))
            weights = nn.softmax(jnp.where(column_mask[:, None], scores, EXCLUDED))
        else:
            weights = nn.one_hot(tags, columns.shape[1])
        states = self._read([states, weights @ columns], word_mask)
        last = word_mask.sum(axis=1, keepdims=True) - 1
        summary = self._drop(_join_ends(states, jnp.zeros_like(last), last))[:, 0]
        states = self._drop(states)
        return TableEncoding(states, word_mask, summary, columns, column_mask, matches, cells)

    def _read(self, inputs: list[Array], mask: Bool[Array, "b t"]) -> Float[Array, "b t d"]:
        joined = jnp.concatenate(inputs, axis=-1).swapaxes(0, 1)
        return BiLSTM(self.size // 2)([joined], mask.T).swapaxes(0, 1)

    def _drop(self, x: Float[Array, "b t d"], scale: float = 1.0) -> Array:
        return x * Dropout(self.dropout * scale).over(x.shape, time_axis=1)


class TableTagger(nn.Module):
    """p(z | x, table). A tag is null, or from `RESERVED` up a column of the example's own table."""

    size: int
    dropout: float = 0.0

    @nn.compact
    def __call__(self, batch: dict[str, Array]) -> Float[Array, "b n tags"]:
        """Returns log p(z_i | x, table)."""
        table = TableEncoder(self.size, self.dropout)(batch, None)
        null = nn.Dense(1)(table.words)
        unused = jnp.full((*null.shape[:2], RESERVED - 1), EXCLUDED)
        columns = Choice()(
            table.words, table.columns, table.column_mask, table.matches, table.cells
        )
        return nn.log_softmax(jnp.concatenate([null, unused, columns], axis=-1))


def pick(states: Float[Array, "b t d"], places: Int[Array, "b k"]) -> Float[Array, "b k d"]:
    """Returns the states at some places, and zeros for a place that is out of range."""
    return nn.one_hot(places, states.shape[1]) @ states


def _join_ends(states: Array, first: Int[Array, "b k"], last: Int[Array, "b k"]) -> Array:
    """Returns the state in which each direction of a BiLSTM leaves each span."""
    forward, backward = jnp.split(states, 2, axis=-1)
    return jnp.concatenate([pick(forward, last), pick(backward, first)], axis=-1)
