"""The subtrees of a meaning, each with the role that it plays there."""

import dataclasses
from collections.abc import Iterator

from data_pipeline.formalisms import Leaf, Node, Role, Tree, tree

Surroundings = tuple[str, ...]

_HOLE = "…"


@dataclasses.dataclass(frozen=True)
class Subtree:
    """A term, an entity or a conjunct within a meaning.

    Attributes:
        start: The position of its first token in the meaning.
        leaves: Its tokens.
        head: Its own operators, such as `lake` or `area >`, or an entity's kind.
        slot: Its parent, with a hole in its place and only the heads of the other arguments.
        free: The variables that it shares with the rest of the meaning.
        conjunction: Equal for the arguments of one commutative node, and 0 for other subtrees.
    """

    start: int
    leaves: tuple[Leaf, ...]
    head: str
    slot: Surroundings
    free: tuple[Leaf, ...]
    conjunction: int

    @property
    def stop(self) -> int:
        return self.start + len(self.leaves)


def subtrees(root: Tree) -> Iterator[Subtree]:
    """Yields the proper subtrees. Those of one parent come together and in order."""
    meaning = list(tree.leaves(root))
    nodes: list[tuple[Node, int, Surroundings]] = [(root, 0, ())] if isinstance(root, Node) else []
    for number, (node, start, outer) in enumerate(nodes, start=1):
        heads = [_head(child) for child in node.children]
        for position, child in enumerate(node.children):
            leaves = tuple(tree.leaves(child))
            stop = start + len(leaves)
            around = [] if node.commutative else heads
            inherited = outer if _is_list(node) else ()
            slot = (*inherited, *around[:position], _HOLE, *around[position + 1 :])
            if isinstance(child, Node):
                nodes.append((child, start, slot))
            is_term = child.role is Role.ENTITY if isinstance(child, Leaf) else not _is_list(child)
            if node.commutative or is_term:
                elsewhere = {leaf.binding for leaf in meaning[:start] + meaning[stop:]} - {""}
                free = {leaf.binding: leaf for leaf in leaves if leaf.binding in elsewhere}
                conjunction = number if node.commutative else 0
                yield Subtree(start, leaves, heads[position], slot, (*free.values(),), conjunction)
            start = stop + bool(node.separator)


def abstract(leaf: Leaf) -> str:
    """Returns the token, less what a template ignores: which entity or variable it is."""
    return {Role.ENTITY: f"<{leaf.kind}>", Role.VARIABLE: "?"}.get(leaf.role, leaf.token)


def _is_list(subtree: Tree) -> bool:
    """Tells a mere list of arguments, or a pair of brackets, whose operator stands outside it."""
    return isinstance(subtree, Node) and not _head(subtree)


def _head(subtree: Tree) -> str:
    if isinstance(subtree, Leaf):
        return abstract(subtree)
    if subtree.commutative or subtree.separator:
        return ""
    leaves = (child for child in subtree.children if isinstance(child, Leaf))
    operators = (leaf.token for leaf in leaves if leaf.role in (Role.SYNTAX, Role.SYMBOL))
    return " ".join(token for token in operators if token not in ("(", ")"))
