"""Trains the spans parser: aligns each call with its utterance, and learns to point there."""

import collections
import dataclasses
import logging
from collections.abc import Callable, Iterable, Sequence
from typing import Self

import numpy as np
from jaxtyping import PyTree

from data_pipeline import InputError, text
from data_pipeline.batches import Arrays, Instance, Preprocessor, Vocabularies, make_buckets
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.formalisms.frames import Framed
from data_pipeline.sampling import evenly_spaced
from data_pipeline.schemas import Tools
from semtag_jax.config import Settings
from semtag_jax.families import tasks
from semtag_jax.families.family import Family, TrainingData
from semtag_jax.families.pretrained import PretrainedInput
from semtag_jax.families.spans import alignment, cutting, endings, synthetic, traits, weights
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.decoding import Decoder
from semtag_jax.families.spans.loss import SpanLoss, optimizer
from semtag_jax.families.spans.parts import Aligned, Joined, Request
from semtag_jax.families.spans.preprocessing import read_pieces
from semtag_jax.families.spans.reading import RequestReader
from semtag_jax.families.spans.rows import FrameRows, common_features
from semtag_jax.families.spans.settings import SpanSettings
from semtag_jax.layers import word_dropout
from semtag_jax.runs.folder import VOCABULARIES, RunFolder
from semtag_jax.training import Task, hosts

_LEAST_ALIGNED = 0.9
_MOST_PAIRS_TO_TRY = 1000
_MOST_DEV_PAIRS = 2000
_MOST_JOINED = 500
_MOST_FOR_A_TOPIC = 30

# What the model reads of an utterance, and a row for each thing that the utterance teaches.
_Rows = tuple[Request, list[Arrays]]

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, eq=False)
class SpanFamily(Family):
    """The family for calls and intents.

    Attributes:
        formalism: The notation of the calls.
        tools: Their schemas, if they are known.
        reader: Makes the model's arrays. Its rows have the catalogue of calls and their arguments.
        aligned: The training pairs, each with the words that say its arguments.
        joined: The training utterances that hold several requests.
    """

    settings_class = SpanSettings

    formalism: Framed
    tools: Tools | None
    reader: RequestReader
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
        saved = hosts.json_of_first(
            resumed and resumed.has(VOCABULARIES) and resumed.vocabularies()
        )
        if saved:
            catalogue = Catalogue.from_json(saved["catalogue"])
            aligned = list(filter(catalogue.has, aligned))

        described = synthetic.descriptions(catalogue) if shares else []
        names = synthetic.words_of_names(catalogue) if shares else []
        words = [Instance(tuple(names), ()), *(Instance(_words(p), ()) for p in described)]
        vocabularies = Vocabularies.of([*train, *words])
        rows = FrameRows(vocabularies.words, common_features(map(read_pieces, train)), catalogue)
        pretrained = PretrainedInput.for_training(settings, vocabularies, resumed)
        reader = RequestReader(settings, rows, pretrained)
        reader = reader.with_saved(saved) if saved else reader.fitted(_labelled(aligned, described))
        return cls(settings, vocabularies, formalism, tools, reader, aligned, joined)

    def save(self, folder: RunFolder) -> None:
        calls = {
            "formalism": self.formalism.to_json(),
            "features": self.reader.rows.features.entries,
            "catalogue": self.reader.rows.catalogue.to_json(),
            **({"tools": self.tools.to_json()} if self.tools else {}),
            **self.reader.to_json(),
        }
        folder.write(VOCABULARIES, self.vocabularies.to_json() | calls)
        self.reader.pretrained.save(folder)

    def parser_task(self, data: TrainingData) -> Task:
        """Returns a task with one row for each frame of the aligned pairs, nested or not.

        Checkpoints are compared by exact match on dev, if there are several.
        """
        stage, schedule = data.stage, getattr(self.settings, data.stage)
        real, made_up = self._rows()
        inputs = self.reader.training_inputs((request for request, _ in [*real, *made_up]), stage)
        rows = [row | inputs[request] for request, some in [*real, *made_up] for row in some]
        # A word's rarity is counted once for each real pair.
        rows = word_dropout.with_rates(rows, [some[0] for _, some in real], schedule.word_dropout)
        settings, pretrained = SpanSettings.of(self.settings), self.reader.pretrained
        tuned = pretrained.module(stage, 0.0) if self.reader.tunes else None
        loss = SpanLoss(self.reader.rows.roots, settings.dropout, settings.embedding_dropout, tuned)
        first = weights.initial(settings, self.reader.rows, rows[0], self.settings.seed)
        dev = evenly_spaced(data.dev, _MOST_DEV_PAIRS)
        task = Task(
            stage,
            schedule,
            make_buckets(rows, ["words"], schedule.buckets),
            None,
            loss,
            optimizer(schedule, first),
            self._exact_match(dev) if dev else None,
            start=data.start or {"params": first},
        )
        return tasks.tuning(task, pretrained, self.settings)

    def _rows(self) -> tuple[list[_Rows], list[_Rows]]:
        """Returns the rows of the real pairs, and those of the synthetic ones."""
        rows, shares = self.reader.rows, self.settings.parser.shared_features

        def of_pairs(pairs: Iterable[Aligned]) -> list[_Rows]:
            return [(Request(tuple(p.pieces), p.now), rows.training(p)) for p in pairs]

        count = self.settings.augment.value_pairs
        synthesizer = synthetic.Synthesizer.of(self.aligned, rows.catalogue, self.settings.seed)
        has_calls = shares and cutting.applies(self.formalism)
        made_up = of_pairs(synthesizer.varied(count, reshape=has_calls))
        if shares:
            described = synthetic.descriptions(rows.catalogue)
            made_up += [(Request(tuple(p.pieces)), [rows.label_only(p)]) for p in described] * 2
        if has_calls:
            made_up += of_pairs(synthesizer.additions() if self.tools else ())
            joined = [*self.joined, *synthesizer.joined(min(count // 3, _MOST_JOINED))]
            made_up += [(Request(tuple(j.pieces)), [rows.cuts_only(j)]) for j in joined]
        return of_pairs(self.aligned), made_up

    def _exact_match(self, dev: Sequence[Instance]) -> Callable[[PyTree], float]:
        reader, beam_size = self.reader, self.settings.decode.beam_size

        def score(params: PyTree) -> float:
            networks = [reader.network(params["params"])]
            decoder = Decoder(
                networks, reader.rows, self.formalism, self.tools, reader.topics, beam_size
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
