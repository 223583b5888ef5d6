"""What a meaning is made of, in its users' words: tools and arguments, tables and columns."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from data_pipeline.formalisms import (
    ClauseLists,
    Formalism,
    Json,
    LabelledBrackets,
    Leaf,
    Role,
    Sql,
    TableSql,
    Tree,
    tree,
)
from data_pipeline.formalisms.frames import Frame, Framed, Value
from data_pipeline.formalisms.sql.keywords import KEYWORDS
from data_pipeline.formalisms.structured.layout import LIST

_NO_CALL = "no call"

_CLAUSES = {word: word for word in ("SELECT", "FROM", "WHERE", "HAVING", "SET", "LIMIT")}
_CLAUSES |= {"GROUP": "GROUP BY", "ORDER": "ORDER BY", "UPDATE": "FROM", "INTO": "FROM"}
_SEPARATORS = (",", "AND", "OR", "JOIN")
_NOISE = ("(", ")", ";", "AS", "ASC", "BY")


class Nouns(NamedTuple):
    """What the users of a formalism call a meaning, its heads if it has any, and its details."""

    meaning: str
    head: str
    detail: str


class Element(NamedTuple):
    """A head, such as the tool `set_timer`, or a detail, such as `set_timer.seconds`."""

    name: str
    is_head: bool = False


class Use(NamedTuple):
    """One occurrence of an element.

    Attributes:
        value: What it is given there: an argument's value, or a column's "SUM ?" or "? > 100".
        owner: The head whose argument it is, if it is one.
        clause: The clause that it is in, if it is a column.
    """

    element: Element
    value: str = ""
    owner: str = ""
    clause: str = ""


def nouns(formalism: Formalism) -> Nouns:
    if isinstance(formalism, Sql | TableSql):
        return Nouns("query", "table" if isinstance(formalism, Sql) else "", "column")
    if not isinstance(formalism, Framed):
        return Nouns("meaning", "", "symbol")
    if isinstance(formalism, ClauseLists):
        return Nouns("command", "head", "clause")
    if not formalism.has_calls:
        return Nouns("meaning", "", "field")
    label_key = dict(formalism.key_shapes)[""][0] if isinstance(formalism, Json) else ()
    if isinstance(formalism, LabelledBrackets) or "intent" in str(label_key).lower():
        return Nouns("meaning", "intent", "slot")
    return Nouns("call", "tool", "argument")


def uses(
    meaning: Tree, formalism: Formalism, tables: Mapping[str, Sequence[str]] = {}
) -> list[Use]:
    """Returns every use of an element. `tables` has the columns of a database, if it is known."""
    if isinstance(formalism, Framed):
        return list(_of_calls(formalism.frame(meaning), has_heads=bool(nouns(formalism).head)))
    leaves = list(tree.leaves(meaning))
    if isinstance(formalism, Sql):
        return list(_of_query(leaves, tables))
    if isinstance(formalism, TableSql):  # Its one table has no name.
        return [use for item in _items(leaves) for use in item.uses(lambda name, _: name)]
    return [
        Use(Element(leaf.token))
        if leaf.role is Role.SYMBOL
        else Use(Element(leaf.implies or leaf.kind or leaf.token), leaf.token)
        for leaf in leaves
        if leaf.role in (Role.SYMBOL, Role.ENTITY)
    ]


def _of_calls(frame: Frame, *, has_heads: bool) -> Iterator[Use]:
    inner = [call for _, call in frame.arguments if isinstance(call, Frame)]
    for call in [frame] if frame.label else inner:
        owner = (_NO_CALL if call.label == LIST else call.label) if has_heads else ""
        if owner:
            yield Use(Element(owner, is_head=True))
        for slot in call.slots():
            # Brackets are the labels of plain objects and lists.
            path = [step for step in slot if isinstance(step, str) and step.strip("{[]}")]
            value = slot[-1].text if isinstance(slot[-1], Value) else ""
            yield Use(Element(".".join(filter(None, [owner, *path]))), value, owner)


@dataclasses.dataclass(frozen=True)
class _Item:
    """A part of an SQL clause between commas or connectives, such as one condition."""

    clause: str
    leaves: list[Leaf] = dataclasses.field(default_factory=list)

    def uses(self, qualify: Callable[[str, Leaf | None], str]) -> Iterator[Use]:
        """`qualify` names a column, given the table or the alias that is written before it."""
        tokens = [leaf.token for leaf in self.leaves]
        said = [
            "?" if leaf.role is Role.SYMBOL else leaf.token.upper()
            for leaf, following in zip(self.leaves, [*tokens, ""][1:], strict=True)
            if leaf.role is not Role.VARIABLE and leaf.token not in (".", *_NOISE)
            if following != "."
        ]
        for at, leaf in enumerate(self.leaves):
            if leaf.role is Role.SYMBOL and self.clause != "FROM":  # A join is its tables' affair.
                prefix = self.leaves[at - 2] if at > 1 and tokens[at - 1] == "." else None
                name = qualify(_unquoted(leaf.token), prefix)
                yield Use(Element(name), " ".join(said), clause=self.clause)


def _items(leaves: Sequence[Leaf]) -> list[_Item]:
    """Cuts a query into items. After a subquery, the one that holds it goes on."""
    items = [item := _Item("")]
    enclosing: list[_Item] = []
    for leaf in leaves:
        keyword = leaf.token if leaf.role is Role.SYNTAX else ""
        tokens = [earlier.token for earlier in item.leaves] if keyword == "AND" else []
        is_in_range = tokens.count("BETWEEN") > tokens.count("AND")
        is_in_brackets = keyword == "," and bool(enclosing) and enclosing[-1] is item
        if keyword in _CLAUSES or (keyword in _SEPARATORS and not (is_in_range or is_in_brackets)):
            items.append(item := _Item(_CLAUSES.get(keyword, item.clause)))
        elif keyword == "(":
            enclosing.append(item)
        elif keyword == ")" and enclosing:
            item = enclosing.pop()
        else:
            item.leaves.append(leaf)
    return items


def _of_query(leaves: Sequence[Leaf], schema: Mapping[str, Sequence[str]]) -> Iterator[Use]:
    items, tables = _items(leaves), []
    aliases: dict[str, str] = {}
    for item in items:
        first, *rest = item.leaves or [Leaf("")]
        is_name = first.role is Role.SYNTAX and re.search(r"\w", first.token)
        if item.clause == "FROM" and is_name and first.token not in KEYWORDS:
            tables.append(table := _unquoted(first.token).lower())
            if alias := next((leaf for leaf in rest[:3] if leaf.role is Role.VARIABLE), None):
                aliases.setdefault(alias.binding, table)
    columns = {table.lower(): {name.lower() for name in schema[table]} for table in schema}

    def qualify(name: str, prefix: Leaf | None) -> str:
        name = name.lower()
        if prefix:
            owners = {aliases.get(prefix.binding) or _unquoted(prefix.token).lower()} & {*tables}
        else:
            owners = {table for table in tables if name in columns.get(table, [name])}
        return f"{owners.pop()}.{name}" if len(owners) == 1 else name

    yield from (Use(Element(table, is_head=True)) for table in dict.fromkeys(tables))
    yield from (use for item in items for use in item.uses(qualify))


def _unquoted(name: str) -> str:
    return name[1:-1] if name[0] in '"`[' else name
