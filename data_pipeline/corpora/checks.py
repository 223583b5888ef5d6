"""Tries each guess about the data on its pairs before training, and says where one fails."""

import collections
import logging
from collections.abc import Collection, Mapping, Sequence, Sized

from data_pipeline import MeaningError
from data_pipeline.batches import Instance, Preprocessor
from data_pipeline.entities import Preprocessed
from data_pipeline.entities.markers import Marker
from data_pipeline.example import Example, Splits
from data_pipeline.execution import Executor
from data_pipeline.formalisms import tree
from data_pipeline.formalisms.table_sql import Query
from data_pipeline.sampling import evenly_spaced
from data_pipeline.schemas import Schema

# Real corpora have slips, so a guess may fail on this share of the pairs, and on any one pair.
_TOLERATED = 0.05
_UNLINKING = "if names of the type `{}` were linked, so they are left to the parser."

logger = logging.getLogger(__name__)


def confusing_kind(train: Sequence[Example], preprocessor: Preprocessor) -> str | None:
    """Returns a kind of entity whose markers make different meanings share an input."""
    linked = map(preprocessor.linked, evenly_spaced(train, 5000))
    pairs = [(preprocessor.utterances.normalized(r), tree.normal_form(m)) for r, m in linked]
    prefixes = preprocessor.utterances.prefixes

    def agreement(shown: Collection[str]) -> tuple[int, int]:
        """Counts the pairs that do, and that do not, repeat the usual target of their input."""
        targets = collections.defaultdict(list)
        for reading, target in pairs:
            bared = {w for w in reading.constants if Marker.of(w).prefix in shown}
            words = zip(reading.words, reading.surface, strict=True)
            targets[tuple(said.lower() if w in bared else w for w, said in words)].append(target)
        usual = sum(max(collections.Counter(group).values()) for group in targets.values())
        return usual - len(targets), len(pairs) - usual

    def blame(kind: str) -> tuple[bool, int]:
        """Showing any rare name tells pairs apart, but the culprit keeps like pairs together."""
        agreeing, clashing = agreement([prefixes[kind]])
        return clashing < confused, agreeing - clashing

    confused = agreement(())[1]
    kind = max(prefixes, key=blame)
    fault = f"training pairs would share an input with another meaning {_UNLINKING.format(kind)}"
    return kind if _fails(confused - agreement(prefixes.values())[1], pairs, fault) else None


def unwritable_kind(splits: Splits, preprocessor: Preprocessor) -> str | None:
    """Returns a kind of entity whose markers put more meanings out of reach than within it."""
    train = evenly_spaced(splits["train"], 5000)
    named = {e.token for pair in train for e in tree.entities(preprocessor.canonical(pair))}
    hidden = named - {t for pair in train for t in tree.tokens(preprocessor.linked(pair)[1])}
    for side in ("train", "dev"):
        losses = collections.Counter(dict.fromkeys(preprocessor.utterances.prefixes, 0))
        for pair in (sample := evenly_spaced(splits.get(side, []), 200)):
            linked = {
                c for r in preprocessor.readings(pair.utterance) for c in r.constants.values()
            }
            needed = [e for e in tree.entities(preprocessor.canonical(pair)) if e.kind in losses]
            losses.update({e.kind for e in needed if e.token in hidden - linked})
            losses.subtract({e.kind for e in needed if e.token in linked - named})
        kind, lost = losses.most_common(1)[0]
        if _fails(lost, sample, f"{side} meanings could not be written {_UNLINKING.format(kind)}"):
            return kind
    return None


def needs_copying(sides: Mapping[str, Sequence[Instance]], preprocessor: Preprocessor) -> bool:
    """Returns whether nothing is linked, or dev meanings need their questions' own words."""
    utterances, dev = preprocessor.utterances, sides.get("dev", [])
    if sides["train"][0].columns:  # A table's values are pointed at.
        return False
    if not (utterances.prefixes or isinstance(utterances, Preprocessed)):
        return True
    known = {token for instance in sides["train"] for token in instance.tokens}
    count = sum(set() < {*instance.tokens} - known <= {*instance.copies} for instance in dev)
    return _fails(count, dev, "dev meanings can be written only by copying, so copying is on.")


def warn_of_length(train: Sequence[Instance], limit: int) -> None:
    """Says how many training meanings decoding would stop short of."""
    if long := [len(instance.tokens) for instance in train if len(instance.tokens) > limit]:
        message = "%.1f%% of the training meanings pass decode.max_length (%d). Set it to %d."
        logger.warning(message, 100 * len(long) / len(train), limit, max(long))


def working(executor: Executor | None, train: Sequence[Example]) -> Executor | None:
    """Returns the executor, unless most gold meanings fail on its database."""
    sample = [pair for pair in evenly_spaced(train, 25) if pair.context is None]
    count = sum(executor.compare("", pair) is None for pair in sample) if executor else 0
    fault = "training meanings fail on the database, so it checks and scores nothing. Is it theirs?"
    return None if 2 * count > len(sample) and _fails(count, sample, fault) else executor


def schema(
    executor: Executor | None, train: Sequence[Example], preprocessor: Preprocessor
) -> Schema | None:
    """Returns the tables that decoding may try queries on, if the gold queries fit them."""
    if not (executor and (tables := executor.schema())):
        return None
    sample, count, last = evenly_spaced(train, 200), 0, ""
    for pair in sample:
        markers = [e.phrase for e in tree.entities(preprocessor.parse(pair.meaning)) if e.is_marker]
        try:
            Schema(tables).check(pair.meaning, markers)
        except MeaningError as error:
            count, last = count + 1, str(error)
    fault = f"training queries fail the schema check, so it is off. In one, {last}"
    return None if _fails(count, sample, fault) else Schema(tables)


def warn(train: Sequence[Example], preprocessor: Preprocessor) -> None:
    """Says what no setting is changed for."""
    sample = evenly_spaced(train, 200)
    golds = [preprocessor.parse(pair.meaning) for pair in sample]
    best = (tree.tokens(preprocessor.named(preprocessor.canonical(pair))) for pair in sample)
    count = sum(tokens != tree.tokens(gold) for tokens, gold in zip(best, golds, strict=True))
    fault = "meanings have unusual variables or spellings, which exact match counts as wrong."
    _fails(count, sample, f"{fault} Read normalised match.")
    if train[0].context:
        count = sum(map(_lacks_a_value, sample))
        _fails(count, sample, "training queries have a value that their question does not say.")


def warn_of_symbols(train: Sequence[Example], preprocessor: Preprocessor) -> None:
    """Says if a tagger would have little to learn."""
    golds = [preprocessor.parse(pair.meaning) for pair in evenly_spaced(train, 200)]
    sets = collections.Counter(frozenset(tree.symbols(meaning)) for meaning in golds)
    if max(sets.values()) > 0.8 * len(golds) and not train[0].context:
        logger.warning(
            "The symbol sets barely vary, so tags will tell the parser little. "
            "Set data.symbol_pattern to match the tokens that words stand for."
        )


def _lacks_a_value(pair: Example) -> bool:
    conditions = Query.read(pair.meaning).conditions
    return any(condition.value.lower() not in pair.utterance.lower() for condition in conditions)


def _fails(count: int, among: Sized, fault: str) -> bool:
    """Returns whether a fault is too common, and if so warns of it."""
    if failed := count > max(_TOLERATED * len(among), 1):
        logger.warning("%.0f%% of the %s", 100 * count / len(among), fault)
    return failed
