"""Trains the spans parser: aligns each call with its utterance, and learns to point there."""

import collections
import dataclasses
import logging
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from jaxtyping import PyTree

from data_pipeline import InputError, text
from data_pipeline.batches import Instance, Preprocessor, Vocabularies
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.formalisms.frames import Framed
from data_pipeline.sampling import evenly_spaced
from data_pipeline.schemas import Tools
from semtag_jax.config import Settings
from semtag_jax.encoders.sentences import SentenceEncoder
from semtag_jax.families import tasks
from semtag_jax.families.family import Family, TrainingData, saved_by
from semtag_jax.families.pretrained import PretrainedInput
from semtag_jax.families.spans import (
    alignment,
    cutting,
    endings,
    synthetic,
    training_rows,
    traits,
    weights,
)
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.decoding import Decoder
from semtag_jax.families.spans.loss import SpanLoss
from semtag_jax.families.spans.parts import Aligned, Joined
from semtag_jax.families.spans.preprocessing import read_pieces, request_of
from semtag_jax.families.spans.reading import RequestReader, reads_top_layer, shares_encoder
from semtag_jax.families.spans.rows import FrameRows, common_features
from semtag_jax.families.spans.settings import SpanSettings
from semtag_jax.runs.folder import VOCABULARIES, RunFolder
from semtag_jax.training import Task, update

_LEAST_ALIGNED = 0.9
_MOST_PAIRS_TO_TRY = 1000
_MOST_DEV_PAIRS = 2000
_MOST_FOR_A_TOPIC = 30

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, eq=False)
class SpanFamily(Family):
    """The family for calls and intents.

    Attributes:
        formalism: The notation of the calls.
        tools: Their schemas, if they are known.
        reader: Makes the model's arrays. Its rows have the catalogue of calls and their arguments.
        pretrained: The encoder that the model tunes, or whose top layer it reads, if there is one.
        aligned: The training pairs, each with the words that say its arguments.
        joined: The training utterances that hold several requests.
    """

    settings_class = SpanSettings

    formalism: Framed
    tools: Tools | None
    reader: RequestReader
    pretrained: PretrainedInput
    aligned: Sequence[Aligned]
    joined: Sequence[Joined]

    @classmethod
    def suits(cls, data: Dataset) -> str | None:
        if not isinstance(formalism := data.formalism, Framed):
            return None
        pairs = [
            alignment.Pair(
                text.pieces(pair.utterance),
                formalism.frame(formalism.parse(pair.meaning)),
                pair.now,
            )
            for pair in evenly_spaced(data.splits["train"], _MOST_PAIRS_TO_TRY)
        ]
        failures = alignment.align(
            pairs, keep_words=formalism.keeps_words, tools=data.tools
        ).failures
        share = 1 - failures / len(pairs)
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
        tools, shares = preprocessor.tools, settings.parser.shared_features
        pairs = [
            alignment.Pair(i.copies, formalism.frame(i.meaning), i.situation.now)
            for i in train
            if i.meaning
        ]
        aligned, joined, catalogue, failures = alignment.align(
            pairs,
            keep_words=formalism.keeps_words,
            synonyms=preprocessor.utterances.synonyms,
            tools=tools,
            separate=shares and cutting.applies(formalism),
        )
        cause = "training pairs are left out: their arguments' words interleave, or are too few"
        if not aligned:
            raise InputError(f"all {cause}. Set parser.family=seq2seq.")
        if failures:
            logger.warning("%d %s", failures, cause)

        # The model stops reading before an utterance's final marks.
        readings = (preprocessor.readings("".join(pair.pieces))[0] for pair in aligned)
        lengths = [(pair, len(r.words)) for pair, r in zip(aligned, readings, strict=True)]
        catalogue = dataclasses.replace(catalogue, endings=endings.learn(lengths))
        aligned = [endings.removed(pair, length) for pair, length in lengths]

        if shares:
            catalogue = dataclasses.replace(
                catalogue,
                carriers=traits.carriers(aligned),
                cut_log_odds=cutting.prior(aligned, joined),
            )

        # A run keeps the catalogue that its checkpoints fit, whatever this release would learn.
        saved = saved_by(resumed)
        if saved:
            catalogue = Catalogue.from_json(saved["catalogue"])
            aligned = list(filter(catalogue.has, aligned))

        described = synthetic.descriptions(catalogue) if shares else []
        names = synthetic.words_of_names(catalogue) if shares else []
        words = [Instance(tuple(names), ()), *(Instance(_words(p), ()) for p in described)]
        vocabularies = Vocabularies.of([*train, *words])
        rows = FrameRows(vocabularies.words, common_features(map(read_pieces, train)), catalogue)
        encoder, pretrained = None, PretrainedInput()
        if shares_encoder(settings):
            encoder = SentenceEncoder.for_training(settings.parser.pretrained or "", resumed)
        if reads_top_layer(settings):
            pretrained = PretrainedInput.for_training(settings, vocabularies, resumed)
        tunable = pretrained.frozen.encoder if pretrained.frozen else None
        reader = RequestReader(settings, rows, encoder, tunable)
        reader = reader.with_saved(saved) if saved else reader.fitted(_labelled(aligned, described))
        return cls(settings, vocabularies, formalism, tools, reader, pretrained, aligned, joined)

    def save(self, folder: RunFolder) -> None:
        calls = {
            "formalism": self.formalism.to_json(),
            "features": self.reader.rows.features.entries,
            "catalogue": self.reader.rows.catalogue.to_json(),
            **({"tools": self.tools.to_json()} if self.tools else {}),
            **self.reader.to_json(),
        }
        folder.write(VOCABULARIES, self.vocabularies.to_json() | calls)
        self.pretrained.save(folder)
        if self.reader.encoder:
            self.reader.encoder.save(folder)

    def parser_task(self, data: TrainingData) -> Task:
        """Checkpoints are compared by exact match on dev."""
        reader, stage, schedule = self.reader, data.stage, getattr(self.settings, data.stage)
        settings = SpanSettings.of(self.settings)
        may_join = settings.shared_features and cutting.applies(self.formalism)
        buckets = training_rows.buckets(
            reader, self.pretrained, self.aligned, self.joined if may_join else None, stage
        )
        row = {name: rows[0] for name, rows in buckets[0].items()}
        first = {
            "params": weights.initial(
                settings, reader.rows, row, len(self.aligned), self.settings.seed
            )
        }
        tuned = self.pretrained.module(stage, 0.0)
        loss = SpanLoss(reader.rows.roots, settings.dropout, settings.embedding_dropout, tuned)
        dev = evenly_spaced(data.dev, _MOST_DEV_PAIRS)
        score = self._exact_match(dev) if dev else None
        optimizer = update.make_optimizer(schedule)
        task = Task(
            stage, schedule, buckets, lambda _: first, loss, optimizer, score, data.start or first
        )
        return tasks.tuning(task, self.pretrained, self.settings)

    def _exact_match(self, dev: Sequence[Instance]) -> Callable[[PyTree], float]:
        reader, decode = self.reader, self.settings.decode
        shared = reader.shared_inputs(map(request_of, dev))

        def score(params: PyTree) -> float:
            networks = [reader.network(params["params"], shared)]
            decoder = Decoder(
                networks, reader.rows, self.formalism, self.tools, reader.topics, decode
            )
            pairs = zip(decoder.candidates(dev), dev, strict=True)
            return float(np.mean([beam[0].tokens == pair.tokens for beam, pair in pairs]))

        return score


def _words(pair: Aligned) -> tuple[str, ...]:
    return tuple(map(text.folded, pair.pieces))


def _labelled(
    aligned: Sequence[Aligned], described: Sequence[Aligned]
) -> list[tuple[str, Sequence[str]]]:
    """Returns the utterances that show each label's topic."""
    by_label = collections.defaultdict(list)
    for pair in [*aligned, *described]:
        by_label[pair.root.slot.name].append(pair.pieces)
    return [
        (label, pieces)
        for label, utterances in by_label.items()
        for pieces in evenly_spaced(utterances, _MOST_FOR_A_TOPIC)
    ]
