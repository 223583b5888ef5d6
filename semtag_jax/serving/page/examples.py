"""Picks example questions for the page from a run folder, or makes some from a schema."""

from typing import Any

from data_pipeline import InputError, text
from data_pipeline.example import Example
from data_pipeline.files import paths
from data_pipeline.formalisms import Formalism
from data_pipeline.table import Table
from semtag_jax.prediction import Parser
from semtag_jax.runs import current
from semtag_jax.runs.folder import METRICS, RunFolder
from semtag_jax.serving.page import about
from semtag_jax.serving.service import Service

_COUNT, _COUNT_FROM_A_SCHEMA = 5, 3
_ENOUGH_CHARACTERS = 140  # Of all the examples together, which then fill about two lines.
_LONGEST_QUESTION = 100
_MOST_ROWS = 30
_MOST_CANDIDATES = 200


def of_run(workdir: paths.Name, service: Service) -> list[Example]:
    """Returns a few unlike questions that the run held out and got right. An export has none.

    If the server has a table, only questions about its columns will do.
    """
    formalism = service.parser.preprocessor.formalism
    try:
        candidates = current.read(workdir, lambda run: _answered(run, formalism, service.table))
    except InputError:
        return []
    chosen: list[Example] = []
    shown: set[str] = set()
    while candidates and len(chosen) < _COUNT:
        # Each has the greatest share of symbols that those before it lack.
        pair = max(candidates, key=lambda p: len(candidates[p] - shown) / (len(candidates[p]) + 1))
        shown |= candidates.pop(pair)
        chosen.append(pair)
        if sum(len(pair.utterance) for pair in chosen) >= _ENOUGH_CHARACTERS:
            break
    return chosen


def of_schema(parser: Parser) -> list[Example]:
    """Returns questions that tell no more than the page's list of tools or tables does."""
    if tools := parser.preprocessor.tools:
        questions = [tool.description.partition(". ")[0].rstrip(".") for tool in tools.values()]
    else:
        names = (" ".join(text.name_words(name)) for name in about.database_tables(parser))
        questions = [f"how many {name} are there" for name in names]
    fitting = [question for question in questions if 0 < len(question) <= _LONGEST_QUESTION]
    return [Example(question, "") for question in fitting[:_COUNT_FROM_A_SCHEMA]]


def _answered(
    folder: RunFolder, formalism: Formalism, table: Table | None
) -> dict[Example, set[str]]:
    """Returns the questions that are fit to offer, with the symbols of their meanings."""
    candidates: dict[Example, set[str]] = {}
    for side in sorted(folder.read(METRICS), key=lambda side: side != "dev"):
        tables = folder.read(name) if folder.has(name := f"predictions/tables/{side}.jsonl") else []
        for line in folder.read(f"predictions/{side}.jsonl"):
            own = Table.from_json(tables[line["table"]]) if tables else None
            if _is_right(line) and _is_typable(line, formalism) and _fits(own, table):
                example = Example(line["utterance"], "", context=None if table else own)
                candidates[example] = set(line["symbols"])
            if len(candidates) == _MOST_CANDIDATES:
                return candidates
    return candidates


def _is_right(line: dict[str, Any]) -> bool:
    """A question that gets no call, or is declined, shows nothing of what the parser does."""
    return bool(line["normalized_match"] and line["symbols"] and not line.get("objection"))


def _is_typable(line: dict[str, Any], formalism: Formalism) -> bool:
    """Some corpora have markers such as `ci0` in place of names."""
    has_markers = line["entities"] or any(map(formalism.marker, line["utterance"].split()))
    return len(line["utterance"]) <= _LONGEST_QUESTION and not has_markers


def _fits(own: Table | None, served: Table | None) -> bool:
    if own and served:
        return own.header == served.header
    return not own or len(own.rows) <= _MOST_ROWS
