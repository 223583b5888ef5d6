"""The syntax tree that every formalism parses to, and what can be computed from it alone.

The leaves are the decoder's tokens, brackets included, so a tree prints by reading them in order.
Nothing here recurses: the depth of a meaning is not limited by Python's stack.
"""

import dataclasses
import enum
import itertools
import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from data_pipeline import InputError

T = TypeVar("T")


class Role(enum.Enum):
    """What a token stands for."""

    SYNTAX = enum.auto()
    SYMBOL = enum.auto()
    ENTITY = enum.auto()
    VARIABLE = enum.auto()

    __hash__ = object.__hash__  # An enum's own is written in Python, and leaves are hashed often.


@dataclasses.dataclass(frozen=True, slots=True)
class Leaf:
    """One token.

    Attributes:
        token: The text, as the meaning writes it.
        role: What it stands for.
        kind: An entity's type, such as "ci".
        phrase: How an entity is likely to be spoken, such as "new york". Syntax has one if it
            only repeats a word of the utterance.
        implies: The symbol that entity linking aligns with an entity's words, if any.
        binding: Equal for two occurrences of a variable exactly when they are the same variable.
        is_marker: Whether an entity is a marker, whose word is its `phrase`.
    """

    token: str
    role: Role = Role.SYNTAX
    kind: str = ""
    phrase: str = ""
    implies: str = ""
    binding: str = ""
    is_marker: bool = False


@dataclasses.dataclass(frozen=True, slots=True)
class Node:
    """A sequence of subtrees, with the token `separator` between them if there is one."""

    children: tuple["Tree", ...]
    separator: str = ""
    commutative: bool = False


Tree = Leaf | Node


def fold(tree: Tree, on_leaf: Callable[[Leaf], T], on_node: Callable[[Node, list[T]], T]) -> T:
    """Reduces a tree bottom-up, visiting the leaves from left to right."""
    values: list[T] = []
    pending: list[tuple[Tree, int | None]] = [(tree, None)]
    while pending:
        subtree, start = pending.pop()
        if isinstance(subtree, Leaf):
            values.append(on_leaf(subtree))
        elif start is None:
            pending.append((subtree, len(values)))
            pending += [(child, None) for child in subtree.children[::-1]]
        else:
            values[start:] = [on_node(subtree, values[start:])]
    return values[0]


def leaves(tree: Tree) -> Iterator[Leaf]:
    """Yields every token in order, separators included."""
    pending = [tree]
    while pending:
        subtree = pending.pop()
        if isinstance(subtree, Leaf):
            yield subtree
        elif subtree.separator:
            separator = Leaf(subtree.separator)
            pending += [part for child in subtree.children for part in (child, separator)][-2::-1]
        else:
            pending += subtree.children[::-1]


def tokens(tree: Tree) -> list[str]:
    """Returns the tokens that a decoder writes for the tree."""
    return [leaf.token for leaf in leaves(tree)]


def symbols(tree: Tree) -> list[str]:
    """Returns the symbol set s, in order of first occurrence."""
    return list(dict.fromkeys(leaf.token for leaf in leaves(tree) if leaf.role is Role.SYMBOL))


def entities(tree: Tree) -> list[Leaf]:
    """Returns every occurrence of an entity."""
    return [leaf for leaf in leaves(tree) if leaf.role is Role.ENTITY]


def map_leaves(tree: Tree, change: Callable[[Leaf], Tree]) -> Tree:
    """Returns the tree with each leaf replaced by `change(leaf)`."""
    return fold(tree, change, lambda node, new: Node(tuple(new), node.separator, node.commutative))


def with_symbols(tree: Tree, pattern: str) -> Tree:
    """Returns the tree whose symbols are the tokens that the regular expression matches in full.

    Entities, variables and separators keep their roles. A link lasts only if its symbol does.
    """
    try:
        matches = re.compile(pattern).fullmatch
    except re.error as error:
        raise InputError(
            f"the symbol pattern {pattern} is no regular expression: {error}"
        ) from None

    def on_leaf(leaf: Leaf) -> Leaf:
        if leaf.role in (Role.SYNTAX, Role.SYMBOL):
            return Leaf(leaf.token, Role.SYMBOL if matches(leaf.token) else Role.SYNTAX)
        return leaf if matches(leaf.implies) else dataclasses.replace(leaf, implies="")

    return map_leaves(tree, on_leaf)


def respell(tree: Tree, spell: Callable[[Leaf], str]) -> Tree:
    """Returns the tree with each leaf's token replaced by `spell(leaf)`."""

    def on_leaf(leaf: Leaf) -> Tree:
        token = spell(leaf)
        return leaf if token == leaf.token else dataclasses.replace(leaf, token=token)

    return map_leaves(tree, on_leaf)


def rename_variables(tree: Tree, name: Callable[[int], str]) -> Tree:
    """Calls the i-th distinct variable `name(i)`, counting from 0."""
    numbers: dict[str, int] = {}

    def spell(leaf: Leaf) -> str:
        if leaf.role is not Role.VARIABLE:
            return leaf.token
        return name(numbers.setdefault(leaf.binding, len(numbers)))

    variables = (leaf for leaf in leaves(tree) if leaf.role is Role.VARIABLE)
    return tree if all(spell(leaf) == leaf.token for leaf in variables) else respell(tree, spell)


def sorted_leaves(tree: Tree, spell: Callable[[Leaf], str]) -> list[tuple[str, Leaf]]:
    """Returns each (spelling, leaf), with commutative arguments ordered by their spelled text."""

    def on_node(node: Node, parts: list[list[tuple[str, Leaf]]]) -> list[tuple[str, Leaf]]:
        if node.commutative:
            parts.sort(key=lambda part: " ".join(text for text, _ in part))
        if node.separator:
            separator = (node.separator, Leaf(node.separator))
            parts[1:] = [[separator, *part] for part in parts[1:]]
        return list(itertools.chain.from_iterable(parts))

    return fold(tree, lambda leaf: [(text, leaf)] if (text := spell(leaf)) else [], on_node)


def sorted_text(tree: Tree, spell: Callable[[Leaf], str]) -> str:
    """Returns the spelled tokens joined by spaces, with commutative arguments in order."""
    return " ".join(text for text, _ in sorted_leaves(tree, spell))


def normal_form(tree: Tree, spell: Callable[[Leaf], str] = lambda leaf: leaf.token) -> str:
    """Returns a text that ignores variable names and the order of commutative arguments.

    Equal texts mean equal meanings. The converse can fail, for variables that no single view of
    the tree tells apart and that are yet not interchangeable.
    """

    def naming(names: dict[str, str]) -> Callable[[Leaf], str]:
        return lambda leaf: (
            names.get(leaf.binding, "?") if leaf.role is Role.VARIABLE else spell(leaf)
        )

    # Sorting needs names and naming needs an order, so first rank each variable by how the tree
    # reads when it alone is marked.
    bindings = {leaf.binding for leaf in leaves(tree) if leaf.role is Role.VARIABLE}
    views = {binding: sorted_text(tree, naming({binding: "!"})) for binding in bindings}
    ranks = {view: f"?{rank}" for rank, view in enumerate(sorted(views.values()))}
    names: dict[str, str] = {}
    for _, leaf in sorted_leaves(tree, naming({b: ranks[view] for b, view in views.items()})):
        if leaf.role is Role.VARIABLE:
            names.setdefault(leaf.binding, f"?{len(names)}")
    return sorted_text(tree, naming(names))


def template(tree: Tree) -> str:
    """Returns the normal form with each entity replaced by its type, and without quoted words."""
    return normal_form(
        tree, lambda leaf: leaf.kind if leaf.role is Role.ENTITY or leaf.phrase else leaf.token
    )
