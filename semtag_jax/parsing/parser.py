"""A trained run, as an object that parses questions."""

import dataclasses
import functools
import itertools
import os
import unicodedata
from collections.abc import Sequence
from typing import Self

import numpy as np
from ml_collections import ConfigDict

from data_pipeline.batches.buckets import Arrays
from data_pipeline.batches.encoding import Instance, Vocabularies
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.batches.tables.preprocessing import TablePreprocessor
from data_pipeline.batches.vocabulary import Vocabulary
from data_pipeline.errors import InputError
from data_pipeline.files import paths
from data_pipeline.files.table import Table, one_each
from data_pipeline.linking import Reading
from semtag_jax import networks, run_folder
from semtag_jax.decoding import constraints, inference, reranking
from semtag_jax.families.pretrained import Frozen
from semtag_jax.networks import Trained
from semtag_jax.parsing.candidates import Candidate, Judge, Parse, distinct
from semtag_jax.parsing.guide import Guide
from semtag_jax.run_folder import RunFolder

__all__ = ["Parse", "Parser"]

# One table for all questions, the name of its file, or one table for each question.
Tables = Table | paths.Name | Sequence[Table] | None


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Parser:
    """Parses questions. Threads may share one, and it never writes to its run folder."""

    config: ConfigDict
    preprocessor: Preprocessor
    vocabularies: Vocabularies
    tagger: Trained | None
    seq2seq: Trained
    frozen: Frozen | None = None
    guide: Guide = dataclasses.field(default_factory=Guide)
    ensemble: tuple["Parser", ...] = ()

    @classmethod
    def load(cls, workdir: paths.Name, *, ensemble: Sequence[paths.Name] = ()) -> Self:
        """Opens a finished run, for raw questions. Raises `InputError` if there is none.

        Args:
            workdir: The run folder.
            ensemble: More runs on the same data, such as other seeds, to search with together.
        """
        if isinstance(ensemble, str | os.PathLike):
            raise InputError("ensemble takes a list of run folders")
        folder = RunFolder(workdir)
        config, preprocessor = folder.config(), folder.preprocessor()
        vocabularies = folder.vocabularies()
        tagger = None
        if networks.has_tagger(config):
            model = networks.tagger(config.tagger, vocabularies)
            tagger = Trained.on_device(model, folder.weights("tagger"))
        weights = folder.weights(networks.trained_models(config)[-1])
        frozen = networks.frozen(config, folder.path / run_folder.PRETRAINED, vocabularies)
        others = tuple(map(cls.load, ensemble))
        for path, other in zip(ensemble, others, strict=True):
            own = vocabularies, preprocessor.codec, config.parser.copying
            if own != (other.vocabularies, other.preprocessor.codec, other.config.parser.copying):
                raise InputError(
                    f"{path} has other words or tokens than {workdir}. "
                    "The runs of an ensemble must share their data settings and parser.copying."
                )
        has_guide = folder.has(run_folder.GUIDE)
        return cls(
            config,
            dataclasses.replace(preprocessor, preprocessed=False),
            vocabularies,
            tagger,
            Trained.on_device(networks.parser(config.parser, vocabularies, frozen), weights),
            frozen,
            Guide.from_json(folder.read(run_folder.GUIDE)) if has_guide else Guide(),
            others,
        )

    @property
    def reads_tables(self) -> bool:
        return isinstance(self.preprocessor, TablePreprocessor)

    def parse(
        self, questions: Sequence[str], table: Tables = None, *, n_best: int = 1
    ) -> list[Parse]:
        """Returns one parse for each question. A bad question gets an `error` and raises nothing.

        Args:
            questions: A list of strings.
            table: For a run on WikiSQL, and no other: a `Table`, the name of a CSV file, or a list
                with a `Table` for each question.
            n_best: How many parses to return for each question, counting its `alternatives`.
                The beam widens to hold them.
        """
        if isinstance(questions, str):
            raise InputError("parse takes a list of questions: use parse([question])[0]")
        if n_best < 1:
            raise InputError(f"n_best must be at least 1, not {n_best}")
        each = self.candidates(questions, table, n_best)
        return [self._judge.best(found, n_best) for found in each]

    def warmup(self, *, n_best: int = 1) -> None:
        """Compiles for every size of batch and of question, so that later calls need not.

        Only a meaning of over 128 tokens, or a pretrained encoder, can compile anything more.
        """
        for width, count in itertools.product(inference.WIDTHS, (1, inference.SMALL_BATCH + 1)):
            words = self.vocabularies.words.entries[:1] * width
            reading = Reading(words, words, {}, 0.0)
            if self.reads_tables:
                (reading,) = self._readings("a " * width, Table(["a"]))
            self._decode([reading] * count, n_best)

    def candidates(
        self, questions: Sequence[str], table: Tables = None, n_best: int = 1
    ) -> list[list[Candidate]]:
        """Returns all that the search finds for each question, before reranking."""
        found: dict[int, list[Candidate]] = {}
        readings: list[tuple[int, Reading]] = []
        tables = self._tables(table, len(questions))
        for index, question in enumerate(questions):
            try:
                readings += [
                    (index, reading) for reading in self._readings(question, tables[index])
                ]
                found[index] = []
            except InputError as error:
                found[index] = [Candidate(Parse(error=str(error)), reranking.Features())]
        decoded = self._decode([reading for _, reading in readings], n_best)
        for (index, _), candidates in zip(readings, decoded, strict=True):
            found[index] += candidates
        return list(map(distinct, found.values()))

    def inputs(self, instances: Sequence[Instance]) -> list[Arrays]:
        """Returns what `seq2seq` reads of each tagged instance."""
        rows = list(map(self.vocabularies.parser_input, instances))
        sentences = [instance.words for instance in instances]
        return list(map(dict.__or__, rows, self.frozen.read(sentences))) if self.frozen else rows

    @functools.cached_property
    def _judge(self) -> Judge:
        if self.config.decode.count_model and not self.guide.count_model:
            raise InputError(
                "decode.count_model was off in this run. "
                "Its training command with that key set adds the model, without training again."
            )
        return Judge(self.config.decode, self.preprocessor, self.vocabularies, self.guide)

    @functools.cached_property
    def _rules(self) -> constraints.Tables:
        if not self.guide.grammar:
            raise InputError(
                f"decode.constrained needs {run_folder.GUIDE}, which this run folder lacks. "
                "Its training command adds the file, without training again."
            )
        return constraints.tables(self.guide.grammar, self.vocabularies)

    def _tables(self, table: Tables, count: int) -> Sequence[Table | None]:
        if self.reads_tables and table is None:
            raise InputError("this run answers questions about a table. Give one, as --table=CSV.")
        if not self.reads_tables and table is not None:
            raise InputError("this run was not trained on tables, so it takes none")
        return [None] * count if table is None else one_each(table, count)

    def _readings(self, question: str, table: Table | None) -> list[Reading]:
        if not isinstance(question, str):
            raise InputError(f"a question is a string, not {type(question).__name__}")
        if isinstance(self.preprocessor, TablePreprocessor):
            return self.preprocessor.readings(question, table)
        readings = self.preprocessor.readings(question)
        if self.preprocessor.preprocessed:
            return readings
        return [_as_in_training(reading, self.vocabularies.words) for reading in readings]

    def _decode(self, readings: Sequence[Reading], n_best: int) -> list[list[Candidate]]:
        settings, vocabularies = self.config.decode, self.vocabularies
        questions = list(map(self.preprocessor.question, readings))
        members, opinions = [], []
        for member in (self, *self.ensemble):
            tags = networks.tag(None, vocabularies, questions)
            if tagger := member.tagger:
                each = networks.tag_log_probs(tagger, vocabularies, questions, settings.batch_size)
                tags = list(map(vocabularies.best_tags, each, questions))
                opinions.append(each)
            tagged = [dataclasses.replace(q, tags=t) for q, t in zip(questions, tags, strict=True)]
            members.append(inference.Member(*member.seq2seq, member.inputs(tagged)))
        outputs = inference.decode(
            members,
            beam_size=max(settings.beam_size, n_best),
            max_length=settings.max_length,
            rules=self._rules if settings.constrained else None,
            batch_size=settings.batch_size,
        )
        means = (np.exp(each).mean(axis=0) for each in zip(*opinions, strict=True))
        return [
            self._judge.candidates(reading, tag_probs, hypotheses)
            for reading, hypotheses, tag_probs in itertools.zip_longest(readings, outputs, means)
        ]


def _as_in_training(reading: Reading, known: Vocabulary) -> Reading:
    """Drops punctuation that training never had, and does not stem a known stem again."""
    pairs = [
        (typed if word not in known and typed in known else word, typed)
        for word, typed in zip(reading.words, reading.surface, strict=True)
        if word in known or len(word) > 1 or not unicodedata.category(word).startswith("P")
    ]
    if not pairs:
        raise InputError("the utterance has no words")
    words, surface = zip(*pairs, strict=True)
    return dataclasses.replace(reading, words=words, surface=surface)
