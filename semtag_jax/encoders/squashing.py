"""How a parser reads a pretrained encoder's top layer beside its own embeddings."""

from typing import Any


def squashed(vectors: Any, xp: Any) -> Any:
    """Brings an encoder's few huge features down to the size of a parser's own embeddings.

    `xp` is `numpy` or `jax.numpy`.
    """
    return 0.3 * xp.tanh(vectors)
