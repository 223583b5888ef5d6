"""The semantic tagger, p(z | x)."""

import flax.linen as nn
from jaxtyping import Array, Float

from data_pipeline.batches import PAD
from semtag_jax.layers.blocks import BiLSTM, Dropout, Lookup, Projection, embedding_init


class Tagger(nn.Module):
    """Eq. 2–6: p(z_i | x) = softmax(W h_i + U w_i + b), where h is a BiLSTM over embeddings w.

    `size` is the width of w and of h, both directions together.
    """

    num_words: int
    num_tags: int
    size: int
    layers: int = 1
    dropout: float = 0.0

    @nn.compact
    def __call__(self, batch: dict[str, Array]) -> Float[Array, "b n tags"]:
        """Returns log p(z_i | x), for `batch["words"]`."""
        words, dropout = batch["words"], Dropout(self.dropout)
        table = self.param("embedding", embedding_init, (self.num_words, self.size))
        embeddings = Lookup(table * dropout(*table.shape), words.T)
        states: Lookup | Array = embeddings
        for _ in range(self.layers):
            outputs = BiLSTM(self.size // 2)([states], words.T != PAD)
            states = outputs * dropout(*outputs.shape[1:])
        return nn.log_softmax(Projection(self.num_tags)([states, embeddings])).swapaxes(0, 1)
