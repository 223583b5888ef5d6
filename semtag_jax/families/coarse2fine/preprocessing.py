"""From a question and its table to what Coarse2Fine reads, and from its choices back to SQL."""

import dataclasses
import functools
import zlib
from collections.abc import Container, Mapping, Sequence
from typing import ClassVar, Self

from data_pipeline import DataSettings, InputError
from data_pipeline.batches.encoding import Instance
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.entities import Raw, Reading, cells
from data_pipeline.entities.utterances import checked
from data_pipeline.example import Example
from data_pipeline.formalisms import Formalism
from data_pipeline.formalisms.literals import unquote
from data_pipeline.formalisms.table_sql import (
    AGGREGATORS,
    MAX_CONDITIONS,
    OPERATORS,
    Condition,
    Query,
    column_token,
    sketch,
)
from data_pipeline.schemas import Tools
from data_pipeline.table import Table
from semtag_jax.families.coarse2fine.words import Question

_column_token = functools.lru_cache(maxsize=1 << 16)(column_token)  # Instances share the strings.
# One training pair in so many is shown without its rows, as a table may come at prediction.
_ROWLESS = 16


@dataclasses.dataclass(frozen=True)
class TablePreprocessor(Preprocessor):
    """Prepares questions over a table, whose meanings are in `TableSql`.

    The parser writes an aggregator, a column and a sketch, and then for each condition a column
    and pointers to the first and the last word of its value. A pointer is like "3:Duke".

    Attributes:
        links_cells: Whether the models are told which words spell a cell of which column.
    """

    links: ClassVar[bool] = False

    links_cells: bool = False

    @classmethod
    def learn(
        cls,
        train: Sequence[Example],
        formalism: Formalism,
        utterances: Raw,
        settings: DataSettings,
        tools: Tools | None = None,
    ) -> Self:
        learned = super().learn(train, formalism, utterances, settings, tools)
        has_rows = any(pair.context and pair.context.rows for pair in train)
        return dataclasses.replace(learned, links_cells=settings.link_entities and has_rows)

    def check_table(self, table: object) -> None:
        if table is None:
            raise InputError("this run answers questions about a table. Give one, as --table=CSV.")

    def readings(
        self, utterance: str, table: Table | None = None, known: Container[str] | None = None
    ) -> list[Reading]:
        """Returns the one reading. Its constants give each pointer the space after its word."""
        return [self._reading(_checked(utterance), table)]

    def filler(self, word: str, length: int) -> Reading:
        return self._reading(Question("a " * length), Table(["a"]))

    def question(self, reading: Reading) -> Instance:
        """Returns what the models read of a question whose query is unknown."""
        pointers, columns = tuple(reading.constants), reading.columns
        return Instance(reading.words, (), copies=pointers, columns=columns, cells=reading.cells)

    def instance(self, example: Example, *, held_out: bool = False) -> Instance:
        """Prepares a pair, with its conditions in the order of their values in the question."""
        question, query = _checked(example.utterance), Query.read(example.meaning)
        instance = self.question(self._reading(question, example.context))
        is_rowless = zlib.crc32(example.utterance.encode(errors="replace")) % _ROWLESS == 0
        if instance.cells and is_rowless and not held_out:
            instance = dataclasses.replace(instance, cells=instance.cells._replace(links=()))
        if len(query.conditions) > MAX_CONDITIONS and not held_out:
            raise InputError(f"the query has more than {MAX_CONDITIONS} conditions")
        located = zip(question.locate(query.conditions), query.conditions, strict=True)
        conditions = [
            (_column_token(condition.column), condition.operator, place)
            for place, condition in sorted(located, key=lambda pair: pair[0].start)
        ]
        selected = _column_token(query.column)
        symbols = tuple(dict.fromkeys([selected, *(column for column, _, _ in conditions)]))
        if unknown := [symbol for symbol in symbols if symbol not in instance.columns]:
            raise InputError(f"the query names the column {unknown[0]}, which its table lacks")
        tokens = [query.aggregator, selected, sketch(operator for _, operator, _ in conditions)]
        for column, _, place in conditions:
            tokens += [column, instance.copies[place[0]], instance.copies[place[-1]]]
        links = {(position, column) for column, _, place in conditions for position in place}
        return dataclasses.replace(
            instance, tokens=tuple(tokens), symbols=symbols, links=tuple(sorted(links))
        )

    def write(self, tokens: Sequence[str], constants: Mapping[str, str]) -> str:
        """Returns the SQL. Tokens that make no query are only joined, and so will not parse."""
        try:
            return _query(tokens, constants).write()
        except ValueError:
            return " ".join(tokens)

    def _reading(self, question: Question, table: Table | None) -> Reading:
        if table is None:
            raise InputError("this model answers questions about a table. Give one with --table.")
        text, spans = question.text, question.spans
        surface = tuple(text[start:end] for start, end in spans)
        next_starts = [*(start for start, _ in spans[1:]), len(text)]
        constants = {
            f"{position}:{word}": text[spans[position][1] : next_starts[position]]
            for position, word in enumerate(surface)
        }
        columns = tuple(map(_column_token, table.columns))
        linked = cells.find(question.words, table) if self.links_cells else None
        return Reading(question.words, surface, constants, 0.0, columns, text, {}, table, linked)


def _checked(utterance: str) -> Question:
    question = Question(utterance)
    checked([] if all(word in ".?!" for word in question.words) else list(question.words))
    return question


def _query(tokens: Sequence[str], constants: Mapping[str, str]) -> Query:
    """Raises `ValueError` if a token is missing, left over or of the wrong kind."""
    aggregator, selected, where, *rest = tokens
    operators = where.split()[1:]
    if aggregator not in AGGREGATORS or where != sketch(o for o in operators if o in OPERATORS):
        raise ValueError(tokens)
    conditions = (
        Condition(_name(column), operator, _piece(first, last, constants))
        for operator, column, first, last in zip(
            operators, rest[::3], rest[1::3], rest[2::3], strict=True
        )
    )
    return Query(aggregator, _name(selected), tuple(conditions))


def _name(token: str) -> str:
    if not token or column_token(name := unquote(token)) != token:
        raise ValueError(token)
    return name


def _piece(first: str, last: str, constants: Mapping[str, str]) -> str:
    pointers = list(constants)
    start, end = sorted((pointers.index(first), pointers.index(last)))
    parts = [(p.partition(":")[2], constants[p]) for p in pointers[start : end + 1]]
    return "".join(word + gap for word, gap in parts[:-1]) + parts[-1][0]
