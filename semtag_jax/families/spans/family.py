"""The parser of calls and intents: it labels the utterance, and points at each argument's words."""

import dataclasses
import functools
import logging
import math
import typing
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self

import jax
import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline import InputError, text
from data_pipeline.batches import Arrays, Instance, Preprocessor, Vocabulary
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.formalisms import detection
from data_pipeline.formalisms.frames import Framed
from data_pipeline.settings import AUTO
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.families.family import SEQ2SEQ_KEYS, TABLE_KEYS, Guess, Lessons, Searcher
from semtag_jax.families.pretrained_family import OverPretrained
from semtag_jax.families.seq2seq.constraints import Automaton
from semtag_jax.families.spans import alignment, endings, swapping
from semtag_jax.families.spans import model as spans
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.parts import Aligned
from semtag_jax.families.spans.preprocessing import SpanPreprocessor
from semtag_jax.families.spans.rows import FrameRows, common_features
from semtag_jax.families.spans.search import Found, Search
from semtag_jax.layers import inference, word_dropout
from semtag_jax.runs.folder import VOCABULARIES, RunFolder
from semtag_jax.training import Task

_LEAST_ALIGNED = 0.9
_MOST_DEV_PAIRS = 2000

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, eq=False)
class SpanFamily(OverPretrained):
    """docs/models.md describes it. `aligned` has the training pairs, while it is being trained."""

    name: ClassVar[str] = "spans"
    preprocessor = SpanPreprocessor
    substitutes = True
    unused_keys = (
        *SEQ2SEQ_KEYS,
        *TABLE_KEYS,
        *("data.join_aliases", "data.de_bruijn", "data.spell_names", "data.lexicon"),
        *("parser.attention_supervision", "augment.grafted_pairs"),
    )

    formalism: Framed = AUTO
    rows: FrameRows = AUTO
    aligned: Sequence[Aligned] = ()

    @classmethod
    def suits(cls, data: Dataset) -> str | None:
        if not isinstance(formalism := data.formalism, Framed):
            return None
        sample = data.splits["train"][:: len(data.splits["train"]) // 1000 + 1]
        pairs = [
            (text.pieces(e.utterance), formalism.frame(formalism.parse(e.meaning))) for e in sample
        ]
        share = len(alignment.align(pairs, keep_words=formalism.keeps_words)[0]) / len(pairs)
        reason = f"{share:.0%} of the meanings are calls or intents that lie on spans of words"
        return reason if share >= _LEAST_ALIGNED else None

    @classmethod
    def defaults(cls, settings: Settings, pairs: int) -> dict[str, Any]:
        steps = min(max(100 * math.ceil(0.5 * math.sqrt(pairs)), 600), 20_000)
        # Layers that already fit the pairs would leave a pretrained encoder nothing to learn.
        is_tuned = settings.parser.pretrained and settings.finetune.steps != 0
        return {
            **dict.fromkeys(("parser.use_tags", "parser.copying", "decode.rerank"), False),
            **dict.fromkeys(("decode.constrained", "decode.count_model"), False),
            "data.final_marks": False,
            "augment.substitution_pairs": 0,
            "augment.value_pairs": min(2 * pairs, 20_000),
            "parser.steps": max(steps // 5, 300) if is_tuned else steps,
            "parser.size": 192,
            "parser.buckets": 3,
            "parser.embedding_dropout": 0.3,
            "parser.word_dropout": 1.0,
            "parser.weight_decay": 0.1,
            **dict.fromkeys(("finetune.steps", "finetune.eval_every"), steps // 3),
            "finetune.buckets": 4,
            "finetune.learning_rate": 2e-3,
            "finetune.warmup_steps": 50,
            "finetune.weight_decay": 0.1,
            "finetune.word_dropout": 1.0,
            "finetune.pretrained_layers": -1,
            "finetune.pretrained_learning_rate": 2e-4,
            "decode.beam_size": 2,
            "decode.length_penalty": 0.0,
        }

    def studied(self, train: Sequence[Instance], preprocessor: Preprocessor) -> Self:
        if not isinstance(formalism := preprocessor.formalism, Framed):
            raise InputError(
                f"the {self.name} family reads JSON, calls and labelled brackets, and these "
                f"meanings are {formalism.name}. Leave parser.family unset."
            )
        frames = (formalism.frame(formalism.parse(formalism.write(i.tokens))) for i in train)
        pairs = list(zip((instance.copies for instance in train), frames, strict=True))
        aligned, catalogue = alignment.align(
            pairs, keep_words=formalism.keeps_words, synonyms=preprocessor.utterances.synonyms
        )
        cause = "training pairs are left out: their arguments' words interleave, or are too few"
        if not aligned:
            raise InputError(f"all {cause}. Set parser.family=seq2seq.")
        if len(aligned) < len(pairs):
            logger.warning("%d %s", len(pairs) - len(aligned), cause)
        readings = (preprocessor.readings("".join(pair.pieces))[0] for pair in aligned)
        lengths = [(pair, len(r.words)) for pair, r in zip(aligned, readings, strict=True)]
        catalogue = dataclasses.replace(catalogue, endings=endings.learn(lengths))
        aligned = [endings.removed(pair, length) for pair, length in lengths]
        features = common_features(map(_read_pieces, train))
        made = FrameRows(self.vocabularies.words, features, catalogue)
        return dataclasses.replace(self, formalism=formalism, rows=made, aligned=aligned)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "formalism": self.formalism.to_json(),
            "features": self.rows.features.entries,
            "catalogue": self.rows.catalogue.to_json(),
        }

    def exported(self, saved: dict[str, Any]) -> dict[str, Any]:
        """The tokens include every value of the training pairs, and the model writes none."""
        return saved | {"tokens": saved["symbols"]}

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        family, saved = super().load(settings, folder), folder.read(VOCABULARIES)
        features, catalogue = Vocabulary(saved["features"]), Catalogue.from_json(saved["catalogue"])
        return dataclasses.replace(
            family,
            formalism=typing.cast(Framed, detection.from_json(saved["formalism"])),
            rows=FrameRows(family.vocabularies.words, features, catalogue),
        )

    def parsing(self, lessons: Lessons, stage: str = "parser") -> Task:
        """Dev scores exact match."""
        settings, model = self.settings, self._model(stage)
        made = swapping.swapped(self.aligned, settings.augment.value_pairs, settings.seed)
        pairs, dev = [*self.aligned, *made], lessons.dev[:: len(lessons.dev) // _MOST_DEV_PAIRS + 1]
        sentences = [tuple(map(text.folded, pair.pieces)) for pair in pairs]
        states = self._training_states([*sentences, *(i.words for i in dev)], stage)
        each = [
            [row | states[words] for row in self.rows.training(pair)]
            for pair, words in zip(pairs, sentences, strict=True)
        ]
        real = [own[0] for own in each[: len(self.aligned)]]
        strength = getattr(settings, stage).word_dropout
        table = word_dropout.with_rates([row for own in each for row in own], real, strength)

        def loss(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
            return jax.vmap(spans.loss)(word_dropout.apply(model, params, batch, key), batch)

        def score(params: PyTree) -> float:
            inputs = [self.rows.utterance(_read_pieces(i)) | states[i.words] for i in dev]
            member = inference.Member(model, jax.device_put(params), inputs)
            guesses = self._search([member], dev, DecodeSettings(beam_size=2))
            return float(
                np.mean([g[0].tokens == i.tokens for g, i in zip(guesses, dev, strict=True)])
            )

        return self.task(stage, model, table, loss, score if dev else None)

    def search(
        self, runs: Sequence[Searcher], settings: DecodeSettings, rules: Automaton | None
    ) -> list[list[Guess]]:
        questions, members = runs[0].questions, []
        for run in runs:
            family = typing.cast(SpanFamily, run.family)
            inputs = (family.rows.utterance(_read_pieces(question)) for question in questions)
            both = list(map(dict.__or__, inputs, family._states(questions)))
            members.append(inference.Member(family.model, run.params, both))
        return self._search(members, questions, settings)

    @functools.cached_property
    def model(self) -> spans.SpanParser:
        return self._model(self.settings.stages[-1])

    def _search(
        self,
        members: Sequence[inference.Member],
        questions: Sequence[Instance],
        settings: DecodeSettings,
    ) -> list[list[Guess]]:
        """Each round scores the frames that the last one found. An ensemble takes the mean."""

        def scores(inputs: Iterator[Sequence[Arrays]]) -> list[spans.SpanScores]:
            each = [
                inference.apply(member.model, member.params, own, batch_size=settings.batch_size)
                for member, own in zip(members, inputs, strict=True)
            ]
            return jax.tree.map(lambda *x: np.mean(x, axis=0), *each) if each[1:] else each[0]

        searches = [
            Search(self.rows.catalogue, _read_pieces(question), settings.beam_size, first)
            for question, first in zip(questions, scores(m.rows for m in members), strict=True)
        ]
        while wanted := [(i, at) for i, search in enumerate(searches) for at in search.wanted()]:
            inputs = ([self.rows.frame(m.rows[i], *at) for i, at in wanted] for m in members)
            for (i, at), own in zip(wanted, scores(inputs), strict=True):
                searches[i].tell(at, own)
        return [
            [self._guess(question.copies, found) for found in search.results()]
            for question, search in zip(questions, searches, strict=True)
        ]

    def _guess(self, pieces: Sequence[str], found: Found) -> Guess:
        aligned = endings.restored(Aligned(pieces, found.part), self.rows.catalogue.endings)
        frame = self.rows.catalogue.frame(aligned, keep_words=self.formalism.keeps_words)
        tokens = tuple(self.formalism.unframe(frame))
        tags, gaps = aligned.tags()[: found.part.end], tuple(self.rows.catalogue.gaps(frame))
        values = aligned.spans()
        return Guess(
            tokens, found.log_prob, tags=tags, spans=values, warnings=gaps, objections=gaps
        )

    def _model(self, stage: str) -> spans.SpanParser:
        settings, catalogue = self.settings.parser, self.rows.catalogue
        numbers: dict[object, int] = {}
        shared = [(0, 0, 0), *((slot, slot.role, slot[1:]) for slot in catalogue.slots)]
        return spans.SpanParser(
            num_words=len(self.rows.words),
            num_features=len(self.rows.features),
            roots=tuple(signature.is_root for signature in catalogue.signatures.values()),
            slots=tuple(tuple(numbers.setdefault(x, len(numbers)) for x in own) for own in shared),
            size=settings.size,
            layers=settings.encoder_layers,
            dropout=settings.dropout,
            embedding_dropout=settings.embedding_dropout,
            pretrained=self._word_vectors(stage),
        )


def _read_pieces(instance: Instance) -> Sequence[str]:
    """Returns the pieces that the model reads, which may stop before the final marks."""
    return instance.copies[: len(instance.words)]
