"""Learns from the meanings' trees where the meaning of a phrase may start and end.

In `paint ( box , red )` it is never `paint` alone, or `( box`, or `box , red`. So the word for a
function stays in one rule with its gaps, and what fills them can depend on it.
"""

import collections
import dataclasses
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Self

from data_pipeline.formalisms import Leaf, Node, Role, Tree, tree
from semtag_jax.families.grammar.rules import Alphabet

_OPENERS, _CLOSERS = "([{", ")]}"
# A token that is in so many meanings would be at the end of one, if it could be.
_OFTEN = 15


@dataclasses.dataclass(frozen=True)
class Boundaries:
    """What the target of an inner rule must be like, in the letters of an `Alphabet`.

    Attributes:
        never_first: The tokens that it may not start with.
        never_last: The tokens that it may not end with.
        nesting: The brackets that each token opens, less those that it closes. They must balance.
        separators: The tokens that it may have only within brackets.
        syntax: The tokens that mean nothing of their own.
        operators: If the rule has no gaps, it needs some token besides these.
    """

    never_first: frozenset[str] = frozenset()
    never_last: frozenset[str] = frozenset()
    nesting: Mapping[str, int] = dataclasses.field(default_factory=dict)
    separators: frozenset[str] = frozenset()
    syntax: frozenset[str] = frozenset()
    operators: frozenset[str] = frozenset()

    @classmethod
    def learn(cls, meanings: Sequence[Tree], alphabet: Alphabet) -> Self:
        edges: set[tuple[str, str]] = set()
        separators: set[str] = set()

        def on_node(node: Node, children: list[list[Leaf]]) -> list[Leaf]:
            """Returns the first and the last leaf of a node, if it has any."""
            if not (ends := [leaf for child in children for leaf in child]):
                return []
            is_call = _opened(ends[-1]) < 0 and not node.separator
            edges.add((ends[0].token, ends[-1].token))
            edges.update((leaf.token, leaf.token) for leaf in _arguments(node, is_call=is_call))
            separators.update([node.separator] if node.separator else [])
            return [ends[0], ends[-1]]

        def letters(tokens: Iterable[str]) -> frozenset[str]:
            return frozenset(alphabet.encode(tokens))

        for meaning in meanings:
            tree.fold(Node((meaning,)), lambda leaf: [leaf], on_node)
        rows = [list(tree.leaves(meaning)) for meaning in meanings]
        leaves = {leaf for row in rows for leaf in row}
        seen = {leaf.token for leaf in leaves}
        is_balanced = not any(sum(map(_opened, row)) for row in rows)
        brackets = [leaf for leaf in leaves if is_balanced and _opened(leaf)]
        return cls(
            never_first=letters(seen - {first for first, _ in edges}),
            never_last=letters(seen - {last for _, last in edges}),
            nesting={alphabet.encode([leaf.token]): _opened(leaf) for leaf in brackets},
            separators=letters(() if _has_lists(rows, separators) else separators),
            syntax=letters(leaf.token for leaf in leaves if leaf.role is Role.SYNTAX),
        )

    def variants(self, targets: Sequence[str]) -> list[Self]:
        """Returns these boundaries, and those that follow if the notation is prefix or postfix.

        A tree may not show the functions, as in `paint box red`. But in a prefix notation no
        meaning ends with one, and in a postfix notation no meaning starts with one.
        """
        contents = [[token for token in target if token not in self.syntax] for target in targets]
        counts = collections.Counter(token for content in contents for token in set(content))
        common = {token for token, count in counts.items() if count >= _OFTEN}
        variants = [self]
        for end in (-1, 0):
            operators = common - {content[end] for content in contents if content}
            if operators - self.never_first - self.never_last:
                variants.append(dataclasses.replace(self, operators=self.syntax | operators))
        return variants


def _opened(leaf: Leaf) -> int:
    if leaf.role is Role.ENTITY:
        return 0
    return sum((char in _OPENERS) - (char in _CLOSERS) for char in leaf.token)


def _arguments(node: Node, *, is_call: bool) -> list[Leaf]:
    """Returns the leaves that mean something alone, which the function of a call does not."""
    leaves = [leaf for leaf in node.children if isinstance(leaf, Leaf) and leaf.role != Role.SYNTAX]
    has_function = is_call and leaves and leaves[0].role is Role.SYMBOL
    return leaves[1:] if has_function and leaves[0] in node.children[:2] else leaves


def _has_lists(meanings: Iterable[Sequence[Leaf]], separators: Collection[str]) -> bool:
    """Returns whether some function, or the top level, has a varying number of arguments."""
    arities = collections.defaultdict(set)
    for leaves in meanings:
        functions, counts = [""], [0]
        for before, leaf in zip([Leaf(""), *leaves], leaves, strict=False):
            if _opened(leaf) > 0:
                functions.append(before.token + leaf.token)
                counts.append(0)
            elif _opened(leaf) < 0 and len(functions) > 1:
                arities[functions.pop()].add(counts.pop())
            else:
                counts[-1] += leaf.token in separators
        arities[""].add(counts[0])
    return any(len(counts) > 1 for counts in arities.values())
