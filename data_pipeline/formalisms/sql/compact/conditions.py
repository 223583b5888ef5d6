"""A condition as alternatives (OR) of conjuncts (AND), some of which are bracketed groups."""

from collections.abc import Callable

from data_pipeline.formalisms.sql.compact.syntax import Items, is_bracket, join, split


def is_group(conjunct: Items) -> bool:
    """Returns whether it is `( condition )` or `NOT ( condition )`."""
    return bool(conjunct) and conjunct[:-1] in ([], ["NOT"]) and is_bracket(conjunct[-1])


def filters(conjuncts: list[Items]) -> Items:
    """Returns the items of the conjuncts that are no groups."""
    return [item for conjunct in conjuncts if not is_group(conjunct) for item in conjunct]


def map_group(conjunct: Items, change: Callable[[Items], Items]) -> Items:
    """Changes a group's condition, and leaves any other conjunct alone."""
    return [*conjunct[:-1], change(list(conjunct[-1]))] if is_group(conjunct) else conjunct


def map_conjunctions(condition: Items, change: Callable[[list[Items]], list[Items]]) -> Items:
    """Changes the conjuncts of each alternative of a condition."""
    return join([join(change(_conjuncts(part)), "AND") for part in split(condition, "OR")], "OR")


def _conjuncts(items: Items) -> list[Items]:
    result: list[Items] = []
    for part in split(items, "AND"):
        if result and "BETWEEN" in result[-1] and "AND" not in result[-1]:
            result[-1] += ["AND", *part]
        else:
            result.append(part)
    return result
