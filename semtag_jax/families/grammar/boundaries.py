"""Learns from the meanings' trees where the meaning of a phrase may start and end.

It is never `paint` alone or `( box ,` in `paint ( box , red )`. So the word for a function stays in
one rule with its gaps, and what fills them can depend on it.
"""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Self

from data_pipeline.formalisms import Leaf, Node, Role, Tree, tree
from semtag_jax.families.grammar.rules import Alphabet

_OPENERS, _CLOSERS = "([{", ")]}"


@dataclasses.dataclass(frozen=True)
class Boundaries:
    """What the target of an inner rule must be like, in the letters of an `Alphabet`.

    Attributes:
        never_first: The tokens that it may not start with.
        never_last: The tokens that it may not end with.
        nesting: The brackets that each token opens, less those that it closes. They must balance.
    """

    never_first: frozenset[str]
    never_last: frozenset[str]
    nesting: Mapping[str, int]

    @classmethod
    def learn(cls, meanings: Iterable[Tree], alphabet: Alphabet) -> Self:
        edges: set[tuple[str, str]] = set()
        nesting: dict[str, int] = {}

        def on_leaf(leaf: Leaf) -> list[str]:
            if leaf.role is not Role.ENTITY and leaf.token not in nesting:
                opened, closed = (sum(map(leaf.token.count, b)) for b in (_OPENERS, _CLOSERS))
                nesting[leaf.token] = opened - closed
            return [leaf.token] * 2

        def on_node(node: Node, children: list[list[str]]) -> list[str]:
            if not (children := [child for child in children if child]):
                return []
            first, last = children[0][0], children[-1][1]
            is_call = nesting.get(last, 0) < 0 and not node.separator
            edges.add((first, last))
            edges.update((leaf.token, leaf.token) for leaf in _arguments(node, is_call=is_call))
            return [first, last]

        is_balanced = True
        for meaning in meanings:
            tree.fold(Node((meaning,)), on_leaf, on_node)
            is_balanced &= not sum(nesting.get(token, 0) for token in tree.tokens(meaning))
        return cls(
            frozenset(alphabet.encode(nesting.keys() - {first for first, _ in edges})),
            frozenset(alphabet.encode(nesting.keys() - {last for _, last in edges})),
            {alphabet.encode([token]): n for token, n in nesting.items() if n and is_balanced},
        )


def _arguments(node: Node, *, is_call: bool) -> list[Leaf]:
    """Returns the leaves that mean something alone, which the function of a call does not."""
    leaves = [
        child for child in node.children if isinstance(child, Leaf) and child.role is not Role.SYNTAX
    ]
    has_function = is_call and leaves and leaves[0].role is Role.SYMBOL
    return leaves[1:] if has_function and leaves[0] in node.children[:2] else leaves
