"""What the families share whose parser may read a pretrained encoder."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import optax
from etils import epath
from jaxtyping import PyTree

from data_pipeline.batches import Arrays, Instance
from data_pipeline.files import paths
from semtag_jax.config import Settings
from semtag_jax.encoders import encoder
from semtag_jax.encoders.frozen import Frozen
from semtag_jax.encoders.layers import WordVectors
from semtag_jax.families.family import Family, Lessons
from semtag_jax.runs.folder import MODEL_COPY, MODEL_FILES, PRETRAINED, RunFolder
from semtag_jax.training import Task


@dataclasses.dataclass(frozen=True, eq=False)
class OverPretrained(Family):
    """`frozen` is the part of a pretrained encoder that is never tuned, and `source` its folder.

    All of the encoder is frozen until the stage "finetune".
    """

    frozen: Frozen | None = None
    source: epath.Path | None = None

    @classmethod
    def learn(
        cls, settings: Settings, train: Sequence[Instance], resumed: RunFolder | None
    ) -> Self:
        return super().learn(settings, train, resumed)._with_encoder(resumed)

    def save(self, folder: RunFolder) -> None:
        super().save(folder)
        if self.source and self.source != (copy := folder.path / PRETRAINED):
            for name in MODEL_FILES:
                paths.copy_atomically(self.source / name, copy / name)

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        return super().load(settings, folder)._with_encoder(folder, offline=True)

    def finetuning(self, lessons: Lessons, params: PyTree) -> Task:
        """Also tunes the pretrained layers above `frozen`, more slowly."""
        task, settings = super().finetuning(lessons, params), self.settings.finetune
        if not (self.frozen and self.frozen.layers_above):
            return task
        layers = {f"layers_{n}": layer for n, layer in enumerate(self.frozen.layers_above)}
        slower = optax.scale(settings.pretrained_learning_rate / settings.learning_rate)
        mask = {"params": dict.fromkeys(params["params"], False) | {"pretrained": True}}
        return dataclasses.replace(
            task,
            start={"params": {**params["params"], "pretrained": layers}},
            optimizer=optax.chain(task.optimizer, optax.masked(slower, mask)),
        )

    def _word_vectors(self, stage: str) -> WordVectors | None:
        """Returns the module that holds the layers which a stage tunes."""
        if not self.frozen:
            return None
        tuned = self.frozen.layers_above if stage == "finetune" else ()
        layers = tuple(self.frozen.encoder.layer.clone() for _ in tuned)
        return WordVectors(layers, self.settings.parser.embedding_dropout)

    def _states(self, instances: Sequence[Instance]) -> list[Arrays]:
        """Returns what the last stage's `_word_vectors` reads of each question."""
        sentences = [instance.words for instance in instances]
        return self.frozen.read(sentences) if self.frozen else [{}] * len(sentences)

    def _training_states(
        self, sentences: Iterable[tuple[str, ...]], stage: str
    ) -> Mapping[tuple[str, ...], Arrays]:
        """Returns what a stage's `_word_vectors` reads of each sentence."""
        distinct = sorted(set(sentences))
        if not self.frozen:
            return {sentence: {} for sentence in distinct}
        rows = self.frozen.read_cached(distinct)
        if stage == "parser" and self.frozen.layers_above:
            rows = self.frozen.to_the_top(rows)
        return dict(zip(distinct, rows, strict=True))

    def _with_encoder(self, folder: RunFolder | None, *, offline: bool = False) -> Self:
        """Takes the folder's own copy of the pretrained encoder, if it has one."""
        if not (name := self.settings.parser.pretrained):
            return self
        has_own = folder and (offline or all(map(folder.has, MODEL_COPY)))
        source = folder.path / PRETRAINED if folder and has_own else encoder.locate(name)
        whole, finetune = encoder.Pretrained.load(source), self.settings.finetune
        tuned = finetune.pretrained_layers if finetune.steps else 0
        depth = 0 if tuned < 0 else max(len(whole.layers) - tuned, 0)
        frozen = Frozen(whole, depth, frozenset(self.vocabularies.markers.values()))
        return dataclasses.replace(self, frozen=frozen, source=source)
