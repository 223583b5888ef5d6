"""A trained run, as an object that parses questions.

question → readings (its names linked) → candidates (a family's search) → parses (ranked, checked)
"""

import dataclasses
import functools
import itertools
import logging
import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from data_pipeline import InputError
from data_pipeline.batches import Preprocessor, Vocabularies
from data_pipeline.corpora import databases
from data_pipeline.entities import Reading, Situation
from data_pipeline.execution import Executor
from data_pipeline.files import paths
from data_pipeline.files.table import one_each
from data_pipeline.formalisms import TableSql
from data_pipeline.table import Table
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.config.validation import validate_values
from semtag_jax.families import FAMILIES, ensemble
from semtag_jax.families.predictor import Candidate, Predictor
from semtag_jax.layers import sizes
from semtag_jax.prediction import pruning
from semtag_jax.prediction.parse import Parse
from semtag_jax.prediction.ranker import Ranker, SearchResult
from semtag_jax.prediction.ranker_models import RankerModels
from semtag_jax.prediction.situations import GivenNow, GivenValues, situations
from semtag_jax.runs import current
from semtag_jax.runs.folder import NEEDS_DATABASE, PREPROCESSOR, RANKER, VOCABULARIES, RunFolder

# One table for all questions, the name of its file, or one table for each question.
_Tables = Table | paths.Name | Sequence[Table] | None

logger = logging.getLogger(__name__)


class _Asked(NamedTuple):
    """A question, with all that came with it."""

    question: str
    table: Table | None
    situation: Situation


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Parser:
    """Parses questions. Threads may share one, and it never writes to its run folder.

    Attributes:
        settings: The run's, or those of `with_settings`.
        preprocessor: Reads a question, and writes a meaning.
        predictors: The run's own, and then any others of an ensemble.
        ranker_models: What chooses among their candidates, and gives the confidence.
    """

    settings: Settings
    preprocessor: Preprocessor
    predictors: Sequence[Predictor]
    ranker_models: RankerModels = dataclasses.field(default_factory=RankerModels)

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

        def chosen(run: RunFolder) -> RunFolder:
            return run if scored else run.final()

        parser = current.read(workdir, lambda run: cls._opened(chosen(run), database))
        predictors = list(parser.predictors)
        for path in ensemble:
            other = current.read(path, lambda run: cls.read(chosen(run)))
            if other._language() != parser._language():
                raise InputError(
                    f"{path} has other words or tokens than {workdir}. The runs of an ensemble "
                    "must share their data settings, parser.family and parser.copying."
                )
            predictors += other.predictors
        return dataclasses.replace(parser, predictors=predictors)

    def with_settings(self, values: Mapping[str, Any]) -> Self:
        """Returns the parser with other `decode` keys, such as `{"decode.beam_size": 1}`."""
        validate_values(values)
        return dataclasses.replace(self, settings=self.settings.with_values(values))

    def parse(
        self,
        questions: Sequence[str],
        table: _Tables = None,
        *,
        n_best: int = 1,
        answer: bool = False,
        now: GivenNow = None,
        values: GivenValues = None,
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
            now: When the questions were said: a datetime, a date or a string in ISO 8601, or a
                list with one for each question. By default it is the clock's time.
            values: For a run on calls, the names that exist now: `{"tool.argument": ["name"]}`, or
                `{"argument": ["name"]}` for every tool. A map from phrases to names gives synonyms.
                A call with any other name there is declined. A list has one for each question.
        """
        if isinstance(questions, str):
            raise InputError("parse takes a list of questions: use parse([question])[0]")
        if n_best < 1:
            raise InputError(f"n_best must be at least 1, not {n_best}")
        executor = self.executor if answer else None
        tables = self._tables(table, len(questions))
        asked = self._asked(questions, tables, now, values)
        parses = [parse.unless_declined() for parse in self._best(asked, n_best)]
        if not executor:
            return parses
        return [parse.answered(executor, own) for parse, own in zip(parses, tables, strict=True)]

    def guesses(
        self,
        questions: Sequence[str],
        table: _Tables = None,
        *,
        n_best: int = 1,
        now: GivenNow = None,
        values: GivenValues = None,
    ) -> list[Parse]:
        """Returns each question's likeliest parse in full, even if it has an `objection`."""
        tables = self._tables(table, len(questions))
        return self._best(self._asked(questions, tables, now, values), n_best)

    def candidates(
        self,
        questions: Sequence[str],
        table: _Tables = None,
        *,
        now: GivenNow = None,
        values: GivenValues = None,
    ) -> list[SearchResult | InputError]:
        """Returns all that the search finds for each question, or why that cannot be read."""
        tables = self._tables(table, len(questions))
        return self._candidates(self._asked(questions, tables, now, values), 1, prune=False)

    def warmup(self, *, n_best: int = 5, stop: threading.Event | None = None) -> None:
        """Compiles for every size of batch and of question, and every `n_best` up to this one.

        Only a pretrained encoder, or a Transformer that writes over 128 tokens, compiles more.
        The usual searches come first, and other threads may parse meanwhile. If one sets `stop`,
        this returns after the program in hand.
        """
        searches = [pruning.greedy(self.settings.decode)] if self._starts_greedily else []
        searches += dict.fromkeys(self._widened(count + 1) for count in range(n_best))
        for length in self.predictors[0].lengths:
            reading = self.preprocessor.filler(self.vocabularies.words.entries[0], length)
            counts = (1, sizes.SMALL_BATCH + 1) if length <= sizes.WIDEST_BATCH else (1,)
            for count, settings in itertools.product(counts, searches):
                if stop and stop.is_set():
                    return
                self._search([reading] * count, settings)

    @property
    def vocabularies(self) -> Vocabularies:
        return self.predictors[0].vocabularies

    @functools.cached_property
    def executor(self) -> Executor:
        """What runs the meanings. Raises `InputError` if nothing can."""
        if executor := databases.executor(self.settings.data, self.preprocessor.formalism):
            return executor
        raise InputError(
            "this run has no database to answer from. Give --database=FILE: "
            "a SQLite file for SQL, or GeoQuery's facts for Prolog and FunQL."
        )

    @functools.cached_property
    def ranker(self) -> Ranker:
        decode = self.settings.decode
        if decode.count_model and not self.ranker_models.count_model:
            raise InputError(
                "decode.count_model was off in this run. "
                "Its training command with that key set adds the model, without training again."
            )
        return Ranker(decode, self.preprocessor, self.vocabularies, self.ranker_models)

    @classmethod
    def read(cls, folder: RunFolder) -> Self:
        """Reads one folder's files, and opens no database. Users call `load`."""
        settings, saved = folder.settings(), folder.preprocessor()
        with folder.reading(VOCABULARIES):
            predictor = FAMILIES[settings.parser.family].predictor_class().load(settings, folder)
        with folder.reading(PREPROCESSOR):
            preprocessor = predictor.preprocessor_class.from_json(saved).for_raw_questions()
        with folder.reading(RANKER):
            models = (
                RankerModels.from_json(folder.read(RANKER))
                if folder.has(RANKER)
                else RankerModels()
            )
        return cls(settings, preprocessor, [predictor], models)

    @classmethod
    def _opened(cls, folder: RunFolder, database: paths.Name | None) -> Self:
        return cls.read(folder)._with_database(database, folder)

    def _with_database(self, database: paths.Name | None, folder: RunFolder) -> Self:
        """Takes the user's database or else the run's, and reads the names that it has now."""
        settings, formalism = self.settings, self.preprocessor.formalism
        if database and isinstance(formalism, TableSql):
            raise InputError("this run answers from each question's table, so it takes no database")
        if database and not paths.parse(database).exists():
            raise InputError(f"there is no database {database}. Check the path.")
        if database := database or folder.database():
            settings = settings.with_values({databases.key(formalism): os.fspath(database)})
        elif folder.header().get(NEEDS_DATABASE):
            logger.warning("Without --database, this export knows only the names of its pairs")
        preprocessor = databases.with_current_names(self.preprocessor, settings.data)
        predictors = [p.with_database(os.fspath(database or "")) for p in self.predictors]
        return dataclasses.replace(
            self, settings=settings, preprocessor=preprocessor, predictors=predictors
        )

    def _language(self) -> tuple[object, ...]:
        """Returns what the runs of an ensemble must share."""
        parser = self.settings.parser
        return self.vocabularies, self.preprocessor.codec, parser.family, parser.copying

    def _tables(self, table: _Tables, count: int) -> Sequence[Table | None]:
        self.preprocessor.check_table(table)
        return [None] * count if table is None else one_each(table, count)

    def _asked(
        self,
        questions: Sequence[str],
        tables: Sequence[Table | None],
        now: GivenNow,
        values: GivenValues,
    ) -> list[_Asked]:
        known = situations(now, values, len(questions), self.preprocessor)
        return list(itertools.starmap(_Asked, zip(questions, tables, known, strict=True)))

    def _best(self, questions: Sequence[_Asked], n_best: int) -> list[Parse]:
        ranker, prune = self.ranker, n_best == 1 and self._may_prune
        searched = self._candidates(questions, n_best, prune=prune)
        return [ranker.best(ranker.unranked(beams), n_best) for beams in searched]

    def _candidates(
        self, questions: Sequence[_Asked], n_best: int, *, prune: bool
    ) -> list[SearchResult | InputError]:
        """Reads each question, and searches.

        With `prune`, all candidates but the best may be missing.
        """
        settings, errors = self._widened(n_best, prune=prune), {}
        readings: list[list[Reading]] = [[] for _ in questions]
        for index, asked in enumerate(questions):
            try:
                readings[index] = self._readings(*asked)
            except InputError as error:
                errors[index] = error
        if prune and self._starts_greedily:
            searched = pruning.searched(readings, self._search, settings)
        else:
            beams = iter(self._search(list(itertools.chain(*readings)), settings))
            searched = [[(reading, next(beams)) for reading in ways] for ways in readings]
        return [errors.get(index, beams) for index, beams in enumerate(searched)]

    def _readings(self, question: str, table: Table | None, situation: Situation) -> list[Reading]:
        if not isinstance(question, str):
            raise InputError(f"a question is a string, not {type(question).__name__}")
        readings = self.preprocessor.readings(question, table, self.vocabularies.words)
        return [dataclasses.replace(reading, situation=situation) for reading in readings]

    def _search(
        self, readings: Sequence[Reading], settings: DecodeSettings
    ) -> list[list[Candidate]]:
        questions = [self.preprocessor.question(reading) for reading in readings]
        return ensemble.search(self.predictors, questions, settings)

    @property
    def _may_prune(self) -> bool:
        """Whether the first parse is simply the one with the best score."""
        decode = self.settings.decode
        return decode.prune and not (decode.rerank or decode.read_cells)

    @property
    def _starts_greedily(self) -> bool:
        """Whether a pruned search tries a beam of 1 first."""
        has_beam = self.settings.decode.beam_size > 1
        return self._may_prune and has_beam and self.predictors[0].searches_greedily

    def _widened(self, n_best: int, *, prune: bool = False) -> DecodeSettings:
        decode = self.settings.decode
        if (n_best, prune) == (1, decode.prune):
            return decode
        return dataclasses.replace(decode, beam_size=max(decode.beam_size, n_best), prune=prune)
