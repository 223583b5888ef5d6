"""A side's files under predictions/, from which its examples can be had again."""

import itertools
from collections.abc import Sequence

from data_pipeline.execution.tables import official
from data_pipeline.files.example import Example, tables_of
from data_pipeline.files.table import Table
from semtag_jax.evaluation.scoring import Record
from semtag_jax.run_folder import RunFolder


def write(
    folder: RunFolder, side: str, examples: Sequence[Example], records: Sequence[Record]
) -> None:
    """Questions about tables also get their tables, and WikiSQL's own format."""
    if tables := tables_of(examples):
        numbers = dict(zip(dict.fromkeys(tables), itertools.count()))
        pairs = list(zip(records, tables, strict=True))
        guesses = (official(record["prediction"], table) for record, table in pairs)
        folder.write(f"predictions/official/{side}.jsonl", guesses)
        folder.write(f"predictions/official/{side}.gold.jsonl", itertools.starmap(_gold, pairs))
        folder.write(f"predictions/tables/{side}.jsonl", map(Table.to_json, numbers))
        records = [{**record, "table": numbers[table]} for record, table in pairs]
    folder.write(f"predictions/{side}.jsonl", records)


def _gold(record: Record, table: Table) -> Record:
    sql = official(record["gold"], table)["query"]
    return {"table_id": table.id, "question": record["utterance"], "sql": sql}


def examples(folder: RunFolder, side: str) -> list[Example]:
    """Returns the examples that a side's records were judged on."""
    name = f"predictions/tables/{side}.jsonl"
    tables = list(map(Table.from_json, folder.read(name))) if folder.has(name) else []
    return [
        Example(
            record["utterance"],
            record["gold"],
            record["category"],
            record["template"],
            tuple((marker, value) for marker, value in record["entities"]),
            context=tables[record["table"]] if tables else None,
        )
        for record in folder.read(f"predictions/{side}.jsonl")
    ]
