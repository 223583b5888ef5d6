"""Wrong predictions, with what differs from the gold meaning."""

import dataclasses
import difflib
import re
from collections.abc import Mapping, Sequence
from typing import Any

from semtag_jax.evaluation.measures import Prediction

# These bound the size of the page and the time spent on differences.
_MAX_MISTAKES = 1000
_MAX_CHARACTERS = 600_000
_MAX_TOKENS = 400

# Keeps the spaces before a token, so that a meaning stays in the user's own notation.
_TOKEN = re.compile(r"\s*(?:[^\s(),]{1,80}|\S)")

# Consecutive parts of a meaning, each with whether the other meaning lacks it.
Spans = list[tuple[str, bool]]


@dataclasses.dataclass(frozen=True)
class Mistake:
    """A wrong line. `cut` says that its meanings were too long to show whole."""

    group: str
    line: Prediction
    gold: Spans
    prediction: Spans
    cut: bool


def listing(groups: Mapping[str, Sequence[Prediction]]) -> dict[str, Any]:
    """Shows all wrong lines if they fit, or else an evenly spaced sample, and counts them all."""
    wrong = [(name, line) for name, lines in groups.items() for line in lines]
    size = sum(len(r["utterance"]) + len(r["gold"]) + len(r["prediction"]) for _, r in wrong)
    fitting = max(len(wrong) * _MAX_CHARACTERS // max(size, 1), 1)
    count = min(len(wrong), _MAX_MISTAKES, fitting)
    shown = [_mistake(*wrong[k * len(wrong) // count]) for k in range(count)]
    return {"shown": shown, "totals": {name: len(lines) for name, lines in groups.items()}}


def _mistake(group: str, line: Prediction) -> Mistake:
    whole = [_TOKEN.findall(line[key]) for key in ("gold", "prediction")]
    # Long meanings start shortly before their first difference, so that the cut never hides it.
    alike = (a.strip() == b.strip() for a, b in zip(*whole, strict=False))
    common = next((k for k, same in enumerate(alike) if not same), min(map(len, whole)))
    start = max(common - _MAX_TOKENS // 2, 0) if max(map(len, whole)) > _MAX_TOKENS else 0
    gold, prediction = (tokens[start : start + _MAX_TOKENS] for tokens in whole)
    stripped = [[token.strip() for token in tokens] for tokens in (gold, prediction)]
    edits = difflib.SequenceMatcher(None, stripped[0], stripped[1], autojunk=False).get_opcodes()
    return Mistake(
        group,
        line,
        gold=[("".join(gold[i:j]), kind != "equal") for kind, i, j, _, _ in edits if i < j],
        prediction=[
            ("".join(prediction[i:j]), kind != "equal") for kind, _, _, i, j in edits if i < j
        ],
        cut=[gold, prediction] != whole,
    )
