"""Judges each prediction, and sums the judgements up. docs/metrics.md defines the measures."""

import collections
from collections.abc import Sequence
from typing import Any

from data_pipeline.errors import MeaningError
from data_pipeline.example import Example
from data_pipeline.execution import SqliteExecutor
from data_pipeline.formalisms import tree
from semtag_jax.parser import Parse, Parser

# One line of predictions/*.jsonl.
Record = dict[str, Any]
Metrics = dict[str, Any]

ERROR_TYPES = ("wrong_structure", "missing_symbols", "wrong_symbols")


def evaluate(
    parser: Parser,
    examples: Sequence[Example],
    *,
    executor: SqliteExecutor | None = None,
    skipped: int = 0,
) -> tuple[list[Record], Metrics]:
    """Parses the examples, and returns a record for each and their metrics.

    Args:
        parser: Sees only the utterances.
        examples: With their templates.
        executor: Turns on execution accuracy.
        skipped: How many more examples were too malformed to read. They count as wrong.
    """
    parses = parser.parse([example.utterance for example in examples])
    records = [judge(parser, *pair) for pair in zip(examples, parses, strict=True)]
    if executor:
        for record, example in zip(records, examples, strict=True):
            record["execution"] = executor.compare(record["prediction"], example)
    metrics = summarize(records, skipped)
    if parser.tagger:
        metrics |= _tagger_metrics(records, skipped)
    if parser.config.decode.constrained and (grammar := parser.guide.grammar):
        golds = (parser.preprocessor.instance(example, held_out=True) for example in examples)
        metrics["golds_ruled_out"] = sum(bool(grammar.violation(i.words, i.tokens)) for i in golds)
    categories = collections.defaultdict(list)
    for record in records:
        categories[record["category"]].append(record)
    if any(categories):
        metrics["categories"] = {name: summarize(categories[name]) for name in sorted(categories)}
    return records, metrics


def judge(parser: Parser, example: Example, parse: Parse) -> Record:
    """Compares one parse with the gold meaning."""
    preprocessor = parser.preprocessor
    gold, tokens = (
        preprocessor.parse(example.meaning),
        preprocessor.formalism.tokenize(parse.meaning),
    )
    symbols = tree.symbols(gold)
    exact = normalized = tokens == tree.tokens(gold)
    try:
        predicted = preprocessor.parse(parse.meaning)
        predicted_symbols = set(tree.symbols(predicted))
        normalized = exact or tree.normal_form(predicted) == tree.normal_form(gold)
    except MeaningError:
        predicted_symbols = {t for t in tokens if t in symbols or t in parser.vocabularies.symbols}
    return {
        "utterance": example.utterance,
        "words": parse.words,
        "tags": parse.tags,
        "prediction": parse.meaning,
        "gold": example.meaning,
        "score": parse.score,
        "confidence": parse.confidence,
        "error": parse.error,
        "truncated": parse.truncated,
        "exact_match": exact,
        "normalized_match": normalized,
        "error_type": None if exact else _error_type(predicted_symbols, set(symbols)),
        "symbols": list(preprocessor.symbols(gold, preprocessor.codec.encode(tree.tokens(gold)))),
        "template": example.template,
        "category": example.category,
        "entities": example.entities,
    }


def example_of(record: Record) -> Example:
    """Returns the example that a record was judged on."""
    entities = tuple((marker, value) for marker, value in record["entities"])
    return Example(
        record["utterance"], record["gold"], record["category"], record["template"], entities
    )


def summarize(records: Sequence[Record], skipped: int = 0) -> Metrics:
    """Returns counts, and shares from 0 to 1."""
    total = len(records) + skipped
    errors = collections.Counter(record["error_type"] for record in records)
    metrics = {
        "examples": total,
        "exact_match": sum(record["exact_match"] for record in records) / total,
        "normalized_match": sum(record["normalized_match"] for record in records) / total,
        "valid": sum(record["error"] is None for record in records) / total,
        "truncated": sum(record["truncated"] for record in records),
        "skipped": skipped,
        **{name: errors[name] / total for name in ERROR_TYPES},
    }
    if "execution" in records[0]:
        outcomes = collections.Counter(record["execution"] for record in records)
        metrics["execution_accuracy"] = outcomes[True] / max(total - outcomes[None], 1)
        metrics["gold_failures"] = outcomes[None]
    return metrics


def _error_type(predicted: set[str], gold: set[str]) -> str:
    if predicted == gold:
        return "wrong_structure"
    return "missing_symbols" if predicted < gold else "wrong_symbols"


def _tagger_metrics(records: Sequence[Record], skipped: int) -> Metrics:
    sets = [(set(record["tags"]) - {None}, set(record["symbols"])) for record in records]
    found = sum(len(tags & symbols) for tags, symbols in sets)
    return {
        "symbol_precision": found / max(sum(len(tags) for tags, _ in sets), 1),
        "symbol_recall": found / max(sum(len(symbols) for _, symbols in sets), 1),
        "symbol_accuracy": sum(tags == symbols for tags, symbols in sets) / (len(sets) + skipped),
    }
