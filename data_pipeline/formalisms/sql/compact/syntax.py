"""SQL as nested lists, read leniently: a parser's output need not be SQL at all.

A condition is alternatives (OR) of conjuncts (AND), some of which are bracketed groups.
"""

import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Self, TypeGuard

from data_pipeline.formalisms.sql.keywords import join_words, split_word

# Deeper brackets stay plain words, which bounds all recursion over items.
_MAX_DEPTH = 40
_ALIAS = re.compile(r"(\w+)alias([0-9]{1,9})")
AFTER_WHERE = ("GROUP", "HAVING", "ORDER", "LIMIT", ";")


class Column(NamedTuple):
    """A qualified column, such as CITYalias0.NAME. With no name it stands for the table."""

    alias: str
    name: str


# A list is what stands between a pair of brackets.
Item = str | Column | list["Item"]
Items = list[Item]


@dataclasses.dataclass(frozen=True)
class Select:
    """`head` FROM `sources` WHERE `condition` `tail`."""

    head: Items
    sources: list[Items]
    condition: Items
    tail: Items

    @classmethod
    def of(cls, items: Items) -> Self:
        head, rest = cut(items, ["FROM"])
        rest, tail = cut(rest[1:], AFTER_WHERE)
        sources, condition = cut(rest, ["WHERE"])
        return cls(head, split(sources, ",") if sources else [], condition[1:], tail)

    def items(self) -> Items:
        sources = ["FROM", *join(self.sources, ",")] if self.sources else []
        condition = ["WHERE", *self.condition] if self.condition else []
        return [*self.head, *sources, *condition, *self.tail]


def read(tokens: Sequence[str]) -> Items:
    """Nests the tokens. Brackets that are left open close at the end."""
    stack: list[Items] = [[]]
    for word in join_words(tokens):
        items = stack[-1]
        if word == "(" and len(stack) <= _MAX_DEPTH:
            stack.append([])
            items.append(stack[-1])
        elif word == ")" and len(stack) > 1:
            stack.pop()
        elif len(items) > 1 and items[-1] == "." and table_of(items[-2]):
            items[-2:] = [Column(str(items[-2]), word)]
        else:
            items.append(word)
    return stack[0]


def write(items: Items) -> list[str]:
    """Undoes `read`."""
    return [token for word in words(items) for token in split_word(word)]


def words(items: Items) -> Iterator[str]:
    for item in items:
        if isinstance(item, list):
            yield from ("(", *words(item), ")")
        elif isinstance(item, Column):
            yield from (item.alias, ".", item.name) if item.name else [item.alias]
        else:
            yield item


def text(items: Items) -> str:
    return " ".join(words(items))


def flatten(items: Items) -> Iterator[Item]:
    for item in items:
        yield from flatten(item) if isinstance(item, list) else [item]


def equalities(items: Items) -> Iterator[tuple[Column, Column]]:
    """Yields each `a.x = b.y` among the items, both ways round."""
    for left, operator, right in zip(items, items[1:], items[2:], strict=False):
        if isinstance(left, Column) and operator == "=" and isinstance(right, Column):
            yield from ((left, right), (right, left))


def table_of(item: Item) -> str:
    """Returns CITY for the alias CITYalias0, and "" for what is no alias."""
    match = isinstance(item, str) and _ALIAS.fullmatch(item)
    return match[1] if match else ""


def is_query(item: Item) -> bool:
    return isinstance(item, list) and item[:1] == ["SELECT"]


def is_bracket(item: Item) -> TypeGuard[Items]:
    return isinstance(item, list) and not is_query(item)


def declaration(alias: Item) -> Items:
    return [table_of(alias), "AS", alias]


def own(items: Items) -> Iterator[Item]:
    """Yields the words, columns and sub-queries of a query, from within any other brackets."""
    for item in items:
        yield from own(item) if is_bracket(item) else [item]


def subqueries(items: Items) -> Items:
    return [item for item in own(items) if isinstance(item, list)]


def map_own(items: Items, change: Callable[[Item], Items]) -> Items:
    """Replaces each of `own(items)` by a run of items."""
    result: Items = []
    for item in items:
        result += [map_own(item, change)] if is_bracket(item) else change(item)
    return result


def map_subqueries(items: Items, change: Callable[[Items], Items]) -> Items:
    return map_own(items, lambda item: [change(item) if isinstance(item, list) else item])


def split(items: Items, separator: str) -> list[Items]:
    parts: list[Items] = [[]]
    for item in items:
        if item == separator:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def join(parts: Sequence[Items], separator: str) -> Items:
    return [item for part in parts for item in (separator, *part)][1:]


def cut(items: Items, keywords: Sequence[str]) -> tuple[Items, Items]:
    end = next((i for i, item in enumerate(items) if item in keywords), len(items))
    return items[:end], items[end:]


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
