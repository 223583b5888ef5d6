"""The layers of BERT (Devlin et al. 2019) and RoBERTa (Liu et al. 2019), which are the same."""

from typing import Self

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from semtag_jax.encoders.encoder import Pretrained
from semtag_jax.encoders.squashing import squashed
from semtag_jax.layers.blocks import Dropout


class Layer(nn.Module):
    """Self-attention and a feed-forward network, each normalised after it is added to its input."""

    heads: int
    feedforward_size: int
    epsilon: float

    @classmethod
    def of(cls, encoder: Pretrained) -> Self:
        """Returns the module of each of an encoder's layers."""
        return cls(encoder.heads, len(encoder.layers[0]["expand"]["bias"]), encoder.epsilon)

    @nn.compact
    def __call__(self, x: Float[Array, "b s d"], mask: Bool[Array, "b s"]) -> Float[Array, "b s d"]:
        size = x.shape[-1]
        queries, keys, values = (
            nn.Dense(size, name=name)(x).reshape(*mask.shape, self.heads, -1)
            for name in ("query", "key", "value")
        )
        context = nn.dot_product_attention(queries, keys, values, mask=mask[:, None, None])
        x += nn.Dense(size, name="output")(context.reshape(x.shape))
        x = nn.LayerNorm(self.epsilon, use_fast_variance=False, name="attention_norm")(x)
        hidden = nn.gelu(nn.Dense(self.feedforward_size, name="expand")(x), approximate=False)
        x += nn.Dense(size, name="contract")(hidden)
        return nn.LayerNorm(self.epsilon, use_fast_variance=False, name="output_norm")(x)


class WordVectors(nn.Module):
    """Runs the layers that are being fine-tuned, if any, and averages each word's subwords."""

    layers: tuple[Layer, ...]
    dropout: float = 0.0

    @nn.compact
    def __call__(
        self, states: Float[Array, "b s d"], owners: Int[Array, "b s"], words: int
    ) -> Float[Array, "words b d"]:
        """`owners` has each subword's word, counting from 1; −1 for none, and 0 for padding."""
        x = states.astype(jnp.float32)
        for layer in self.layers:
            x = layer(x, owners != 0)
        belongs = owners[:, None] == jnp.arange(1, words + 1)[:, None]
        means = (belongs / belongs.sum(axis=-1, keepdims=True).clip(1)) @ x
        vectors = squashed(means.swapaxes(0, 1), jnp)
        return vectors * Dropout(self.dropout)(*vectors.shape)
