"""Trains the spans parser: aligns each call with its utterance, and learns to point there."""

import dataclasses
import logging
from collections.abc import Callable, Sequence
from typing import Self

import jax
import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline import InputError, text
from data_pipeline.batches import Arrays, Instance, Preprocessor, Vocabularies
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.formalisms.frames import Framed
from data_pipeline.sampling import evenly_spaced
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.families import tasks
from semtag_jax.families.family import Family, TrainingData
from semtag_jax.families.pretrained import PretrainedInput
from semtag_jax.families.spans import alignment, decoding, endings, model, network, swapping
from semtag_jax.families.spans.parts import Aligned
from semtag_jax.families.spans.preprocessing import read_pieces
from semtag_jax.families.spans.rows import FrameRows, common_features
from semtag_jax.families.spans.settings import SpanSettings
from semtag_jax.layers import inference, word_dropout
from semtag_jax.runs.folder import VOCABULARIES, RunFolder
from semtag_jax.training import Task

_LEAST_ALIGNED = 0.9
_MOST_PAIRS_TO_TRY = 1000
_MOST_DEV_PAIRS = 2000

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, eq=False)
class SpanFamily(Family):
    """The family for calls and intents.

    Attributes:
        formalism: The notation of the calls.
        rows: Makes the model's arrays. It has the catalogue of calls and their arguments.
        aligned: The training pairs, each with the words that say its arguments.
        pretrained: Any pretrained encoder.
    """

    settings_class = SpanSettings

    formalism: Framed
    rows: FrameRows
    aligned: Sequence[Aligned]
    pretrained: PretrainedInput

    @classmethod
    def suits(cls, data: Dataset) -> str | None:
        if not isinstance(formalism := data.formalism, Framed):
            return None
        pairs = [
            (text.pieces(pair.utterance), formalism.frame(formalism.parse(pair.meaning)))
            for pair in evenly_spaced(data.splits["train"], _MOST_PAIRS_TO_TRY)
        ]
        aligned, _ = alignment.align(pairs, keep_words=formalism.keeps_words)
        share = len(aligned) / len(pairs)
        reason = f"{share:.0%} of the meanings are calls or intents that lie on spans of words"
        return reason if share >= _LEAST_ALIGNED else None

    @classmethod
    def fit(
        cls,
        settings: Settings,
        train: Sequence[Instance],
        preprocessor: Preprocessor,
        resumed: RunFolder | None = None,
    ) -> Self:
        if not isinstance(formalism := preprocessor.formalism, Framed):
            raise InputError(
                "the spans family reads JSON, calls and labelled brackets, and these "
                f"meanings are {formalism.name}. Leave parser.family unset."
            )
        pairs = [(i.copies, formalism.frame(i.meaning)) for i in train if i.meaning]
        aligned, catalogue = alignment.align(
            pairs, keep_words=formalism.keeps_words, synonyms=preprocessor.utterances.synonyms
        )
        cause = "training pairs are left out: their arguments' words interleave, or are too few"
        if not aligned:
            raise InputError(f"all {cause}. Set parser.family=seq2seq.")
        if len(aligned) < len(pairs):
            logger.warning("%d %s", len(pairs) - len(aligned), cause)

        # The model stops reading before an utterance's final marks.
        readings = (preprocessor.readings("".join(pair.pieces))[0] for pair in aligned)
        lengths = [(pair, len(r.words)) for pair, r in zip(aligned, readings, strict=True)]
        catalogue = dataclasses.replace(catalogue, endings=endings.learn(lengths))
        aligned = [endings.removed(pair, length) for pair, length in lengths]

        vocabularies = Vocabularies.of(train)
        rows = FrameRows(vocabularies.words, common_features(map(read_pieces, train)), catalogue)
        pretrained = PretrainedInput.for_training(settings, vocabularies, resumed)
        return cls(settings, vocabularies, formalism, rows, aligned, pretrained)

    def save(self, folder: RunFolder) -> None:
        calls = {
            "formalism": self.formalism.to_json(),
            "features": self.rows.features.entries,
            "catalogue": self.rows.catalogue.to_json(),
        }
        folder.write(VOCABULARIES, self.vocabularies.to_json() | calls)
        self.pretrained.save(folder)

    def parser_task(self, data: TrainingData) -> Task:
        """Returns a task with one row for each frame of the aligned pairs, nested or not.

        Checkpoints are compared by exact match on dev. Without a pretrained encoder, `encoded` adds
        nothing to a row.
        """
        family_settings, stage = SpanSettings.of(self.settings), data.stage
        pairs = [
            *self.aligned,
            *swapping.swapped(self.aligned, family_settings.value_pairs, self.settings.seed),
        ]
        sentences = [tuple(map(text.folded, pair.pieces)) for pair in pairs]
        dev = evenly_spaced(data.dev, _MOST_DEV_PAIRS)
        encoded = self.pretrained.training_states([*sentences, *(i.words for i in dev)], stage)
        rows_by_pair = [
            [row | encoded[sentence] for row in self.rows.training(pair)]
            for pair, sentence in zip(pairs, sentences, strict=True)
        ]
        # A word's rarity is counted once for each real pair.
        counted = [rows[0] for rows in rows_by_pair[: len(self.aligned)]]
        strength = getattr(self.settings, stage).word_dropout
        rows = word_dropout.with_rates(
            [r for rows in rows_by_pair for r in rows], counted, strength
        )
        parser = network.build(
            family_settings,
            self.rows,
            self.pretrained.module(stage, family_settings.embedding_dropout),
        )

        def loss(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
            return jax.vmap(model.loss)(word_dropout.apply(parser, params, batch, key), batch)

        dev_rows = [self.rows.utterance(read_pieces(i)) | encoded[i.words] for i in dev]
        score = self._exact_match(parser, dev, dev_rows) if dev else None
        task = tasks.make(self.settings, stage, parser, rows, loss, score, start=data.start)
        return tasks.tuning(task, self.pretrained, self.settings)

    def _exact_match(
        self, parser: model.SpanParser, dev: Sequence[Instance], dev_rows: Sequence[Arrays]
    ) -> Callable[[PyTree], float]:
        def score(params: PyTree) -> float:
            member = inference.Member(parser, jax.device_put(params), dev_rows)
            settings = DecodeSettings(beam_size=2)
            beams = decoding.search([member], dev, self.rows, self.formalism, settings)
            pairs = zip(beams, dev, strict=True)
            return float(np.mean([beam[0].tokens == pair.tokens for beam, pair in pairs]))

        return score
