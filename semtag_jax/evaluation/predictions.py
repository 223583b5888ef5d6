"""A side's files under predictions/, from which its examples can be had again."""

import itertools
from collections.abc import Sequence

from data_pipeline.execution.tables import official
from data_pipeline.files import Example, Table, tables_of
from semtag_jax.evaluation.measures import Prediction
from semtag_jax.run_folder import RunFolder


def write(
    folder: RunFolder, side: str, examples: Sequence[Example], lines: Sequence[Prediction]
) -> None:
    """Questions about tables also get their tables, and WikiSQL's own format."""
    if tables := tables_of(examples):
        numbers = dict(zip(dict.fromkeys(tables), itertools.count()))
        pairs = list(zip(lines, tables, strict=True))
        guesses = (official(line["prediction"], table) for line, table in pairs)
        folder.write(f"predictions/official/{side}.jsonl", guesses)
        folder.write(f"predictions/official/{side}.gold.jsonl", itertools.starmap(_gold, pairs))
        folder.write(f"predictions/tables/{side}.jsonl", map(Table.to_json, numbers))
        lines = [{**line, "table": numbers[table]} for line, table in pairs]
    folder.write(f"predictions/{side}.jsonl", lines)


def _gold(line: Prediction, table: Table) -> Prediction:
    sql = official(line["gold"], table)["query"]
    return {"table_id": table.id, "question": line["utterance"], "sql": sql}


def examples(folder: RunFolder, side: str) -> list[Example]:
    """Returns the examples that a side's lines were judged on."""
    with folder.reading(name := f"predictions/tables/{side}.jsonl"):
        tables = list(map(Table.from_json, folder.read(name))) if folder.has(name) else []
    with folder.reading(name := f"predictions/{side}.jsonl"):
        return [
            Example(
                line["utterance"],
                line["gold"],
                line["category"],
                line["template"],
                tuple((marker, value) for marker, value in line["entities"]),
                context=tables[line["table"]] if tables else None,
            )
            for line in folder.read(name)
        ]
