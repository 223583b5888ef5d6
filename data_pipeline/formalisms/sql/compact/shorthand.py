"""Two abbreviations that spare the parser from counting brackets and from copying itself.

a AND ( b AND ( c ) )                            a <and> b <and> c
x = ( SELECT MAX ( x ) FROM t WHERE c ) AND c    x = ( SELECT … WHERE c ) AND <same>
"""

from collections.abc import Sequence

from data_pipeline.formalisms.sql.compact import syntax
from data_pipeline.formalisms.sql.compact.syntax import Items, Select

AND_REST = "<and>"
SAME = "<same>"


def write(items: Items) -> list[str]:
    """Returns the abbreviated tokens."""
    return syntax.write(_without_last_brackets(_without_repeats(items, [])))


def read(tokens: Sequence[str]) -> Items:
    """Undoes `write`."""
    return _with_repeats(syntax.read(_with_last_brackets(tokens)), [])


def _without_last_brackets(items: Items) -> Items:
    items = [_without_last_brackets(item) if isinstance(item, list) else item for item in items]
    body, tail = syntax.cut(items, syntax.AFTER_WHERE)
    match body:
        case [*before, "AND", list(last)] if not syntax.is_query(last):
            return [*before, AND_REST, *last, *tail]
    return items


def _with_last_brackets(tokens: Sequence[str]) -> list[str]:
    result: list[str] = []
    owed = [0]  # For each written bracket that is open, how many unwritten ones it holds.
    for token in tokens:
        if token == ")" or token in syntax.AFTER_WHERE:
            result += ")" * owed[-1]
            owed[-1] = 0
        if token == "(":
            owed.append(0)
        elif token == ")" and len(owed) > 1:
            owed.pop()
        owed[-1] += token == AND_REST
        result += ["AND", "("] if token == AND_REST else [token]
    return result + [")"] * owed[-1]


def _without_repeats(items: Items, repeat: Items) -> Items:
    result: Items = []
    while items:
        if repeat and items[: len(repeat)] == repeat:
            result.append(SAME)
            items = items[len(repeat) :]
            continue
        item, *items = items
        if isinstance(item, list):
            item = _without_repeats(item, [] if syntax.is_query(item) else repeat)
            repeat = _repeatable(item) or repeat
        result.append(item)
    return result


def _with_repeats(items: Items, repeat: Items) -> Items:
    result: Items = []
    for item in items:
        if isinstance(item, list):
            result.append(_with_repeats(item, [] if syntax.is_query(item) else repeat))
            repeat = _repeatable(item) or repeat
        else:
            result += repeat if item == SAME else [item]
    return result


def _repeatable(item: Items) -> Items:
    """Returns a sub-query's condition, unless it has a repeat: those could grow exponentially."""
    condition = Select.of(item).condition if syntax.is_query(item) else []
    return [] if SAME in syntax.words(condition) else condition
