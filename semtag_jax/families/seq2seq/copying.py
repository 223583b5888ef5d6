"""A pointer-generator output, with one softmax over writing and copying (Jia and Liang 2016)."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from data_pipeline.batches import PAD, UNKNOWN

_FLOOR = 1e-30  # Keeps the logarithm finite for the ids that no word supplies.


class Copies(NamedTuple):
    """The words, as things to copy. The ids from v up are tokens that only a word supplies."""

    keys: Float[Array, "b n d"]
    copies: Int[Array, "b n"]
    unknown: Bool[Array, "b n"]

    def mix(
        self, logits: Float[Array, "*m b v"], outputs: Float[Array, "*m b d"]
    ) -> Float[Array, "*m b v+n"]:
        """Returns log(p(write y) + Σ_i p(copy word i) [word i gives y])."""
        v, n = logits.shape[-1], self.copies.shape[-1]
        scores = jnp.where(
            self.copies != PAD, jnp.einsum("...bd,bnd->...bn", outputs, self.keys), -1e9
        )
        written, copied = jnp.split(nn.softmax(jnp.concatenate([logits, scores], -1)), [v], axis=-1)
        total = jnp.einsum("...bn,bnv->...bv", copied, nn.one_hot(self.copies, v + n))
        return jnp.log(total.at[..., :v].add(written) + _FLOOR)

    def hide(self, tokens: Int[Array, "b m"], v: int) -> Int[Array, "b m"]:
        """Makes unknown the tokens that have no embedding, and the copies of unknown words.

        In training those words are the dropped ones, so the decoder learns to go on after a name
        that it has never seen.
        """
        copied = (tokens[:, :, None] == self.copies[:, None]) & self.unknown[:, None]
        return jnp.where((tokens >= v) | copied.any(axis=-1), UNKNOWN, tokens)


class Pointer(nn.Module):
    """Makes the `Copies` of a batch from its encoder's states."""

    @nn.compact
    def __call__(self, states: Float[Array, "b n d"], batch: dict[str, Array]) -> Copies:
        size = states.shape[-1]
        keys = nn.Dense(size)(states) * size**-0.25  # Or copying would start out drowning writing.
        return Copies(keys, batch["copies"], batch["words"] == UNKNOWN)
