"""Wrong predictions, with what differs from the gold meaning."""

import dataclasses
import difflib
import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from semtag_jax.evaluation.measures import Prediction
from semtag_jax.evaluation.report.blame import Fault

# These bound the size of the page and the time spent on differences.
_MAX_MISTAKES = 500
_MAX_CHARACTERS = 300_000
_MAX_TOKENS = 400

# Keeps the spaces before a token, so that a meaning stays in the user's own notation.
_TOKEN = re.compile(r"""\s*(?:[^\s(),{}\[\]"']{1,80}|\S)""")

# Consecutive parts of a meaning, each with whether the other meaning lacks it.
Spans = list[tuple[str, bool]]


@dataclasses.dataclass(frozen=True)
class Mistake:
    """A wrong line. `cut` says that its meanings were too long to show whole."""

    line: Prediction
    gold: Spans
    prediction: Spans
    faults: Sequence[Fault]
    cut: bool


class Listing(NamedTuple):
    """The mistakes that are shown, and how many there are."""

    shown: list[Mistake]
    total: int


def listing(
    lines: Sequence[Prediction], explain: Callable[[Prediction], Sequence[Fault]] = lambda _: ()
) -> Listing:
    """Shows the most confident first, and as many as fit."""
    ordered = sorted(lines, key=lambda line: -line.get("confidence", 0))[:_MAX_MISTAKES]
    sizes = (len(r["utterance"]) + len(r["gold"]) + len(r["prediction"]) for r in ordered)
    fitting = sum(size <= _MAX_CHARACTERS for size in itertools.accumulate(sizes))
    return Listing([_mistake(line, explain(line)) for line in ordered[: fitting or 1]], len(lines))


def _mistake(line: Prediction, faults: Sequence[Fault]) -> Mistake:
    whole = [_TOKEN.findall(line[key]) for key in ("gold", "prediction")]
    # Long meanings start shortly before their first difference, so that the cut never hides it.
    alike = (a.strip() == b.strip() for a, b in zip(*whole, strict=False))
    common = next((k for k, same in enumerate(alike) if not same), min(map(len, whole)))
    start = max(common - _MAX_TOKENS // 2, 0) if max(map(len, whole)) > _MAX_TOKENS else 0
    gold, prediction = (tokens[start : start + _MAX_TOKENS] for tokens in whole)
    stripped = [[token.strip() for token in tokens] for tokens in (gold, prediction)]
    edits = difflib.SequenceMatcher(None, stripped[0], stripped[1], autojunk=False).get_opcodes()
    return Mistake(
        line,
        gold=[("".join(gold[i:j]), kind != "equal") for kind, i, j, _, _ in edits if i < j],
        prediction=[
            ("".join(prediction[i:j]), kind != "equal") for kind, _, _, i, j in edits if i < j
        ],
        faults=faults,
        cut=[gold, prediction] != whole,
    )
