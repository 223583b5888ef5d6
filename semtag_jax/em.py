"""The EM algorithm of Zheng and Lapata (2021), Eq. 10–16, as pure functions.

Each function takes one example, of n words and l symbols out of V tags; batch it with `jax.vmap`.
An alignment is an [n, l + 1] array. The paper pads the symbols with n − l nulls, which all have
the same posterior, so the last column holds their total weight.

One update of Algorithm 1 is a gradient step on

    alignment = posterior(log_probs, symbols, null_id=null_id)
    alignment = harden(alignment, threshold=0.26)    # once the soft updates are over
    loss(log_probs, symbols, alignment, null_id=null_id)
"""

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

# Stands in for log 0, which would turn sums and gradients into NaN.
_LOG_ZERO = -1e30


def posterior(
    log_probs: ArrayLike,
    symbols: ArrayLike,
    *,
    null_id: ArrayLike,
    word_mask: ArrayLike | None = None,
    symbol_mask: ArrayLike | None = None,
    links: ArrayLike | None = None,
) -> jax.Array:
    """Returns the soft alignment of Eq. 11: π_ij = p(z_i = s_j | x) / Σ_k p(z_k = s_j | x).

    Args:
        log_probs: Float [n, V], the tagger's log p(z_i = v | x).
        symbols: Int [l], the tag id of each symbol s_j.
        null_id: The tag id of null.
        word_mask: Bool [n], false at padding.
        symbol_mask: Bool [l], false at padding.
        links: Bool [n, l], true where entity linking fixed the alignment. A linked symbol has
            weight 1 on each of its linked words and 0 elsewhere.

    Returns:
        Float [n, l + 1], zero at padding. The last column sums to max(0, n − l).

    Examples:
        >>> import jax.numpy as jnp
        >>> from semtag_jax import em
        >>> log_probs = jnp.log(jnp.array([[0.75, 0.25], [0.25, 0.75]]))
        >>> print(em.posterior(log_probs, jnp.array([1]), null_id=0).round(2))
        [[0.25 0.75]
         [0.75 0.25]]
    """
    scores = _scores(log_probs, symbols, null_id)
    words, counts = _words_and_counts(scores, word_mask, symbol_mask)
    alignment = jax.nn.softmax(_without_padding(scores, words, counts), axis=0)
    if links is not None:
        linked = jnp.pad(jnp.asarray(links, bool), ((0, 0), (0, 1))) & words
        alignment = jnp.where(linked.any(axis=0), linked, alignment)
    return alignment * words * counts


def harden(
    alignment: ArrayLike, *, threshold: ArrayLike, word_mask: ArrayLike | None = None
) -> jax.Array:
    """Returns the hard alignment of Eq. 14–15: π̃_ij = [π_ij > β], and null takes the rest.

    A word's null weight is max(0, 1 − Σ_j π̃_ij). Eq. 15 has no max, but a negative weight, where
    two symbols claim one word, would reward a wrong tag without bound.

    Args:
        alignment: Float [n, l + 1], from `posterior`.
        threshold: β.
        word_mask: Bool [n], false at padding.

    Returns:
        Float [n, l + 1] of zeros and ones, zero at padding.

    Examples:
        >>> import jax.numpy as jnp
        >>> from semtag_jax import em
        >>> print(em.harden(jnp.array([[0.25, 0.75], [0.75, 0.25]]), threshold=0.26))
        [[0. 1.]
         [1. 0.]]
    """
    alignment = jnp.asarray(alignment)
    aligned = alignment[:, :-1] > threshold
    hard = jnp.concatenate([aligned, ~aligned.any(axis=1, keepdims=True)], axis=1)
    return (hard & _mask(word_mask, len(hard))[:, None]).astype(alignment.dtype)


def loss(
    log_probs: ArrayLike, symbols: ArrayLike, alignment: ArrayLike, *, null_id: ArrayLike
) -> jax.Array:
    """Returns minus Eq. 12 or Eq. 16: −Σ_i Σ_j π_ij log p(z_i = s_j | x).

    No gradient flows into the alignment. An entry of weight 0 adds exactly 0, whatever its
    log-probability or symbol id, so padding needs no mask here.

    Args:
        log_probs: Float [n, V], the tagger's log p(z_i = v | x).
        symbols: Int [l], the tag id of each symbol s_j.
        alignment: Float [n, l + 1], from `posterior` or `harden`.
        null_id: The tag id of null.

    Examples:
        >>> import jax.numpy as jnp
        >>> from semtag_jax import em
        >>> log_probs = jnp.log(jnp.array([[0.75, 0.25], [0.25, 0.75]]))
        >>> alignment = jnp.array([[0.0, 1.0], [1.0, 0.0]])
        >>> print(f"{em.loss(log_probs, jnp.array([1]), alignment, null_id=0):.3f}")
        0.575
    """
    weights = jax.lax.stop_gradient(jnp.asarray(alignment))
    scores = jnp.where(weights != 0, _scores(log_probs, symbols, null_id), 0)
    return -jnp.sum(weights * jnp.maximum(scores, _LOG_ZERO))


def log_likelihood(
    log_probs: ArrayLike,
    symbols: ArrayLike,
    *,
    null_id: ArrayLike,
    word_mask: ArrayLike | None = None,
    symbol_mask: ArrayLike | None = None,
) -> jax.Array:
    """Returns the log of Eq. 10: log p(s | x) = Σ_j log Σ_i p(z_i = s_j | x) / n.

    The sum over j includes the max(0, n − l) nulls. An example with no words gives 0, and an
    impossible symbol adds −1e30 in place of −inf.

    Args:
        log_probs: Float [n, V], the tagger's log p(z_i = v | x).
        symbols: Int [l], the tag id of each symbol s_j.
        null_id: The tag id of null.
        word_mask: Bool [n], false at padding.
        symbol_mask: Bool [l], false at padding.

    Examples:
        >>> import jax.numpy as jnp
        >>> from semtag_jax import em
        >>> log_probs = jnp.log(jnp.array([[0.75, 0.25], [0.25, 0.75]]))
        >>> print(f"{jnp.exp(em.log_likelihood(log_probs, jnp.array([1]), null_id=0)):.2f}")
        0.25
    """
    scores = _scores(log_probs, symbols, null_id)
    words, counts = _words_and_counts(scores, word_mask, symbol_mask)
    totals = jax.nn.logsumexp(_without_padding(scores, words, counts), axis=0)
    n = words.sum()
    return jnp.sum(counts * jnp.where(n > 0, totals - jnp.log(n), 0))


def _scores(log_probs: ArrayLike, symbols: ArrayLike, null_id: ArrayLike) -> jax.Array:
    """Returns log p(z_i = s_j | x) as [n, l + 1], in at least single precision."""
    ids = jnp.append(jnp.asarray(symbols, int), null_id)
    scores = jnp.take(jnp.asarray(log_probs), ids, axis=1, mode="clip")
    return scores.astype(jnp.promote_types(scores.dtype, jnp.float32))


def _mask(mask: ArrayLike | None, size: int) -> jax.Array:
    return jnp.ones(size, bool) if mask is None else jnp.asarray(mask, bool)


def _words_and_counts(
    scores: jax.Array, word_mask: ArrayLike | None, symbol_mask: ArrayLike | None
) -> tuple[jax.Array, jax.Array]:
    """Returns which rows are words, [n, 1], and how many symbols each column holds, [l + 1]."""
    words = _mask(word_mask, scores.shape[0])
    symbols = _mask(symbol_mask, scores.shape[1] - 1)
    return words[:, None], jnp.append(symbols, jnp.maximum(words.sum() - symbols.sum(), 0))


def _without_padding(scores: jax.Array, words: jax.Array, counts: jax.Array) -> jax.Array:
    """Makes all scores finite, with padding words far below even an impossible real word."""
    scores = jnp.maximum(jnp.where(words & (counts > 0), scores, 0), _LOG_ZERO)
    return jnp.where(words, scores, 2 * _LOG_ZERO)
