"""Which tools, arguments, tables and columns a parser's errors are about."""

import collections
import dataclasses
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from semtag_jax.evaluation.measures import Prediction, serves_the_user
from semtag_jax.evaluation.report.elements import Element, Use

# From the text of a meaning to its uses, of which a malformed one has none.
Analyser = Callable[[str], Sequence[Use]]

_MOST_FAULTS = 3


class Fault(NamedTuple):
    """What went wrong with an element, and the `other` that took its place if one did."""

    element: Element
    what: str
    other: str = ""


@dataclasses.dataclass(frozen=True)
class Standing:
    """One element's row of a ranking.

    Attributes:
        errors: The judged pairs in which it has a fault. For a head, any failure counts.
        judged: The judged pairs that have it, or in which it is wrongly added.
        training_pairs: The training pairs that have it.
        faults: The commonest, with their counts.
    """

    element: Element
    errors: int
    judged: int
    training_pairs: int
    faults: Sequence[tuple[Fault, int]]


def faults(line: Prediction, analyse: Analyser) -> list[Fault]:
    """Returns how a guess differs from the right meaning.

    The arguments of a call that has the wrong tool are not at fault, and nor is anything in a guess
    that is malformed.
    """
    if line["normalized_match"] or not (guess := analyse(line["prediction"])):
        return []
    gold = analyse(line["gold"])
    owners = {"", *(_heads(gold) & _heads(guess))}
    wanted, given = (
        collections.Counter(use for use in uses if use.owner in owners) for uses in (gold, guess)
    )
    missing, surplus = list((wanted - given).elements()), list((given - wanted).elements())
    listed = [Fault(a.element, _wrong_value(a, b)) for a, b in _paired(missing, surplus, _place)]
    for key in (_role, _clause):
        confused = _paired(missing, surplus, key)
        listed += [Fault(a.element, "taken for", b.element.name) for a, b in confused]
    listed += [
        Fault(u.element, f"left out of {u.clause}" if u.clause else "left out") for u in missing
    ]
    listed += [Fault(u.element, f"added to {u.clause}" if u.clause else "added") for u in surplus]
    return list(dict.fromkeys(listed))


def ranking(
    lines: Sequence[Prediction],
    training_meanings: Iterable[str],
    analyse: Analyser,
    known: Iterable[Element],
    rest: str,
) -> list[Standing]:
    """Ranks the elements by their errors, and then those with the fewest training pairs first.

    `known` has any more to list, such as the tools that no pair calls. `rest` is the fault of
    a head that is right in a meaning that is not.
    """
    trained = collections.Counter(
        element for meaning in training_meanings for element in _elements(analyse(meaning))
    )
    judged, errors = collections.Counter[Element](), collections.Counter[Element]()
    counts = collections.defaultdict[Element, collections.Counter[Fault]](collections.Counter)
    for line in lines:
        listed = [] if serves_the_user(line) else _with_heads(line, analyse, rest)
        blamed = {fault.element for fault in listed}
        judged.update(blamed.union(_elements(analyse(line["gold"]))))
        errors.update(blamed)
        for fault in listed:
            counts[fault.element][fault] += 1
    rows = [
        Standing(e, errors[e], judged[e], trained[e], counts[e].most_common(_MOST_FAULTS))
        for e in {*trained, *judged, *known}
    ]
    return sorted(rows, key=lambda row: (-row.errors, row.training_pairs, row.element))


def _with_heads(line: Prediction, analyse: Analyser, rest: str) -> list[Fault]:
    """Returns the faults of a failure, with one for each head that has none of its own."""
    listed = faults(line, analyse)
    if line["normalized_match"]:
        what = "right, but declined"
    else:
        what = rest if analyse(line["prediction"]) else "malformed"
    heads = {Element(name, is_head=True) for name in _heads(analyse(line["gold"]))}
    return listed + [Fault(head, what) for head in sorted(heads - {f.element for f in listed})]


def _paired(
    missing: list[Use], surplus: list[Use], key: Callable[[Use], object]
) -> list[tuple[Use, Use]]:
    """Takes out of both lists the uses that have a partner with the same key in the other."""
    pairs = []
    for use in list(missing):
        if partner := next((other for other in surplus if key(other) == key(use)), None):
            missing.remove(use)
            surplus.remove(partner)
            pairs.append((use, partner))
    return pairs


def _place(use: Use) -> object:
    return use.element, use.clause


def _role(use: Use) -> object:
    return use.element.is_head, use.value, use.owner, use.clause


def _clause(use: Use) -> object:
    """A column may stand in for another of its clause. An argument does so only with its value."""
    return use.clause or use


def _wrong_value(right: Use, wrong: Use) -> str:
    if right.clause:
        return f"wrong in {right.clause}"
    if f" {wrong.value} " in f" {right.value} ":
        return "value cut short"
    return "value too long" if f" {right.value} " in f" {wrong.value} " else "wrong value"


def _elements(uses: Iterable[Use]) -> set[Element]:
    return {use.element for use in uses}


def _heads(uses: Iterable[Use]) -> set[str]:
    return {use.element.name for use in uses if use.element.is_head}
