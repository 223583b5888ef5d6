"""Tags each word, and scores the ways to attach it to another."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from data_pipeline.batches import PAD, UNKNOWN
from semtag_jax.families.attach.walks import NOWHERE, NULL
from semtag_jax.layers.blocks import BiLSTM, Dropout, embedding_init

# Where each band of signed distances starts.
_BANDS = np.array([-8, -4, -2, -1, 0, 1, 2, 3, 5, 9])
_CONTENT = 15
_IMPOSSIBLE = -1e9


class Encoded(NamedTuple):
    """What the encoder makes of one utterance."""

    mask: Bool[Array, " n"]
    tags: Float[Array, "n labels"]  # log p(z_i | x)
    heads: Float[Array, "n d"]
    dependents: Float[Array, "n d"]
    content: Float[Array, "n c"]  # From 0 to 1, so that a sum over words says what is among them.


class Focus(NamedTuple):
    """The vertex whose next arc is being chosen. Nothing in it tells how deep it lies."""

    place: Int[Array, ""]  # The place of its word, or of its head's word if it has none.
    label: Int[Array, ""]
    previous: Int[Array, ""]  # The role of its last arc, or `STOP`.
    role: Int[Array, ""]  # The role that it fills for its head.
    head: Int[Array, ""]  # Its head's label.
    latest: Int[Array, ""]  # The place of the word that was attached last.
    used: Bool[Array, " n"]


class Attacher(nn.Module):
    """p(graph | x), as a product over the steps of a depth-first walk.

    Attributes:
        shared: For each role, whether a vertex that fills another may fill it too.
        rules: As `Inventory.rules` gives them.
    """

    num_words: int
    num_labels: int
    shared: tuple[bool, ...]
    rules: tuple[tuple[int, int, int], ...]
    size: int
    dropout: float = 0.0

    def setup(self) -> None:
        size, labels, roles = self.size // 2, self.num_labels, len(self.shared)
        self.embedding = self.param("embedding", nn.initializers.zeros, (self.num_words, size))
        self.drop, self.encoder = Dropout(self.dropout), BiLSTM(size)
        self.readout = nn.Dense(labels + 2 * size + _CONTENT)
        rows = {
            "site": 2 * (labels + roles),
            "around": 2 * (_CONTENT + 1),
            "pair": 2 * len(_BANDS) + _CONTENT + 2,
            **dict.fromkeys(("filling", "scorer", "to_roles"), roles),
            "to_query": size,
            "to_labels": 2 * labels,
        }
        self.tables = {k: self.param(k, embedding_init, (n, size)) for k, n in rows.items()}

    def __call__(self, batch: dict[str, Array]) -> Float[Array, " b"]:
        """Returns minus the log-probability of the tags and the steps of each `Inventory.row`."""
        return jax.vmap(self._loss)(self.encode(batch), batch)

    def encode(self, batch: dict[str, Array]) -> Encoded:
        words, size = batch["words"].T, self.size // 2
        # Every word starts as the unknown word, which stays where it is. So a word differs from
        # that one only as far as its pairs have shown, and a rare word is read much like a new one.
        embeddings = self.embedding[words]
        is_unknown = (words == UNKNOWN)[..., None]
        embeddings = jnp.where(is_unknown, jax.lax.stop_gradient(embeddings), embeddings)
        embeddings *= self.drop(*words.shape, size)
        states = self.encoder([embeddings], words != PAD)
        states = jnp.concatenate([states * self.drop(*states.shape), 3 * embeddings], axis=-1)
        cuts = np.cumsum([self.num_labels, size, size])
        tags, heads, dependents, content = jnp.split(self.readout(states).swapaxes(0, 1), cuts, -1)
        mask = words.T != PAD
        content = nn.sigmoid(content - 2) * mask[..., None]
        return Encoded(mask, nn.log_softmax(tags), heads, dependents, content)

    def state(self, sentence: Encoded, site: Focus) -> Float[Array, " d"]:
        """Reads the vertex's word, its labels and roles, and what is left on each side of it."""
        labels, roles = self.num_labels, len(self.shared)
        ids = jnp.stack([site.label, site.head, site.previous, site.role])
        known = self.tables["site"][ids + np.cumsum([0, labels, labels, roles])].sum(axis=0)
        places = jnp.arange(len(site.used))
        around = _among(sentence, site, jnp.stack([places < site.place, places > site.place]))
        around = jnp.tanh(around).ravel() @ self.tables["around"]
        return jnp.tanh(sentence.heads[site.place] + 3 * known + around)

    def roles(self, state: Array, site: Focus) -> Float[Array, " roles"]:
        """Returns the log-probability of the next arc's role."""
        following = np.full((self.num_labels, len(self.shared)), -1)
        for label, previous, role in self.rules:
            following[label, previous] = role
        only = jnp.asarray(following)[site.label, site.previous]
        barred = (only >= 0) & (jnp.arange(len(self.shared)) != only)
        return nn.log_softmax(jnp.where(barred, _IMPOSSIBLE, self.tables["to_roles"] @ state))

    def fillers(
        self, sentence: Encoded, state: Array, site: Focus, role: Array
    ) -> Float[Array, "n labels"]:
        """Returns the log-probability of the word that fills a role, together with its label."""
        tables, places = self.tables, jnp.arange(len(site.used))
        state += tables["filling"][role]
        between = (places - site.place) * (places - places[:, None]) < 0
        features = [
            (places - site.place)[:, None] >= _BANDS,
            (places - site.latest)[:, None] >= _BANDS,
            jnp.log1p(_among(sentence, site, between)),
            site.used[:, None],
        ]
        pairs = jnp.hstack(features) @ tables["pair"] + sentence.dependents
        arcs = nn.relu(pairs + tables["to_query"] @ state) @ tables["scorer"][role]
        spoken, silent = jnp.split(tables["to_labels"] @ state, 2)
        is_null = jnp.arange(self.num_labels) == NULL
        logits = arcs[:, None] + jnp.where(is_null, 0, sentence.tags + spoken)
        logits = jnp.where((places == NOWHERE)[:, None], silent, logits)
        shares = jnp.array(self.shared)[role] & (role != site.previous) & is_null
        allowed = jnp.where(site.used[:, None], shares, ~is_null) & sentence.mask[:, None]
        return nn.log_softmax(jnp.where(allowed, logits, _IMPOSSIBLE), axis=(0, 1))

    def _loss(self, sentence: Encoded, row: dict[str, Array]) -> Array:
        def step(fields: Array, *, fills: bool) -> Array:
            time, role, place, label, *known = fields
            site = Focus._make([*known, (row["times"] > 0) & (row["times"] < time)])
            state = self.state(sentence, site)
            log_prob = self.roles(state, site)[role]
            if fills:
                log_prob += self.fillers(sentence, state, site, role)[place, label]
            return jnp.where(time > 0, log_prob, 0)

        arcs = jax.vmap(lambda fields: step(fields, fills=True))(row["target"])
        stops = jax.vmap(lambda fields: step(fields, fills=False))(row["stops"])
        tags = (sentence.tags * nn.one_hot(row["tags"], self.num_labels)).sum(axis=-1)
        return -arcs.sum() - stops.sum() - tags.sum(where=sentence.mask)


def _among(sentence: Encoded, site: Focus, sets: Bool[Array, "k n"]) -> Float[Array, "k c+1"]:
    """Returns the content of each set's unattached words, and how many others it has."""
    attached = (sets & site.used).sum(axis=-1, keepdims=True)
    return jnp.hstack([(sets & ~site.used) @ sentence.content, attached])
