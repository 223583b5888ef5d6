"""Builds trees from bracketed tokens, without recursion and within the size limits."""

from collections.abc import Callable, Mapping, Sequence

from data_pipeline import MeaningError
from data_pipeline.formalisms.formalism import MAX_DEPTH
from data_pipeline.formalisms.tree import Leaf, Node, Tree


def nest(
    leaves: Sequence[Leaf], closers: Mapping[str, str], group: Callable[[Leaf, list[Tree]], Tree]
) -> list[Tree]:
    """Returns the top-level items, with each bracket as `Node((opener, inside, closer))`.

    Args:
        leaves: The tokens.
        closers: The closing token of each opening one.
        group: Takes an opener and the items within, and returns the inside.
    """
    stack: list[list[Tree]] = [[]]
    openers: list[Leaf] = []
    for position, leaf in enumerate(leaves, start=1):
        if leaf.token in closers:
            if len(openers) == MAX_DEPTH:
                raise MeaningError(f"brackets nest more than {MAX_DEPTH} deep")
            openers.append(leaf)
            stack.append([])
        elif leaf.token in closers.values():
            if not openers or closers[openers[-1].token] != leaf.token:
                raise MeaningError(f"the '{leaf.token}' at token {position} closes nothing")
            opener = openers.pop()
            inside = group(opener, stack.pop())
            stack[-1].append(Node((opener, inside, leaf)))
        else:
            stack[-1].append(leaf)
    if openers:
        raise MeaningError(f"{len(openers)} '{openers[-1].token}' never closed")
    return stack[0]


def token_of(item: Tree) -> str:
    """Returns a leaf's token, and "" for a node."""
    return item.token if isinstance(item, Leaf) else ""


def split(items: Sequence[Tree], separator: str) -> list[list[Tree]]:
    """Cuts items at each `separator` token, as `str.split` does."""
    parts: list[list[Tree]] = [[]]
    for item in items:
        if token_of(item) == separator:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def sequence(parts: Sequence[Tree], separator: str = "", *, commutative: bool = False) -> Tree:
    """Returns the node of these parts, or the part itself if there is only one."""
    return parts[0] if len(parts) == 1 else Node(tuple(parts), separator, commutative)
