"""What the tagger and the parser learn from, and how dev scores them."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, PyTree
from ml_collections import ConfigDict

from data_pipeline.batches.buckets import Arrays, make_buckets, stack
from data_pipeline.batches.encoding import Instance, Vocabularies
from data_pipeline.batches.vocabulary import PAD, UNKNOWN
from semtag_jax import em, networks
from semtag_jax.decoding import inference
from semtag_jax.families.pretrained import Frozen
from semtag_jax.training import update
from semtag_jax.training.task import Task


def tagging(
    config: ConfigDict,
    vocabularies: Vocabularies,
    train: Sequence[Instance],
    dev: Sequence[Instance],
    *,
    vectors: np.ndarray | None = None,
) -> Task:
    """Algorithm 1: soft EM, then hard EM. Dev scores the F1 of each example's symbol set."""
    settings = config.tagger
    model = networks.tagger(settings, vocabularies)
    rows = list(map(vocabularies.tagger_row, train))
    rows = _with_drop_rates(rows, rows, settings.word_dropout)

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
        log_probs: Any = model.apply(params, _drop_words(word_key, batch), rngs={"dropout": key})
        return jax.vmap(example_loss, (0, 0, None))(log_probs, batch, step)

    def score(params: PyTree) -> float:
        tagger = networks.Trained(model, params)
        tags = networks.tag(tagger, vocabularies, dev)
        pairs = [(set(t) - {None}, set(i.symbols)) for t, i in zip(tags, dev, strict=True)]
        return float(np.mean([1 - len(a ^ b) / max(len(a) + len(b), 1) for a, b in pairs]))

    return _task("tagger", settings, model, rows, loss, score if dev else None, vectors)


def parsing(
    config: ConfigDict,
    vocabularies: Vocabularies,
    train: Sequence[Instance],
    dev: Sequence[Instance],
    *,
    name: str = "parser",
    recombined: Sequence[Instance] = (),
    vectors: np.ndarray | None = None,
    below: Frozen | None = None,
    states: Mapping[tuple[str, ...], Arrays] | None = None,
) -> Task:
    """Eq. 19, on tagged instances. Dev scores the exact match of greedy search.

    Args:
        config: The settings.
        vocabularies: Those of the training pairs.
        train: The instances to learn from.
        dev: The instances to score.
        name: The section of the config that says how to train.
        recombined: More instances to learn from, which make no word count as less rare.
        vectors: The frozen vector of each word, for a model that reads tables.
        below: The frozen part of the pretrained encoder, if there is one.
        states: What that part makes of each instance's words.
    """
    settings, schedule = config.parser, config[name]
    model = networks.parser(settings, vocabularies, below)
    rows, dev_rows = (
        [row(i) | (states[i.words] if states else {}) for i in instances]
        for instances, row in (
            ([*train, *recombined], vocabularies.parser_row),
            (dev, vocabularies.parser_input),
        )
    )
    rows = _with_drop_rates(rows, rows[: len(train)], schedule.word_dropout)

    def loss(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
        word_key, key = jax.random.split(key)
        outputs: Any = model.apply(params, _drop_words(word_key, batch), rngs={"dropout": key})
        logits, attention = outputs
        labels = jax.nn.one_hot(batch["target"], logits.shape[-1])
        labels = optax.smooth_labels(labels, settings.label_smoothing)
        losses = optax.softmax_cross_entropy(logits, labels)
        if settings.attention_supervision:
            losses += settings.attention_supervision * _attention_loss(attention, batch)
        return jnp.sum(losses, axis=1, where=batch["target"] != PAD)

    def score(params: PyTree) -> float:
        outputs = inference.decode(
            [inference.Member(model, jax.device_put(params), dev_rows)],
            beam_size=1,
            max_length=max(len(instance.tokens) for instance in dev),  # Longer is wrong anyway.
        )
        correct = [
            best.finished and vocabularies.written(best.ids, instance) == instance.tokens
            for (best,), instance in zip(outputs, dev, strict=True)
        ]
        return float(np.mean(correct))

    return _task(name, schedule, model, rows, loss, score if dev else None, vectors)


def finetuning(task: Task, settings: ConfigDict, params: PyTree, below: Frozen | None) -> Task:
    """Has a parsing task start from a parser's `params`, and tune the layers above `below` too."""
    layers = {f"layers_{n}": layer for n, layer in enumerate(below.layers_above if below else ())}
    if not layers:
        return dataclasses.replace(task, start=params)
    slower = optax.scale(settings.pretrained_learning_rate / settings.learning_rate)
    mask = {"params": dict.fromkeys(params["params"], False) | {"pretrained": True}}
    return dataclasses.replace(
        task,
        start={"params": {**params["params"], "pretrained": layers}},
        optimizer=optax.chain(task.optimizer, optax.masked(slower, mask)),
    )


def _task(
    name: str,
    settings: ConfigDict,
    model: nn.Module,
    rows: Sequence[Arrays],
    loss: update.Loss,
    score: Callable[[PyTree], float] | None,
    vectors: np.ndarray | None,
) -> Task:
    example, optimizer = stack(rows[:1]), update.make_optimizer(settings)
    if vectors is not None:
        example["vectors"] = vectors
        parts = {"params": optimizer, "frozen": optax.set_to_zero()}
        optimizer = optax.partition(parts, {part: part for part in parts})  # type: ignore[arg-type]
    lengths = [field for field in ("words", "header", "target") if field in example]
    buckets = make_buckets(rows, lengths, settings.buckets)
    return Task(name, model, buckets, lambda key: model.init(key, example), loss, optimizer, score)


def _attention_loss(
    attention: Float[Array, "b m n"], batch: dict[str, Array]
) -> Float[Array, "b m"]:
    """Returns minus the log of each token's attention to the words tagged with it, if any."""
    aligned = batch["target"][:, :, None] == batch["tags"][:, None, :]
    mass = jnp.sum(attention, axis=-1, where=aligned)
    return jnp.where(aligned.any(axis=-1), -jnp.log(mass + 1e-9), 0)


def _with_drop_rates(
    rows: Sequence[Arrays], counted: Sequence[Arrays], strength: float
) -> list[Arrays]:
    """A word seen c times is hidden with probability α / (α + c), which trains the unknown word."""
    size = max(row["words"].max() for row in rows) + 1
    counts = np.bincount(np.concatenate([row["words"] for row in counted]), minlength=size)
    rates = (strength / (strength + counts.clip(1))).astype(np.float32)
    return [{**row, "drop_rates": rates[row["words"]]} for row in rows]


def _drop_words(key: Array, batch: dict[str, Array]) -> dict[str, Array]:
    dropped = jax.random.bernoulli(key, batch["drop_rates"])
    return {**batch, "words": jnp.where(dropped, UNKNOWN, batch["words"])}
