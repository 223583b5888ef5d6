"""WikiSQL: questions over Wikipedia tables, with no table shared between the sides."""

import dataclasses
import functools
import json
import pathlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from data_pipeline.batches.tables.preprocessing import MAX_CONDITIONS, sketch
from data_pipeline.corpora.corpus import Pinned
from data_pipeline.errors import InputError
from data_pipeline.files.downloads import GITHUB, Archive
from data_pipeline.files.example import Example, Splits
from data_pipeline.files.plain_text import read_lines
from data_pipeline.files.table import Table
from data_pipeline.formalisms.table_sql import AGGREGATORS, OPERATORS, Condition, Query, TableSql

T = TypeVar("T")

_SIDES = ("train", "dev", "test")
_ARCHIVE = Archive(
    "wikisql/data.tar.bz2",
    f"{GITHUB}/salesforce/WikiSQL/7857cfd8aefcc9823245c370f9e39ecd55745ea6/data.tar.bz2",
    "755c728ab188e364575705c8641f3fafd86fb089cb8b08e8c03f01832aae0881",
    members=tuple(f"data/{side}{kind}.jsonl" for side in _SIDES for kind in ("", ".tables")),
)


def _read(paths: Sequence[pathlib.Path], split: str, seed: int, *, min_conditions: int) -> Splits:
    del split, seed  # The files are the one split.
    return {
        side: _read_side(questions, tables, min_conditions)
        for side, questions, tables in zip(_SIDES, paths[::2], paths[1::2], strict=True)
    }


def _read_side(questions: pathlib.Path, tables: pathlib.Path, min_conditions: int) -> list[Example]:
    by_id = dict(entry for _, entry in _lines(tables, _table))
    return [
        Example(utterance, query.write(), template=_template(query), origin=origin, context=table)
        for origin, (utterance, query, table) in _lines(questions, lambda line: _pair(line, by_id))
        if len(query.conditions) >= min_conditions
    ]


def _lines(path: pathlib.Path, read: Callable[[Any], T]) -> Iterator[tuple[str, T]]:
    """Yields the origin of each line, and what `read` makes of its JSON."""
    for number, line in enumerate(read_lines(path), start=1):
        if not line.strip():
            continue
        origin = f"{path}, line {number}"
        try:
            yield origin, read(json.loads(line))
        except InputError as error:
            raise InputError(f"{origin}: {error}") from None
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"{origin} is not in WikiSQL's format ({cause}). Correct or remove the line."
            ) from None


def _table(fields: Any) -> tuple[str, Table]:
    return _typed(fields["id"], str), Table.from_json(fields)


def _pair(fields: Any, tables: Mapping[str, Table]) -> tuple[str, Query, Table]:
    utterance, name, sql = _typed(fields["question"], str), fields["table_id"], fields["sql"]
    if name not in tables:
        raise ValueError(f"the tables file has no table {name!r}")
    if not utterance.strip():
        raise ValueError("the question is empty")
    if len(sql["conds"]) > MAX_CONDITIONS:
        raise ValueError(f"it has more than {MAX_CONDITIONS} conditions")
    columns = tables[name].columns
    conditions = tuple(
        Condition(_at(columns, column), _at(OPERATORS, op), str(_typed(value, str, int, float)))
        for column, op, value in sql["conds"]
    )
    query = Query(_at(AGGREGATORS, sql["agg"]), _at(columns, sql["sel"]), conditions)
    return utterance, query, tables[name]


def _typed(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise TypeError(
            f"expected {' or '.join(kind.__name__ for kind in kinds)}, not {value!r:.40}"
        )
    return value


def _at(choices: Sequence[str], index: Any) -> str:
    if not 0 <= _typed(index, int) < len(choices):
        raise ValueError(f"the index {index} is not from 0 to {len(choices) - 1}")
    return choices[index]


def _template(query: Query) -> str:
    """Each table has its own columns, so they are no part of a template."""
    operators = sorted((condition.operator for condition in query.conditions), key=OPERATORS.index)
    return f"{query.aggregator} {sketch(operators)}"


WIKISQL_FULL = Pinned(
    name="wikisql_full",
    description="WikiSQL (Zhong et al. 2017)",
    formalism=TableSql(),
    sources=(_ARCHIVE,),
    reader=functools.partial(_read, min_conditions=0),
    splits=("question",),
)

WIKISQL = dataclasses.replace(
    WIKISQL_FULL,
    name="wikisql",
    description="The questions of WikiSQL (Zhong et al. 2017) with more than one condition",
    reader=functools.partial(_read, min_conditions=2),
)
