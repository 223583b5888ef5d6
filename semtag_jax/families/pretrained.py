"""The pretrained encoder that a parser may read beside its own embeddings."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Self

from etils import epath
from jaxtyping import PyTree

from data_pipeline.batches import Arrays, Vocabularies
from data_pipeline.files import paths
from semtag_jax.config import Settings
from semtag_jax.encoders import encoder
from semtag_jax.encoders.frozen import Frozen
from semtag_jax.encoders.layers import Layer, WordVectors
from semtag_jax.runs.folder import FINAL, MODEL_COPY, MODEL_FILES, PRETRAINED, RunFolder

_Sentence = tuple[str, ...]


@dataclasses.dataclass(frozen=True, eq=False)
class PretrainedInput:
    """Without `parser.pretrained`, both fields are None and it adds nothing to a model or a row.

    Attributes:
        frozen: The layers that are never tuned. Those above are tuned in the stage "finetune".
        source: The folder of the encoder's files.
    """

    frozen: Frozen | None = None
    source: epath.Path | None = None

    @classmethod
    def for_training(
        cls, settings: Settings, vocabularies: Vocabularies, resumed: RunFolder | None
    ) -> Self:
        """Fetches the encoder, unless the run that is being resumed has a copy."""
        if not settings.parser.pretrained:
            return cls()
        if resumed and all(map(resumed.has, MODEL_COPY)):
            return cls.load(settings, vocabularies, resumed)
        return cls._read(settings, vocabularies, encoder.locate(settings.parser.pretrained))

    @classmethod
    def load(cls, settings: Settings, vocabularies: Vocabularies, folder: RunFolder) -> Self:
        """Reads a run's own copy."""
        if not settings.parser.pretrained:
            return cls()
        return cls._read(settings, vocabularies, folder.path / PRETRAINED)

    @classmethod
    def _read(cls, settings: Settings, vocabularies: Vocabularies, source: epath.Path) -> Self:
        whole, finetune = encoder.Pretrained.load(source), settings.finetune
        tuned = finetune.pretrained_layers if finetune.steps else 0
        depth = 0 if tuned < 0 else max(len(whole.layers) - tuned, 0)
        return cls(Frozen(whole, depth, frozenset(vocabularies.markers.values())), source)

    def save(self, folder: RunFolder) -> None:
        """Copies the encoder's files. A run's `final/` shares them with the run, where it can."""
        copy = folder.path / PRETRAINED
        if not (self.frozen and self.source) or self.source == copy:
            return
        for name in MODEL_FILES:
            twin = folder.path.parent / PRETRAINED / name if folder.path.name == FINAL else None
            paths.copy_atomically(self.source / name, copy / name, twin=twin)
        self.frozen.encoder.note_copy(copy)

    def tuned_layers(self, stage: str) -> Sequence[PyTree]:
        """Returns the parameters of the layers that a stage trains."""
        return self.frozen.layers_above if self.frozen and stage == "finetune" else ()

    def module(self, stage: str, dropout: float) -> WordVectors | None:
        """Returns the part of a stage's model that turns a row's states into word vectors."""
        if not self.frozen:
            return None
        layers = tuple(Layer.of(self.frozen.encoder) for _ in self.tuned_layers(stage))
        return WordVectors(layers, dropout)

    def states(self, sentences: Sequence[_Sentence]) -> list[Arrays]:
        """Returns what the last stage's `module` reads of each question."""
        return self.frozen.read(sentences) if self.frozen else [{} for _ in sentences]

    def training_states(
        self, sentences: Iterable[_Sentence], stage: str
    ) -> dict[_Sentence, Arrays]:
        """Returns what a stage's `module` reads of each sentence, from a cache if it can."""
        distinct = sorted(set(sentences))
        if not self.frozen:
            return {sentence: {} for sentence in distinct}
        rows = self.frozen.read_cached(distinct)
        if stage == "parser" and self.frozen.layers_above:
            rows = self.frozen.to_the_top(rows)
        return dict(zip(distinct, rows, strict=True))
