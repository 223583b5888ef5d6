"""What the tagger and the parser learn from, and how dev scores them."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, PyTree
from ml_collections import ConfigDict

from data_pipeline.batching import Arrays, make_buckets, stack
from data_pipeline.encoding import Instance, Vocabularies
from data_pipeline.vocabulary import PAD, UNKNOWN
from semtag_jax import em, networks
from semtag_jax.decoding import inference
from semtag_jax.training.loop import Task


def tagging(
    config: ConfigDict,
    vocabularies: Vocabularies,
    train: Sequence[Instance],
    dev: Sequence[Instance],
) -> Task:
    """Algorithm 1: soft EM, then hard EM. Dev scores the F1 of each example's symbol set."""
    settings = config.tagger
    model = networks.tagger(settings, vocabularies)
    rows = [vocabularies.tagger_row(instance) for instance in train]
    drop_words = _word_dropout(rows, settings.word_dropout)

    def example_loss(log_probs: Array, example: dict[str, Array], step: Array) -> Array:
        symbols, word_mask = example["symbols"], example["words"] != PAD
        soft = em.posterior(
            log_probs,
            symbols,
            null_id=PAD,
            word_mask=word_mask,
            symbol_mask=symbols != PAD,
            links=example["links"],
        )
        hard = em.harden(soft, threshold=settings.threshold, word_mask=word_mask)
        alignment = jnp.where(step < settings.soft_steps, soft, hard)
        return em.loss(log_probs, symbols, alignment, null_id=PAD)

    def loss(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
        word_key, key = jax.random.split(key)
        words = drop_words(word_key, batch["words"])
        log_probs: Any = model.apply(params, words, rngs={"dropout": key})
        return jax.vmap(example_loss, (0, 0, None))(log_probs, batch, step)

    def score(params: PyTree) -> float:
        tagger = networks.Trained(model, params)
        tags = networks.tag(tagger, vocabularies, [i.words for i in dev])
        pairs = [(set(t) - {None}, set(i.symbols)) for t, i in zip(tags, dev, strict=True)]
        return float(np.mean([1 - len(a ^ b) / max(len(a) + len(b), 1) for a, b in pairs]))

    return Task(
        name="tagger",
        model=model,
        buckets=make_buckets(rows, ["words"], settings.buckets),
        init=lambda key: model.init(key, rows[0]["words"][None]),
        loss=loss,
        score=score if dev else None,
    )


def parsing(
    config: ConfigDict,
    vocabularies: Vocabularies,
    train: Sequence[Instance],
    dev: Sequence[Instance],
) -> Task:
    """Eq. 19, on tagged instances. Dev scores the exact match of greedy search."""
    settings = config.parser
    model = networks.parser(settings, vocabularies)
    rows = [vocabularies.parser_row(instance) for instance in train]
    drop_words = _word_dropout(rows, settings.word_dropout)

    def loss(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
        word_key, key = jax.random.split(key)
        inputs = {**batch, "words": drop_words(word_key, batch["words"])}
        outputs: Any = model.apply(params, inputs, rngs={"dropout": key})
        logits, attention = outputs
        labels = jax.nn.one_hot(batch["target"], len(vocabularies.tokens))
        labels = optax.smooth_labels(labels, settings.label_smoothing)
        losses = optax.softmax_cross_entropy(logits, labels)
        if settings.attention_supervision:
            losses += settings.attention_supervision * _attention_loss(attention, batch)
        return jnp.sum(losses, axis=1, where=batch["target"] != PAD)

    def score(params: PyTree) -> float:
        outputs = inference.decode(
            model,
            params,
            [vocabularies.parser_input(i.words, i.tags) for i in dev],
            beam_size=1,
            max_length=max(len(instance.tokens) for instance in dev),  # Longer is wrong anyway.
        )
        correct = [
            best.finished and tuple(vocabularies.tokens.decode(best.ids)) == instance.tokens
            for (best,), instance in zip(outputs, dev, strict=True)
        ]
        return float(np.mean(correct))

    return Task(
        name="parser",
        model=model,
        buckets=make_buckets(rows, ["words", "target"], settings.buckets),
        init=lambda key: model.init(key, stack(rows[:1])),
        loss=loss,
        score=score if dev else None,
    )


def _attention_loss(
    attention: Float[Array, "b m n"], batch: dict[str, Array]
) -> Float[Array, "b m"]:
    """Returns minus the log of each token's attention to the words tagged with it, if any."""
    aligned = batch["target"][:, :, None] == batch["tags"][:, None, :]
    mass = jnp.sum(attention, axis=-1, where=aligned)
    return jnp.where(aligned.any(axis=-1), -jnp.log(mass + 1e-9), 0)


def _word_dropout(rows: Sequence[Arrays], strength: float) -> Callable[[Array, Array], Array]:
    """Hides a word seen c times with probability α / (α + c), which trains the unknown word."""
    counts = np.bincount(np.concatenate([row["words"] for row in rows]))
    rates = np.where(counts > 0, strength / (strength + counts.clip(1)), 0).astype(np.float32)

    def drop(key: Array, words: Array) -> Array:
        return jnp.where(jax.random.bernoulli(key, jnp.asarray(rates)[words]), UNKNOWN, words)

    return drop
