"""A trained run, as an object that parses questions."""

import dataclasses
import functools
import itertools
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from data_pipeline import InputError
from data_pipeline.batches import Preprocessor, Vocabularies
from data_pipeline.corpora import databases
from data_pipeline.entities import Reading
from data_pipeline.execution import Executor
from data_pipeline.files import paths
from data_pipeline.files.table import one_each
from data_pipeline.table import Table
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.config.validation import validate_values
from semtag_jax.families.backend import Backend, Findings
from semtag_jax.families.seq2seq import constraints
from semtag_jax.layers import inference
from semtag_jax.prediction import pruning
from semtag_jax.prediction.candidates import Judge, distinct
from semtag_jax.prediction.guide import Guide
from semtag_jax.prediction.parse import Candidate, Parse, Verdict
from semtag_jax.runs.folder import GUIDE, NEEDS_DATABASE, PREPROCESSOR, RunFolder

# One table for all questions, the name of its file, or one table for each question.
_Tables = Table | paths.Name | Sequence[Table] | None

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Parser:
    """Parses questions. Threads may share one, and it never writes to its run folder."""

    settings: Settings
    preprocessor: Preprocessor
    backend: Backend
    guide: Guide = dataclasses.field(default_factory=Guide)

    @classmethod
    def load(
        cls,
        workdir: paths.Name,
        *,
        ensemble: Sequence[paths.Name] = (),
        database: paths.Name | None = None,
        scored: bool = False,
    ) -> Self:
        """Opens a finished run, for raw questions. Raises `InputError` if there is none.

        Args:
            workdir: The run folder.
            ensemble: More runs on the same data, such as other seeds, to search with together.
            database: The SQLite file or the Prolog facts to answer from and to read names from,
                in place of the run's.
            scored: Whether to open the parser that the run's scores are of, where it has gone on to
                train another on every pair.
        """
        if isinstance(ensemble, str | os.PathLike):
            raise InputError("ensemble takes a list of run folders")
        folder = RunFolder(workdir) if scored else RunFolder(workdir).final()
        settings, saved = folder.settings(), folder.preprocessor()
        backend = Backend.load(settings, folder)
        others = [cls.load(other, scored=scored) for other in ensemble]
        backend = dataclasses.replace(backend, ensemble=tuple(other.backend for other in others))
        with folder.reading(PREPROCESSOR):
            preprocessor = backend.family.preprocessor.from_json(saved).for_raw_questions()
        with folder.reading(GUIDE):
            guide = Guide.from_json(folder.read(GUIDE)) if folder.has(GUIDE) else Guide()
        if database and preprocessor.reads_tables:
            raise InputError("this run answers from each question's table, so it takes no database")
        if database and not paths.parse(database).exists():
            raise InputError(f"there is no database {database}. Check the path.")
        if database := database or folder.database():
            key = databases.key(preprocessor.formalism)
            settings = settings.with_values({key: os.fspath(database)})
        elif folder.header().get(NEEDS_DATABASE):
            logger.warning("Without --database, this export knows only the names of its pairs")
        preprocessor = databases.with_current_names(preprocessor, settings.data)
        parser = cls(settings, preprocessor, backend, guide)
        for path, other in zip(ensemble, others, strict=True):
            if other._language() != parser._language():
                raise InputError(
                    f"{path} has other words or tokens than {workdir}. The runs of an ensemble "
                    "must share their data settings, parser.family and parser.copying."
                )
        return parser

    def with_settings(self, values: Mapping[str, Any]) -> Self:
        """Returns the parser with other `decode` keys, such as `{"decode.beam_size": 1}`."""
        validate_values(values)
        return dataclasses.replace(self, settings=self.settings.with_values(values))

    @property
    def vocabularies(self) -> Vocabularies:
        return self.backend.family.vocabularies

    def parse(
        self,
        questions: Sequence[str],
        table: _Tables = None,
        *,
        n_best: int = 1,
        answer: bool = False,
    ) -> list[Parse]:
        """Returns one parse for each question.

        A question that is bad, or that the parser declines, gets an `error` and raises nothing.

        Args:
            questions: A list of strings.
            table: For a run on tables, and no other: a `Table`, the name of a CSV file, or a list
                with a `Table` for each question.
            n_best: How many parses to return for each question, counting its `alternatives`.
                The beam widens to hold them.
            answer: Whether to run each meaning, on its table or on the database, for its `rows`.
        """
        if isinstance(questions, str):
            raise InputError("parse takes a list of questions: use parse([question])[0]")
        if n_best < 1:
            raise InputError(f"n_best must be at least 1, not {n_best}")
        executor = self.executor if answer else None
        tables = self._tables(table, len(questions))
        parses = [verdict.parse for verdict in self._verdicts(questions, tables, n_best)]
        if not executor:
            return parses
        return [parse.answered(executor, own) for parse, own in zip(parses, tables, strict=True)]

    @functools.cached_property
    def executor(self) -> Executor:
        """What runs the meanings. Raises `InputError` if nothing can."""
        if executor := databases.executor(self.settings.data, self.preprocessor.formalism):
            return executor
        raise InputError(
            "this run has no database to answer from. Give --database=FILE: "
            "a SQLite file for SQL, or GeoQuery's facts for Prolog and FunQL."
        )

    def warmup(self, *, n_best: int = 5) -> None:
        """Compiles for every size of batch and of question, and every `n_best` up to this one.

        Only a pretrained encoder, or a Transformer that writes over 128 tokens, compiles more.
        """
        searches = {self._widened(count + 1) for count in range(n_best)}
        searches |= {pruning.greedy(self.settings.decode)} if self._may_prune else set()
        for settings, length in itertools.product(searches, self.backend.family.lengths):
            reading = self.preprocessor.filler(self.vocabularies.words.entries[0], length)
            self._search([reading], settings)
            if length <= inference.WIDEST_BATCH:
                self._search([reading] * (inference.SMALL_BATCH + 1), settings)

    def candidates(
        self, questions: Sequence[str], table: _Tables = None, n_best: int = 1
    ) -> list[list[Candidate]]:
        """Returns all that the search finds for each question, before reranking."""
        return list(map(list, self._find(questions, self._tables(table, len(questions)), n_best)))

    def verdicts(self, questions: Sequence[str], table: _Tables = None) -> list[Verdict]:
        """Returns each question's likeliest parse in full, even if it is declined."""
        return self._verdicts(questions, self._tables(table, len(questions)), 1)

    def chosen(self, candidates: Iterable[Candidate]) -> Verdict:
        """Returns the verdict on one question, given its `candidates`."""
        return self.judge.best(candidates, 1)

    def _verdicts(
        self, questions: Sequence[str], tables: Sequence[Table | None], n_best: int
    ) -> list[Verdict]:
        found = self._find(questions, tables, n_best, prune=n_best == 1 and self._may_prune)
        return [self.judge.best(candidates, n_best) for candidates in found]

    def _tables(self, table: _Tables, count: int) -> Sequence[Table | None]:
        self.preprocessor.check_table(table)
        return [None] * count if table is None else one_each(table, count)

    def _find(
        self,
        questions: Sequence[str],
        tables: Sequence[Table | None],
        n_best: int,
        *,
        prune: bool = False,
    ) -> Iterator[Iterable[Candidate]]:
        """With `prune`, all but the first candidate of each question may be missing."""
        judge, settings = self.judge, self._widened(n_best)
        readings, errors = [], {}
        for index, (question, table) in enumerate(zip(questions, tables, strict=True)):
            try:
                if not isinstance(question, str):
                    raise InputError(f"a question is a string, not {type(question).__name__}")
                readings.append(
                    self.preprocessor.readings(question, table, self.vocabularies.words)
                )
            except InputError as error:
                readings.append([])
                errors[index] = [Candidate(Parse(error=str(error)))]
        if prune:
            searched = pruning.searched(readings, self._search, settings)
        else:
            found = iter(self._search([*itertools.chain(*readings)], settings))
            searched = [[(reading, next(found)) for reading in own] for own in readings]
        for index, own in enumerate(searched):
            yield errors.get(index) or distinct(itertools.starmap(judge.candidates, own))

    @property
    def _may_prune(self) -> bool:
        """Whether the first parse is simply the one with the best score."""
        decode = self.settings.decode
        is_plain = decode.beam_size > 1 and not (decode.rerank or decode.read_cells)
        return decode.prune and is_plain and self.backend.family.searches_greedily

    def _widened(self, n_best: int) -> DecodeSettings:
        decode = self.settings.decode
        return dataclasses.replace(decode, beam_size=max(decode.beam_size, n_best))

    def _search(self, readings: Sequence[Reading], settings: DecodeSettings) -> list[Findings]:
        questions = list(map(self.preprocessor.question, readings))
        return self.backend.search(questions, settings, self._rules)

    def _language(self) -> tuple[object, ...]:
        parser = self.settings.parser
        return self.vocabularies, self.preprocessor.codec, parser.family, parser.copying

    @functools.cached_property
    def judge(self) -> Judge:
        models = {"count_model": self.guide.count_model, "calibrate": self.guide.calibration}
        for key, model in models.items():
            if getattr(self.settings.decode, key) and not model:
                raise InputError(
                    f"decode.{key} was off in this run. "
                    "Its training command with that key set adds the model, without training again."
                )
        return Judge(self.settings.decode, self.preprocessor, self.vocabularies, self.guide)

    @functools.cached_property
    def _rules(self) -> constraints.Automaton | None:
        if not self.settings.decode.constrained:
            return None
        if not self.guide.grammar:
            raise InputError(
                f"decode.constrained needs a grammar in {GUIDE}, which this run folder lacks. "
                "Its training command adds one if the family has any, without training again."
            )
        return constraints.automaton(self.guide.grammar, self.vocabularies)
