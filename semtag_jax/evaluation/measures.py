"""The one table of measures, behind metrics.json, records, sweeps and the report."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

from data_pipeline import MeaningError
from data_pipeline.execution import Executor
from data_pipeline.files import Example
from data_pipeline.formalisms import tree
from data_pipeline.formalisms.de_bruijn import de_bruijn_tokens
from semtag_jax.parsing import Parse, Parser

# One line of predictions/*.jsonl.
Prediction = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Case:
    """A parse to judge."""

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
        """None if the prediction is malformed."""
        try:
            return self.parser.preprocessor.parse(self.parse.meaning)
        except MeaningError:
            return None


@dataclasses.dataclass(frozen=True)
class Measure:
    """A mean over the examples of a side. docs/metrics.md defines each.

    Attributes:
        key: Its name in metrics.json.
        label: Its name for people.
        judge: Gives its field of a prediction, or `NotImplemented` where it does not apply.
        field: That field, if it is not called `key`. The measure applies where it is present.
        derive: Gives the outcome, if that is not the field itself. An outcome of None is left out.
        of_tagger: Whether it applies only to a run with a tagger.
        headline: Whether the command line and sweeps show it.
    """

    key: str
    label: str
    judge: Callable[[Case], Any] = lambda _: NotImplemented
    field: str = ""
    derive: Callable[[Prediction], bool] | None = None
    of_tagger: bool = False
    headline: bool = True

    @property
    def column(self) -> str:
        return self.field or self.key

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:]

    def outcome(self, prediction: Prediction) -> float | None:
        return self.derive(prediction) if self.derive else prediction[self.column]


def tag_set(prediction: Prediction) -> set[str]:
    return set(prediction["tags"]) - {None}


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


def _is_valid(prediction: Prediction) -> bool:
    return prediction["error"] is None


MEASURES = [
    Measure("exact_match", "exact match", _exact),
    Measure("normalized_match", "normalised match", _normalized),
    Measure("execution_accuracy", "execution accuracy", _execution, field="execution"),
    Measure("where_accuracy", "WHERE clause"),  # `Formalism.measures` gives it.
    Measure("jaccard", "Jaccard of characters", _jaccard),
    Measure("jaccard_strict", "Jaccard of 1", _jaccard_strict),
    Measure("valid", "valid meaning", field="error", derive=_is_valid, headline=False),
    Measure(
        "symbol_accuracy",
        "tagger whole-set accuracy",
        field="tags",
        derive=lambda prediction: tag_set(prediction) == set(prediction["symbols"]),
        of_tagger=True,
    ),
]
