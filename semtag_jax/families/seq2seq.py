"""The parser of the paper and of the poster: any encoder and decoder, perhaps over BERT."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import ClassVar, Self

import flax.linen as nn
import optax
from etils import epath
from jaxtyping import PyTree

from data_pipeline.batches import Arrays, Instance, Preprocessor
from data_pipeline.files import paths
from data_pipeline.formalisms import tree
from semtag_jax.config import Settings
from semtag_jax.decoding.grammar import Grammar
from semtag_jax.families.family import Lessons
from semtag_jax.families.pretrained import encoder
from semtag_jax.families.pretrained.frozen import Frozen
from semtag_jax.families.sequential import Sequential
from semtag_jax.models import (
    LSTMDecoder,
    LSTMEncoder,
    Seq2Seq,
    TransformerDecoder,
    TransformerEncoder,
    WordVectors,
)
from semtag_jax.run_folder import MODEL_COPY, MODEL_FILES, PRETRAINED, RunFolder
from semtag_jax.training import Task


@dataclasses.dataclass(frozen=True, eq=False)
class Seq2SeqFamily(Sequential):
    """`frozen` is the part of a pretrained encoder that is never tuned, and `source` its folder."""

    name: ClassVar[str] = "seq2seq"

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

    @functools.cached_property
    def model(self) -> nn.Module:
        return self._model(len(self.frozen.layers_above) if self.frozen else 0)

    def inputs(self, instances: Sequence[Instance]) -> list[Arrays]:
        rows, sentences = super().inputs(instances), [instance.words for instance in instances]
        return list(map(dict.__or__, rows, self.frozen.read(sentences))) if self.frozen else rows

    def parsing(self, lessons: Lessons, stage: str = "parser") -> Task:
        """All of a pretrained encoder is frozen until the second stage."""
        if not self.frozen:
            return super().parsing(lessons, stage)
        sentences = sorted({instance.words for part in lessons[:3] for instance in part})
        rows, model = self.frozen.read_cached(sentences), self.model
        if stage == "parser" and self.frozen.layers_above:
            rows, model = self.frozen.to_the_top(rows), self._model(0)
        states = dict(zip(sentences, rows, strict=True))
        return self._parsing(lessons, stage, model, lambda instance: states[instance.words])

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

    def grammar(self, train: Sequence[Instance], preprocessor: Preprocessor) -> Grammar:
        variables = {
            leaf.token
            for tokens in {instance.tokens for instance in train}
            for leaf in tree.leaves(preprocessor.parse(preprocessor.write(tokens, {})))
            if leaf.role is tree.Role.VARIABLE and leaf.token in tokens
        }
        return Grammar.learn(train, variables=variables)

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

    def _model(self, tuned: int) -> nn.Module:
        """Returns the parser, which holds `tuned` of the pretrained layers."""
        settings, frozen = self.settings.parser, self.frozen
        size, dropout = settings.size, (settings.dropout, settings.dropout_masks == "position")
        transformer = settings.heads, settings.feedforward_size, *dropout
        encoders: dict[str, nn.Module] = {
            "lstm": LSTMEncoder(size, settings.encoder_layers, *dropout),
            "transformer": TransformerEncoder(size, settings.encoder_layers, *transformer),
        }
        decoders: dict[str, nn.Module] = {
            "lstm": LSTMDecoder(size, settings.input_feeding, *dropout),
            "transformer": TransformerDecoder(size, settings.decoder_layers, *transformer),
        }
        layers = tuple(frozen.encoder.layer.clone() for _ in range(tuned)) if frozen else ()
        return Seq2Seq(
            encoder=encoders[settings.encoder],
            decoder=decoders[settings.decoder],
            num_words=len(self.vocabularies.words),
            num_tokens=len(self.vocabularies.tokens),
            size=size,
            use_tags=settings.use_tags,
            embedding_dropout=settings.embedding_dropout,
            pretrained=WordVectors(layers, settings.embedding_dropout) if frozen else None,
            copying=settings.copying,
        )
