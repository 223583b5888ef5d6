"""What the families share whose parser writes a meaning token by token."""

import abc
import functools
import typing
from collections.abc import Callable, Sequence

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, PyTree

from data_pipeline.augment.recombination import SEPARATOR
from data_pipeline.batches import PAD, Arrays, Instance, stack
from semtag_jax.config import DecodeSettings
from semtag_jax.families.family import Family, Guess, Lessons, Searcher
from semtag_jax.families.seq2seq.constraints import Automaton
from semtag_jax.layers import inference, word_dropout
from semtag_jax.training import Task


class Sequential(Family):
    """Trained by Eq. 19, and searched with a beam."""

    @property
    @abc.abstractmethod
    def model(self) -> nn.Module:
        """The parser, with the methods of `Seq2Seq`."""

    @property
    def searches_greedily(self) -> bool:
        return not self._joins_meanings

    @property
    def _joins_meanings(self) -> bool:
        return "concat" in self.settings.augment.recombination

    def inputs(self, instances: Sequence[Instance]) -> list[Arrays]:
        """Returns what `model` reads of each tagged instance."""
        return list(map(self.vocabularies.parser_input, instances))

    def parsing(self, lessons: Lessons, stage: str = "parser") -> Task:
        return self._parsing(lessons, stage, self.model, lambda _: {})

    def search(
        self, runs: Sequence[Searcher], settings: DecodeSettings, rules: Automaton | None
    ) -> list[list[Guess]]:
        families = (typing.cast(Sequential, run.family) for run in runs)
        outputs = inference.decode(
            [
                family._member(family.model, run.params, family.inputs(run.questions))
                for family, run in zip(families, runs, strict=True)
            ],
            beam_size=settings.beam_size,
            max_length=settings.max_length,
            rules=rules,
            batch_size=settings.batch_size,
        )
        found = [
            [
                Guess(self.vocabularies.written(h.ids.tolist(), question), h.log_prob, h.finished)
                for h in hypotheses
            ]
            for question, hypotheses in zip(runs[0].questions, outputs, strict=True)
        ]
        return list(map(single, found)) if self._joins_meanings else found

    def attention(self, params: PyTree, instances: Sequence[Instance]) -> tuple[np.ndarray, PyTree]:
        rows = map(self.vocabularies.parser_row, instances)
        batch = stack([a | b for a, b in zip(rows, self.inputs(instances), strict=True)])
        return jax.device_get(_forced(self.model, params, batch))

    def _member(self, model: nn.Module, params: PyTree, rows: Sequence[Arrays]) -> inference.Member:
        return inference.Member(model, params, rows, self.settings.parser.decoder == "transformer")

    def _parsing(
        self, lessons: Lessons, stage: str, model: nn.Module, extra: Callable[[Instance], Arrays]
    ) -> Task:
        """`extra` gives more fields for each row. Dev scores the exact match of greedy search."""
        settings, vocabularies = self.settings.parser, self.vocabularies
        train, dev, recombined, _ = lessons
        rows = [vocabularies.parser_row(i) | extra(i) for i in (*train, *recombined)]
        strength = getattr(self.settings, stage).word_dropout
        rows = word_dropout.with_rates(rows, rows[: len(train)], strength)
        dev_rows = [vocabularies.parser_input(instance) | extra(instance) for instance in dev]

        def loss(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
            logits, attention = word_dropout.apply(model, params, batch, key)
            labels = jax.nn.one_hot(batch["target"], logits.shape[-1])
            labels = optax.smooth_labels(labels, settings.label_smoothing)
            losses = optax.softmax_cross_entropy(logits, labels)
            if settings.attention_supervision:
                losses += settings.attention_supervision * _attention_loss(attention, batch)
            return jnp.sum(losses, axis=1, where=batch["target"] != PAD)

        def score(params: PyTree) -> float:
            outputs = inference.decode(
                [self._member(model, jax.device_put(params), dev_rows)],
                beam_size=1,
                max_length=max(len(instance.tokens) for instance in dev),  # Longer is wrong.
            )
            correct = [
                best.finished and vocabularies.written(best.ids, instance) == instance.tokens
                for (best,), instance in zip(outputs, dev, strict=True)
            ]
            return float(np.mean(correct))

        return self.task(stage, model, rows, loss, score if dev else None)


def single(guesses: Sequence[Guess]) -> list[Guess]:
    """Drops the guesses that join meanings as `concat` does. If all do, the first part is left."""
    if whole := [guess for guess in guesses if SEPARATOR not in guess.tokens]:
        return whole
    tokens, log_prob, *_ = guesses[0]
    return [Guess(tokens[: tokens.index(SEPARATOR)], log_prob)]


@functools.partial(jax.jit, static_argnums=0)
def _forced(model: nn.Module, params: PyTree, batch: Arrays) -> tuple[Array, PyTree]:
    (_, weights), sown = model.apply(params, batch, mutable="intermediates")
    return weights, sown


def _attention_loss(
    attention: Float[Array, "b m n"], batch: dict[str, Array]
) -> Float[Array, "b m"]:
    """Returns minus the log of each token's attention to the words tagged with it, if any."""
    aligned = batch["target"][:, :, None] == batch["tags"][:, None, :]
    mass = jnp.sum(attention, axis=-1, where=aligned)
    return jnp.where(aligned.any(axis=-1), -jnp.log(mass + 1e-9), 0)
