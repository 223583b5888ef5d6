"""Names each value of a meaning by what it fills, so that "ham" and "no onions" look unlike."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from data_pipeline.formalisms import Formalism, Leaf, Role, Tree, tree
from data_pipeline.formalisms.frames import WORDS, Frame, Framed, Value
from data_pipeline.formalisms.structured.layout import LIST, OBJECT
from data_pipeline.text import Span
from data_pipeline.values import cues

# The tokens that negate in SQL, λ-calculus and Prolog.
_NEGATORS = ("not", "!=", "<>", "\\+")


class _Filler(NamedTuple):
    role: str
    text: str
    label: str


def of_values(meaning: Tree, places: Mapping[int, Span], formalism: Formalism) -> dict[int, str]:
    """Returns a label for each value in `places`, which has them by position among the leaves.

    In a call it is like `room`, `NOT › TOPPING` or `toppings › name (wanted: false)`. In other
    notations it is like `city` or `city (negated)`.
    """
    leaves = list(tree.leaves(meaning))
    if isinstance(formalism, Framed):
        fillers = list(_fillers(formalism.frame(meaning)))
        paths = {at: _take(fillers, leaf) for at, leaf in enumerate(leaves)}
        return {at: paths[at] or places[at].role or _key(leaves, at) for at in places}
    negated = list(_negations(meaning))
    labels = {}
    for at, span in places.items():
        role = _key(leaves, at) if span.role in ("", leaves[at].kind) else span.role
        labels[at] = f"{role} (negated)" if negated[at] else role
    return labels


def _key(leaves: list[Leaf], position: int) -> str:
    """Returns the key or the column that a value fills. A true or false follows its own."""
    leaf = leaves[position]
    if leaf.role is Role.ENTITY:
        return (leaf.implies or leaf.kind or "value").strip('"')
    before = (other.token for other in leaves[:position][::-1] if other.role is Role.SYMBOL)
    return next(before, "value").strip('"')


def _take(fillers: list[_Filler], leaf: Leaf) -> str:
    """Returns the label of a leaf's filler, or "", and removes that filler from the list."""
    for filler in fillers if leaf.role is Role.ENTITY else ():
        if (filler.role, filler.text.casefold()) == (leaf.kind, leaf.phrase.casefold()):
            fillers.remove(filler)
            return filler.label
    return ""


def _fillers(frame: Frame, path: tuple[str, ...] = ()) -> Iterator[_Filler]:
    """Labels each value with the roles and inner calls that lead to it, and any flags beside it."""
    values = [(role, v) for role, v in frame.arguments if isinstance(v, Value) and role != WORDS]
    flags = [(role, value) for role, value in values if path and _is_flag(value)]
    for role, filler in frame.arguments:
        if isinstance(filler, Frame):
            is_outermost = not frame.label
            yield from _fillers(filler, () if is_outermost else (*path, role, filler.label))
        elif role != WORDS:
            steps = (step for step in (*path, role) if step not in ("", LIST, OBJECT))
            beside = ", ".join(f"{key}: {flag.text}" for key, flag in flags if key != role)
            label = " › ".join(dict.fromkeys(steps)) + (f" ({beside})" if beside else "")
            yield _Filler(role, filler.text, label)


def _is_flag(value: Value) -> bool:
    return value.text.lower() in ("true", "false") or cues.negates(value.text)


def _negations(meaning: Tree, is_negated: bool = False, *, is_root: bool = True) -> Iterator[bool]:
    """Yields whether each leaf is negated. A negator holds for the rest of its own node.

    The root is left out, since in a flat list of tokens nothing shows how far one reaches.
    """
    if isinstance(meaning, Leaf):
        yield is_negated
        return
    for index, child in enumerate(meaning.children):
        if index and meaning.separator:
            yield is_negated
        yield from _negations(child, is_negated, is_root=False)
        is_negator = isinstance(child, Leaf) and child.token.lower() in _NEGATORS
        if is_negator and not is_root:
            is_negated = not is_negated
