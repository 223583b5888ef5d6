"""Training for the families whose parser writes a meaning token by token: Eq. 19."""

from collections.abc import Callable, Sequence

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, PyTree

from data_pipeline.batches import PAD, Instance, Vocabularies
from semtag_jax.config import DecodeSettings
from semtag_jax.families import token_search
from semtag_jax.layers import inference, word_dropout
from semtag_jax.training import update


def loss(model: nn.Module, *, label_smoothing: float, attention_supervision: float) -> update.Loss:
    """Returns the cross-entropy of each row's target, plus any penalty on its attention."""

    def row_losses(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
        logits, attention = word_dropout.apply(model, params, batch, key)
        labels = jax.nn.one_hot(batch["target"], logits.shape[-1])
        losses = optax.softmax_cross_entropy(logits, optax.smooth_labels(labels, label_smoothing))
        if attention_supervision:
            losses += attention_supervision * _attention_loss(attention, batch)
        return jnp.sum(losses, axis=1, where=batch["target"] != PAD)

    return row_losses


def exact_match(
    member: inference.Member, dev: Sequence[Instance], vocabularies: Vocabularies
) -> Callable[[PyTree], float] | None:
    """Returns what scores parameters by greedy search on dev, whose rows `member` has."""

    def score(params: PyTree) -> float:
        longest = max(len(instance.tokens) for instance in dev)  # Anything longer is wrong.
        greedy = DecodeSettings(beam_size=1, max_length=longest)
        members = [member._replace(params=jax.device_put(params))]
        beams = token_search.search(members, dev, vocabularies, greedy)
        right = [
            best.finished and best.tokens == instance.tokens
            for (best,), instance in zip(beams, dev, strict=True)
        ]
        return float(np.mean(right))

    return score if dev else None


def _attention_loss(
    attention: Float[Array, "b m n"], batch: dict[str, Array]
) -> Float[Array, "b m"]:
    """Returns minus the log of each token's attention to the words tagged with it, if any."""
    aligned = batch["target"][:, :, None] == batch["tags"][:, None, :]
    mass = jnp.sum(attention, axis=-1, where=aligned)
    return jnp.where(aligned.any(axis=-1), -jnp.log(mass + 1e-9), 0)
