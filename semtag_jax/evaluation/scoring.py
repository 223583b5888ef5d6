"""Judges each prediction, and sums the judgements up. docs/metrics.md defines the measures."""

import collections
from collections.abc import Sequence
from typing import Any

from data_pipeline.errors import MeaningError
from data_pipeline.execution.sqlite import Executor
from data_pipeline.files.example import Example, tables_of
from data_pipeline.formalisms import Formalism, codecs, tree
from semtag_jax.parsing.parser import Parse, Parser

# One line of predictions/*.jsonl.
Record = dict[str, Any]
Metrics = dict[str, Any]

ERROR_TYPES = ("wrong_structure", "missing_symbols", "wrong_symbols")
# The measures that only some runs have.
_OTHER_MEASURES = ("where_accuracy", "jaccard", "jaccard_strict")


def evaluate(
    parser: Parser,
    examples: Sequence[Example],
    *,
    executor: Executor | None = None,
    skipped: int = 0,
) -> tuple[list[Record], Metrics]:
    """Parses the examples, and returns a record for each and their metrics.

    Args:
        parser: Sees only the utterances, and the headers of their tables.
        examples: With their templates.
        executor: Turns on execution accuracy.
        skipped: How many more examples were too malformed to read. They count as wrong.
    """
    parses = parser.parse([e.utterance for e in examples], tables_of(examples))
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
    measures: Record = {"exact_match": exact, "normalized_match": normalized}
    measures |= preprocessor.formalism.measures(parse.meaning, example.meaning)
    if parser.config.data.de_bruijn:
        measures |= _jaccard(tokens, tree.tokens(gold), preprocessor.formalism)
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
        **measures,
        "error_type": None
        if measures["exact_match"]
        else _error_type(predicted_symbols, set(symbols)),
        "symbols": list(preprocessor.symbols(gold, preprocessor.codec.encode(tree.tokens(gold)))),
        "template": example.template,
        "category": example.category,
        "entities": example.entities,
    }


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
    for name in filter(records[0].__contains__, _OTHER_MEASURES):
        metrics[name] = sum(record[name] for record in records) / total
    if "execution" in records[0]:
        outcomes = collections.Counter(record["execution"] for record in records)
        metrics["execution_accuracy"] = outcomes[True] / max(total - outcomes[None], 1)
        metrics["gold_failures"] = outcomes[None]
    return metrics


def _jaccard(predicted: Sequence[str], gold: Sequence[str], formalism: Formalism) -> Record:
    """Autef and Hagège compare the sets of characters of the De Bruijn strings."""
    a, b = (set(" ".join(codecs.de_bruijn_tokens(t, formalism))) for t in (predicted, gold))
    return {"jaccard": len(a & b) / len(a | b), "jaccard_strict": a == b}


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
