"""A question with what the parser found in it: the spans of values, arcs, and a derivation."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from semtag_jax.evaluation.measures import Prediction

_COUNT = 10
_MAX_CHARACTERS = 2000
_MAX_WORDS = 64


class Piece(NamedTuple):
    """Text between two ends of spans, how many spans hold it, and the roles that end with it."""

    text: str
    depth: int
    roles: list[str]


class Bow(NamedTuple):
    """An arc over the words from `left` to `right`, above every shorter one that it overlaps."""

    role: str
    left: int
    right: int
    level: int
    kind: str  # "leftward", "rightward", "loop" or "root"


class DerivationStep(NamedTuple):
    """A rule, the words that it covers, and how many rules it is within."""

    rule: str
    words: str
    depth: int


def choose(lines: Sequence[Prediction]) -> list[Prediction]:
    """Returns a few lines that have something to draw, from short to long, right or wrong."""
    drawn = [line for line in lines if any(map(line.get, ("spans", "arcs", "derivation")))]
    drawn = [line for line in drawn if len(line["words"]) <= _MAX_WORDS]
    drawn.sort(key=lambda line: len(line["words"]))
    places = {len(drawn) * (2 * k + 1) // (2 * _COUNT) for k in range(_COUNT)}
    return [drawn[place] for place in sorted(places) if drawn]


def pieces(line: Prediction) -> list[Piece]:
    """Cuts the utterance wherever a span starts or ends. Spans may nest."""
    text = line["utterance"]
    text = text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "…"
    spans = [span for span in line.get("spans", ()) if span["end"] <= _MAX_CHARACTERS]
    spans.sort(key=lambda span: -span["start"])
    cuts = {0, len(text), *(span[end] for span in spans for end in ("start", "end"))}
    return [
        Piece(
            text[start:end],
            sum(span["start"] <= start < span["end"] for span in spans),
            [span["role"] for span in spans if span["end"] == end],
        )
        for start, end in itertools.pairwise(sorted(cuts))
    ]


def arcs(line: Prediction) -> list[Bow]:
    """Stacks the arcs. A root comes down from above all that pass over its word."""
    unplaced = []
    for arc in line.get("arcs", ()):
        head, dependent = arc["head"], arc["dependent"]
        if head is None or head == dependent:
            kind, head = "root" if head is None else "loop", dependent
        else:
            kind = "rightward" if head < dependent else "leftward"
        unplaced.append(Bow(arc["role"], min(head, dependent), max(head, dependent), 0, kind))
    placed: list[Bow] = []
    for arc in sorted(unplaced, key=lambda arc: (arc.kind == "root", arc.right - arc.left)):
        below = (other.level for other in placed if _overlap(arc, other))
        placed.append(arc._replace(level=1 + max(below, default=0)))
    return placed


def room(arcs: Sequence[Bow], word: int) -> int:
    """Returns how many characters wide a word must be for the labels of its arcs to fit."""
    spanning = (arc for arc in arcs if arc.left <= word <= arc.right)
    return max(
        (min(len(arc.role), 40) // max(arc.right - arc.left, 1) for arc in spanning), default=0
    )


def steps(line: Prediction) -> list[DerivationStep]:
    """Returns a derivation's rules in order. Each is within the earlier ones that reach it."""
    rules = line["derivation"]
    return [
        DerivationStep(
            applied["rule"],
            " ".join(line["words"][applied["start"] : applied["end"]]),
            sum(earlier["end"] > applied["start"] for earlier in rules[:place]),
        )
        for place, applied in enumerate(rules)
    ]


def _overlap(a: Bow, b: Bow) -> bool:
    shared = min(a.right, b.right) - max(a.left, b.left)
    return shared > 0 or (shared == 0 and (a.left == a.right or b.left == b.right))
