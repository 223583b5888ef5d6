"""Two runs, judged on the same pairs."""

import dataclasses
from collections.abc import Sequence

from data_pipeline import InputError
from semtag_jax.evaluation import statistics
from semtag_jax.evaluation.measures import Prediction
from semtag_jax.evaluation.predictions import Side, held_out
from semtag_jax.runs.folder import RunFolder


@dataclasses.dataclass(frozen=True)
class Contrast:
    """One measure of both runs, and the first minus the second."""

    label: str
    first: float
    second: float
    difference: statistics.Estimate
    p_value: float


def paired_sides(first: RunFolder, second: RunFolder) -> list[tuple[Side, Side]]:
    """Returns the test sides, and dev if it is shared, with their lines in the same order."""
    ours, theirs = _sorted_sides(first), _sorted_sides(second)
    shared = [
        name for name in ours if name in theirs and _pairs(ours[name]) == _pairs(theirs[name])
    ]
    for name in ours | theirs:
        if name not in shared and (name != "dev" or not shared):
            counts = [s[name].metrics["examples"] if name in s else 0 for s in (ours, theirs)]
            raise InputError(
                f"{first.path} and {second.path} have different {name} pairs ({counts[0]} and "
                f"{counts[1]} of them), so a paired test cannot compare them. Train both on the "
                "same data, with the same data.split and data.split_seed."
            )
    return [(ours[name], theirs[name]) for name in shared]


def contrasts(first: Side, second: Side) -> list[Contrast]:
    """Compares by each measure that both runs have, on the pairs that it can judge in both."""
    rows = []
    for measure in filter(second.measures().__contains__, first.measures()):
        outcomes = (side.outcomes(measure) for side in (first, second))
        both = zip(*outcomes, first.clusters(), strict=True)
        if judged := [(a, b, t) for a, b, t in both if a is not None and b is not None]:
            ours, theirs, templates = zip(*judged, strict=True)
            differences = [a - b for a, b, _ in judged]
            means = sum(ours) / len(judged), sum(theirs) / len(judged)
            difference = statistics.bootstrap(differences, templates)
            p_value = statistics.paired_test(differences, templates)
            rows.append(Contrast(measure.title, *means, difference, p_value))
    return rows


def disagreements(pairs: Sequence[tuple[Side, Side]]) -> list[Prediction]:
    """Returns the first run's wrong lines whose pair the second has right, with their sides."""
    return [
        line | {"side": side.name}
        for side, other in pairs
        for line, rival in zip(side.lines, other.lines, strict=True)
        if rival["exact_match"] and not line["exact_match"]
    ]


def _sorted_sides(folder: RunFolder) -> dict[str, Side]:
    sides = held_out(folder)
    if not sides:
        raise InputError(
            f"{folder.path} was trained on every pair, so it has no scores to compare. "
            "Compare runs with data.train_on=train."
        )
    return {s.name: dataclasses.replace(s, lines=sorted(s.lines, key=_pair)) for s in sides}


def _pair(line: Prediction) -> tuple[str, str, list[list[str]]]:
    return line["utterance"], line["gold"], line["entities"]


def _pairs(side: Side) -> tuple[object, ...]:
    return *map(_pair, side.lines), side.metrics["skipped"]
