"""Judges each parse, and sums the judgements up."""

import collections
import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from data_pipeline.corpora.audit import Seen
from data_pipeline.entities.current_names import CurrentNames
from data_pipeline.example import Example, tables_of
from data_pipeline.execution import Executor
from data_pipeline.formalisms import tree
from semtag_jax.evaluation import statistics
from semtag_jax.evaluation.measures import MEASURES, Case, Prediction, tag_set
from semtag_jax.prediction import Parse, Parser

Metrics = dict[str, Any]

ERROR_TYPES = ("wrong_structure", "missing_symbols", "wrong_symbols")
_LENGTH_BINS = 8


def evaluate(
    parser: Parser,
    examples: Sequence[Example],
    *,
    executor: Executor | None = None,
    skipped: int = 0,
    seen: Seen | None = None,
    guesses: Mapping[Example, Parse] = {},
    values: CurrentNames | None = None,
) -> tuple[list[Prediction], Metrics]:
    """Parses the examples, and returns a judged prediction for each and their metrics.

    Args:
        parser: Sees only the utterances, their times, and the headers of their tables.
        examples: With their templates.
        executor: Turns on execution accuracy.
        skipped: How many more examples were too malformed to read. They count as wrong.
        seen: What training held. With it, the examples that have another value are scored apart.
        guesses: What `Parser.guesses` gave for any examples that need no search again.
        values: The names that exist, for every example.
    """
    judged = predict(parser, examples, executor=executor, guesses=guesses, values=values)
    metrics = summarize(judged, skipped, tagged=parser.settings.has_tagger)
    if parser.settings.decode.constrained:
        golds = (parser.preprocessor.instance(example, held_out=True) for example in examples)
        metrics["golds_ruled_out"] = sum(map(parser.predictors[0].rules_out, golds))
    if any(categories := grouped(judged, lambda line: line["category"])):
        metrics["categories"] = {name: summarize(categories[name]) for name in sorted(categories)}
    tokenize = parser.preprocessor.formalism.tokenize
    lengths = by_length(judged, lambda line: len(tokenize(line["gold"])))
    metrics["lengths"] = {name: summarize(lines) for name, lines in lengths.items()}
    if seen:
        for line, example in zip(judged, examples, strict=True):
            line["new_value"] = seen.lacks_a_value(example)
        if novelty := by_novelty(judged):
            metrics["values"] = {name: summarize(lines) for name, lines in novelty.items()}
    return judged, metrics


def predict(
    parser: Parser,
    examples: Sequence[Example],
    *,
    executor: Executor | None = None,
    guesses: Mapping[Example, Parse] = {},
    values: CurrentNames | None = None,
) -> list[Prediction]:
    """Returns a judged prediction for each example. The arguments are those of `evaluate`."""
    new = [example for example in examples if example not in guesses]
    utterances, times = [example.utterance for example in new], [example.now for example in new]
    parses = parser.guesses(utterances, tables_of(new), now=times, values=values) if new else []
    searched = iter(parses)
    return [judge(Case(parser, e, guesses.get(e) or next(searched), executor)) for e in examples]


def described(example: Example) -> Prediction:
    """Returns the fields of a line that come from its pair, apart from any table."""
    return {
        "utterance": example.utterance,
        "gold": example.meaning,
        **{name: getattr(example, name) for name in ("template", "category", "entities")},
        **({"now": example.now.isoformat()} if example.now else {}),
        **({"origin": example.origin} if example.origin else {}),
    }


def judge(case: Case) -> Prediction:
    """Compares one parse with the gold meaning."""
    preprocessor, example, parse = case.parser.preprocessor, case.example, case.parse
    outcomes = {
        m.column: outcome for m in MEASURES if (outcome := m.judge(case)) is not NotImplemented
    }
    outcomes |= preprocessor.formalism.measures(parse.meaning, example.meaning)
    written = preprocessor.codec.encode(tree.tokens(case.gold))
    return {
        **described(example),
        "words": parse.words,
        "tags": parse.tags,
        "prediction": parse.meaning,
        **{name: getattr(parse, name) for name in ("score", "confidence", "error", "truncated")},
        "objection": parse.objection,
        **{
            name: list(map(dataclasses.asdict, items))
            for name in ("spans", "arcs", "derivation")
            if (items := getattr(parse, name))
        },
        **outcomes,
        "error_type": None if outcomes["exact_match"] else _error_type(case),
        "symbols": list(preprocessor.symbols(case.gold, written)),
    }


def summarize(judged: Sequence[Prediction], skipped: int = 0, *, tagged: bool = False) -> Metrics:
    """Returns counts, and shares from 0 to 1."""
    metrics: Metrics = {"examples": len(judged) + skipped, "skipped": skipped}
    for measure in MEASURES:
        if measure.column in judged[0] and (tagged or not measure.of_tagger):
            outcomes = [o for o in measure.outcomes(judged, skipped) if o is not None]
            if len(outcomes) > skipped:
                metrics[measure.key] = sum(outcomes) / len(outcomes)
    if "confidence" in judged[0]:
        metrics["calibration_error"] = statistics.calibration_error(
            [line["confidence"] for line in judged], [line["normalized_match"] for line in judged]
        )
    errors = collections.Counter(prediction["error_type"] for prediction in judged)
    metrics |= {name: errors[name] / metrics["examples"] for name in ERROR_TYPES}
    metrics["truncated"] = sum(prediction["truncated"] for prediction in judged)
    if "execution" in judged[0]:
        metrics["gold_failures"] = sum(prediction["execution"] is None for prediction in judged)
    if tagged:
        sets = [(tag_set(prediction), set(prediction["symbols"])) for prediction in judged]
        correct = sum(len(tags & symbols) for tags, symbols in sets)
        metrics["symbol_precision"] = correct / max(sum(len(tags) for tags, _ in sets), 1)
        metrics["symbol_recall"] = correct / max(sum(len(symbols) for _, symbols in sets), 1)
    return metrics


def grouped(
    judged: Sequence[Prediction], key: Callable[[Prediction], Any]
) -> dict[Any, list[Prediction]]:
    groups = collections.defaultdict(list)
    for prediction in judged:
        groups[key(prediction)].append(prediction)
    return groups


def by_length(
    judged: Sequence[Prediction], length: Callable[[Prediction], int]
) -> dict[str, list[Prediction]]:
    """Bins are equally wide, but the last is open, so that a few outliers do not widen them all."""
    lengths = list(map(length, judged))
    least, usual_most = min(lengths), sorted(lengths)[len(lengths) * 98 // 100]
    width = math.ceil((usual_most - least + 1) / _LENGTH_BINS)
    bins = collections.defaultdict(list)
    for size, line in sorted(zip(lengths, judged, strict=True), key=lambda pair: pair[0]):
        bins[(min(size, usual_most) - least) // width].append((size, line))
    return {
        "–".join(map(str, sorted({held[0][0], held[-1][0]}))): [line for _, line in held]
        for held in bins.values()
    }


def by_novelty(judged: Sequence[Prediction]) -> dict[str, list[Prediction]]:
    """Returns the lines with a value that training lacks and the others, if any has one."""
    groups = grouped(judged, lambda line: "new" if line.get("new_value") else "seen")
    return dict(sorted(groups.items())) if "new" in groups else {}


def _error_type(case: Case) -> str:
    gold, known = set(tree.symbols(case.gold)), case.parser.vocabularies.symbols
    if case.predicted:
        predicted = set(tree.symbols(case.predicted))
    else:
        predicted = {token for token in case.tokens if token in gold or token in known}
    if predicted == gold:
        return "wrong_structure"
    return "missing_symbols" if predicted < gold else "wrong_symbols"
