"""The one table of measures, behind metrics.json, records, sweeps and the report."""

import collections
import dataclasses
import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from data_pipeline import MeaningError
from data_pipeline.example import Example
from data_pipeline.execution import Executor
from data_pipeline.formalisms import tree
from data_pipeline.formalisms.de_bruijn import de_bruijn_tokens
from data_pipeline.formalisms.frames import Frame, Framed
from semtag_jax.prediction import Parse, Parser

# One line of predictions/*.jsonl.
Prediction = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Case:
    """One of `Parser.guesses`, to judge."""

    parser: Parser
    example: Example
    parse: Parse
    executor: Executor | None = None

    @functools.cached_property
    def gold(self) -> tree.Tree:
        return self.parser.preprocessor.parse(self.example.meaning)

    @functools.cached_property
    def tokens(self) -> list[str]:
        return self.parser.preprocessor.formalism.tokenize(self.parse.meaning)

    @functools.cached_property
    def predicted(self) -> tree.Tree | None:
        """The predicted tree, or None if the prediction is malformed."""
        try:
            return self.parser.preprocessor.parse(self.parse.meaning)
        except MeaningError:
            return None

    @functools.cached_property
    def frames(self) -> tuple[Frame | None, Frame] | None:
        """The predicted and the gold frame, if the formalism has frames."""
        if not isinstance(formalism := self.parser.preprocessor.formalism, Framed):
            return None
        predicted = formalism.frame(self.predicted) if self.predicted else None
        return predicted, formalism.frame(self.gold)


@dataclasses.dataclass(frozen=True)
class Measure:
    """A mean over the examples of a side. docs/experiments.md defines each.

    Attributes:
        key: Its name in metrics.json.
        label: Its name for people.
        judge: Gives its field of a prediction, or `NotImplemented` where it does not apply.
        field: That field, if it is not called `key`. The measure applies where it is present.
        derive: Gives the outcome, if that is not the field itself. An outcome of None is left out.
        weight: Gives how much an outcome counts, if they do not all count alike.
        of_tagger: Whether it applies only to a run with a tagger.
        headline: Whether the command line and sweeps show it.
    """

    key: str
    label: str
    judge: Callable[[Case], Any] = lambda _: NotImplemented
    field: str = ""
    derive: Callable[[Prediction], float | None] | None = None
    weight: Callable[[Prediction], float] | None = None
    of_tagger: bool = False
    headline: bool = True

    @property
    def column(self) -> str:
        return self.field or self.key

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:]

    def outcomes(self, lines: Sequence[Prediction], skipped: int = 0) -> list[Any]:
        """Returns the outcome of each line and then of each skipped row. The measure is their mean.

        Weighted outcomes x are linearised about their mean m, as m + (x − m) w / mean(w). So they
        can be resampled like any others (the delta method). A skipped row has the mean weight.
        """
        outcomes, weights = self.weighted_outcomes(lines, skipped)
        if not (self.weight and lines):
            return outcomes
        weighted = list(zip(outcomes[: len(lines)], weights, strict=False))
        mean = sum(x * w for x, w in weighted) / len(lines)
        return [*(mean + (x - mean) * w for x, w in weighted), *outcomes[len(lines) :]]

    def weighted_outcomes(
        self, lines: Sequence[Prediction], skipped: int = 0
    ) -> tuple[list[Any], list[float]]:
        """Returns the outcomes before they are linearised, and their weights, whose mean is 1."""
        outcomes: list[Any] = list(map(self.derive or operator.itemgetter(self.column), lines))
        weights = [1.0] * len(lines)
        if self.weight and (total := sum(map(self.weight, lines))):
            weights = [self.weight(line) * len(lines) / total for line in lines]
        return [*outcomes, *[False] * skipped], [*weights, *[1.0] * skipped]


def tag_set(prediction: Prediction) -> set[str]:
    return set(prediction["tags"]) - {None}


def was_given_out(prediction: Prediction) -> bool:
    """Returns whether the parser answered. Earlier releases declined nothing that was valid."""
    return prediction.get("answered", prediction["error"] is None)


def serves_the_user(prediction: Prediction) -> bool:
    """Returns whether the right meaning was given out, or nothing was where no call is right."""
    if was_given_out(prediction):
        return prediction["normalized_match"]
    return "".join(prediction["gold"].split()) == "[]"


def _exact(case: Case) -> bool:
    return case.tokens == tree.tokens(case.gold)


def _normalized(case: Case) -> bool:
    if _exact(case) or not case.predicted:
        return _exact(case)
    normal_form = case.parser.preprocessor.formalism.normal_form
    return normal_form(case.predicted) == normal_form(case.gold)


def _execution(case: Case) -> bool | None:
    executor = case.executor
    return executor.compare(case.parse.meaning, case.example) if executor else NotImplemented


def _jaccard(case: Case) -> float:
    """Autef and Hagège compare the sets of characters of the De Bruijn strings."""
    if not case.parser.settings.data.de_bruijn:
        return NotImplemented
    formalism, both = case.parser.preprocessor.formalism, (case.tokens, tree.tokens(case.gold))
    a, b = (set(" ".join(de_bruijn_tokens(tokens, formalism))) for tokens in both)
    return len(a & b) / len(a | b)


def _jaccard_strict(case: Case) -> bool:
    return NotImplemented if (index := _jaccard(case)) is NotImplemented else index == 1


def _intent(case: Case) -> bool:
    if not case.frames:
        return NotImplemented
    predicted, gold = case.frames
    return predicted is not None and predicted.intents() == gold.intents()


def _slots(case: Case) -> dict[str, int]:
    if not case.frames:
        return NotImplemented
    predicted, gold = (collections.Counter(f.slots() if f else ()) for f in case.frames)
    right = predicted & gold
    return {"right": right.total(), "predicted": predicted.total(), "gold": gold.total()}


def _slot_count(prediction: Prediction) -> int:
    return prediction["slots"]["predicted"] + prediction["slots"]["gold"]


def _slot_f1(prediction: Prediction) -> float:
    """Weighted by the count, the mean of these is the F1 of all slots pooled."""
    count = _slot_count(prediction)
    return 2 * prediction["slots"]["right"] / count if count else 1.0


def _is_valid(prediction: Prediction) -> bool:
    return prediction["error"] is None


def _is_answered(case: Case) -> bool:
    return case.parse.valid and not case.parse.objection


def _answer_is_right(prediction: Prediction) -> bool | None:
    return prediction["normalized_match"] if prediction["answered"] else None


MEASURES = [
    Measure("exact_match", "exact match", _exact),
    Measure("normalized_match", "normalised match", _normalized),
    Measure("intent_accuracy", "intent accuracy", _intent, field="intent"),
    Measure("slot_f1", "slot F1", _slots, field="slots", derive=_slot_f1, weight=_slot_count),
    Measure("execution_accuracy", "execution accuracy", _execution, field="execution"),
    Measure("where_accuracy", "WHERE clause"),  # `Formalism.measures` gives it.
    Measure("jaccard", "Jaccard of characters", _jaccard),
    Measure("jaccard_strict", "Jaccard of 1", _jaccard_strict),
    Measure("answered", "answered", _is_answered),
    Measure("precision", "precision of the answers", field="answered", derive=_answer_is_right),
    Measure("handled", "handled rightly", field="answered", derive=serves_the_user, headline=False),
    Measure("valid", "valid meaning", field="error", derive=_is_valid, headline=False),
    Measure(
        "symbol_accuracy",
        "tagger whole-set accuracy",
        field="tags",
        derive=lambda prediction: tag_set(prediction) == set(prediction["symbols"]),
        of_tagger=True,
    ),
]
