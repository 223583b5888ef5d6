"""Keeps an utterance's final marks from the model, and gives them to the values that take them.

People leave a final `?` out as often as not. A model that read it would learn it from the few
pairs that have one, and would be thrown by it in any other.
"""

import collections
from collections.abc import Collection, Iterable

from semtag_jax.families.spans.parts import Aligned, Part, said


def learn(pairs: Iterable[tuple[Aligned, int]]) -> tuple[tuple[str, str], ...]:
    """Returns each (role, marks) where a value that ends an utterance mostly takes in those marks.

    Each pair comes with the number of its pieces that the model reads.
    """
    votes = collections.Counter[tuple[str, str]]()
    for (pieces, root, _), length in pairs:
        for slot, start, end, *_ in root.walk():
            if slot.source == "span" and start < length <= end and length < len(pieces):
                votes[slot.role, said(pieces, length, len(pieces))] += 1 if end > length else -1
    return tuple(sorted(ending for ending, lead in votes.items() if lead > 0))


def removed(aligned: Aligned, length: int) -> Aligned:
    """Returns a training pair with only its first `length` pieces."""

    def cut(part: Part) -> Part:
        parts = tuple(cut(inner) for inner in part.parts if inner.start < length)
        return part._replace(end=min(part.end, length), parts=parts)

    return aligned._replace(pieces=aligned.pieces[:length], root=cut(aligned.root))


def restored(aligned: Aligned, endings: Collection[tuple[str, str]]) -> Aligned:
    """Undoes `removed`: gives the final marks to the last value, if its role takes them.

    `aligned` has all the pieces of the utterance, but its root covers only those that the model
    read.
    """
    pieces, root, _ = aligned
    marks = said(pieces, root.end, len(pieces))
    last = [part.slot for part in root.walk() if part.end == root.end]
    if any(slot.source == "span" and (slot.role, marks) in endings for slot in last):
        return aligned._replace(root=root.shifted(root.end, len(pieces) - root.end))
    return aligned._replace(root=root._replace(end=len(pieces)))
