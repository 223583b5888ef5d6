"""What a run gets wrong that the run which it replaces got right."""

import dataclasses
import logging
from collections.abc import Sequence
from typing import Self

from data_pipeline import InputError, MeaningError
from data_pipeline.corpora.corrections import question
from data_pipeline.escaping import for_terminal
from data_pipeline.example import Example
from data_pipeline.files.pairs_file import counted
from data_pipeline.sampling import evenly_spaced
from semtag_jax import heartbeat
from semtag_jax.evaluation import predictions, scoring
from semtag_jax.evaluation.measures import Prediction, serves_the_user, was_given_out
from semtag_jax.prediction import Parser
from semtag_jax.runs.folder import METRICS, REGRESSIONS, TRAINING_PAIRS, RunFolder

_MOST_PAIRS = 2000
_MOST_LISTED = 10

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Regressions:
    """How the parser that a run leaves does on the pairs of the run before it.

    Attributes:
        pairs: How many pairs the old run's folder has: those held out, and any of training.
        tried: How many of them were parsed.
        broken: The new parser's wrong lines that the old parser got right. A line is `removed` if
            the new run no longer has its question.
        still_wrong: How many both get wrong.
        unlearned: The new parser's wrong lines among the training pairs that are new or corrected.
    """

    pairs: int
    tried: int
    broken: Sequence[Prediction]
    still_wrong: int
    unlearned: Sequence[Prediction]

    @classmethod
    def read(cls, folder: RunFolder) -> Self | None:
        """Returns None for a run that replaced none."""
        with folder.reading(REGRESSIONS):
            return cls(**folder.read(REGRESSIONS)) if folder.has(REGRESSIONS) else None


@heartbeat.stage("comparing with the old parser")
def write(old: RunFolder, new: RunFolder) -> None:
    """Compares two runs, in the new one's folder. An old run that cannot be read stops nothing."""
    try:
        regressions = compare(old, new)
    except InputError as error:
        logger.warning("The new parser is not compared with the old one: %s", error)
    else:
        new.write(REGRESSIONS, dataclasses.asdict(regressions))


def compare(old: RunFolder, new: RunFolder) -> Regressions:
    """Parses the old run's pairs. One that the new run has corrected takes its new meaning."""
    old_pairs, new_pairs = _all_pairs(old), _all_pairs(new)
    parser = for_own_pairs(new)
    if (name := old.preprocessor()["formalism"]["name"]) != parser.preprocessor.formalism.name:
        raise InputError(f"its meanings were in another formalism, {name}")
    latest, kept = {question(pair): pair for pair in new_pairs}, {p: p for p in new_pairs}
    asked = list(dict.fromkeys(kept.get(p) or latest.get(question(p), p) for p in old_pairs))
    tried = [pair for pair in evenly_spaced(asked, _MOST_PAIRS) if _is_readable(parser, pair)]
    wrong = _failures(parser, tried)
    # Mostly few are wrong, so the old parser has little to do.
    wrong_before = _failures(for_own_pairs(old), list(wrong)) if wrong else {}
    broken = {pair: line for pair, line in wrong.items() if pair not in wrong_before}
    known = {(question(pair), pair.meaning) for pair in old_pairs}
    # A run of an earlier release has not kept its training pairs, so none is known to be new.
    training = predictions.training_pairs(new) if old.has(TRAINING_PAIRS) else []
    added = [pair for pair in training if (question(pair), pair.meaning) not in known]
    unlearned = _failures(parser, evenly_spaced(added, _MOST_PAIRS))
    return Regressions(
        pairs=len(asked),
        tried=len(tried),
        broken=[line | {"removed": question(pair) not in latest} for pair, line in broken.items()],
        still_wrong=len(wrong_before),
        unlearned=[line for pair, line in unlearned.items() if pair not in broken],
    )


def summary(regressions: Regressions) -> str:
    """Lists what an overwrite broke, and the new pairs that it did not learn."""
    broken, unlearned = regressions.broken, regressions.unlearned
    tried = counted(regressions.tried, "question")
    sample = f" (a sample of {regressions.pairs})" if regressions.tried < regressions.pairs else ""
    lines = [f"Of the old run's {tried}{sample}, the new parser breaks {len(broken) or 'none'}."]
    if regressions.still_wrong:
        lines[0] += f" Both parsers get {regressions.still_wrong} wrong."
    lines += _listed(broken)
    if unlearned:
        lines += [f"It gets {counted(len(unlearned), 'new pair')} wrong.", *_listed(unlearned)]
    return "\n".join(map(for_terminal, lines))


def for_own_pairs(folder: RunFolder) -> Parser:
    """Loads the parser that a run leaves, to read utterances as its own pairs write them."""
    parser = Parser.load(folder.path)
    if not parser.settings.data.preprocessed:
        return parser
    as_trained = parser.preprocessor.from_json(folder.final().preprocessor())
    return dataclasses.replace(parser, preprocessor=as_trained)


def _all_pairs(folder: RunFolder) -> list[Example]:
    held_out = (p for side in folder.read(METRICS) for p in predictions.examples(folder, side))
    return [*predictions.training_pairs(folder), *held_out]


def _is_readable(parser: Parser, pair: Example) -> bool:
    try:
        parser.preprocessor.parse(pair.meaning)
    except MeaningError:
        return False
    return True


def _listed(judged: Sequence[Prediction]) -> list[str]:
    lines = []
    for case in judged[:_MOST_LISTED]:
        refusal = f"declined: {case['objection'] or case['error']}"
        lines += [
            f"  {case['utterance']}{' (no longer among the pairs)' if case.get('removed') else ''}",
            f"    right: {case['gold']}",
            f"    now:   {case['prediction'] if was_given_out(case) else refusal}",
        ]
    more = len(judged) - _MOST_LISTED
    return [*lines, f"  and {more} more, which the report lists"] if more > 0 else lines


def _failures(parser: Parser, pairs: Sequence[Example]) -> dict[Example, Prediction]:
    lines = scoring.predict(parser, pairs)
    return {p: line for p, line in zip(pairs, lines, strict=True) if not serves_the_user(line)}
