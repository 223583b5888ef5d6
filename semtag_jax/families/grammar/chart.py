"""Finds the ways in which rules cover some words, and those that give a known meaning."""

import collections
import functools
import itertools
from collections.abc import Collection, Iterator

from data_pipeline.text import Extent
from semtag_jax.families.grammar.rules import GAP, GAP_NAMES, Production, RuleTree
from semtag_jax.families.grammar.work import Work

# The rules that cover each stretch of words, each with the stretches in its gaps. A stretch comes
# after all those within it.
Forest = dict[Extent, list[tuple[Production, tuple[Extent, ...]]]]


def forest(rules: Collection[Production], source: str, work: Work) -> Forest:
    """Parses bottom-up, from the last word to the first. A gap in `source` is a phrase already."""
    work.spend(len(source) + len(rules) // 4)
    by_first, words = collections.defaultdict(list), set(source)
    for rule in rules:
        if _words(rule) <= words:
            by_first[rule.source[0]].append(rule)
    ends: list[list[int]] = [[] for _ in range(len(source) + 1)]

    def matches(rest: str, start: int, gaps: tuple[Extent, ...]) -> Iterator[tuple[int, tuple]]:
        work.spend(2)
        before, gap, after = rest.partition(GAP)
        if source.startswith(before, start):
            start += len(before)
            if not gap:
                yield start, gaps
            for end in ends[start] if gap else ():
                yield from matches(after, end, (*gaps, (start, end)))

    edges: Forest = {}
    for start in reversed(range(len(source))):
        by_end = collections.defaultdict[int, list](list)
        if source[start] == GAP:
            by_end[start + 1] = []
        else:
            for rule in by_first[source[start]]:
                for end, gaps in matches(rule.source, start, ()):
                    by_end[end].append((rule, gaps))
        while by_end:
            first_end = min(by_end)
            edges[start, first_end] = by_end.pop(first_end)
            ends[start].append(first_end)
            for rule in by_first[GAP]:
                for end, gaps in matches(rule.source[1:], first_end, ((start, first_end),)):
                    by_end[end].append((rule, gaps))
    return edges


def derivations(
    rules: Collection[Production], whole: Production, work: Work, most: int = 1
) -> list[RuleTree]:
    """Returns up to `most` ways in which some rules derive a pair, or another rule."""
    work.spend(10 + len(rules) // 3)
    tokens = set(whole.target)
    usable = [rule for rule in rules if _tokens(rule) <= tokens]
    # Each stretch keeps only the meanings that are part of the target.
    pieces: dict[Extent, dict[str, list[RuleTree]]] = {}
    for (start, end), edges in forest(usable, whole.source, work).items():
        here = pieces[start, end] = {}
        if not edges:
            name = GAP_NAMES[whole.source.count(GAP, 0, start)]
            here[name] = [RuleTree(Production(GAP, name), start, end)]
        for rule, gaps in edges:
            work.spend(2)
            for meanings in itertools.product(*(pieces[gap] for gap in gaps)):
                work.spend(4)
                if (piece := rule.filled(meanings)) in whole.target:
                    trees = here.setdefault(piece, [])
                    below = (pieces[gap][m] for gap, m in zip(gaps, meanings, strict=True))
                    for children in itertools.islice(itertools.product(*below), most - len(trees)):
                        work.spend(3)
                        trees.append(RuleTree(rule, start, end, children))
    return pieces.get((0, len(whole.source)), {}).get(whole.target, [])


@functools.lru_cache(maxsize=20_000)
def _words(rule: Production) -> frozenset[str]:
    return frozenset(rule.source) - {GAP}


@functools.lru_cache(maxsize=20_000)
def _tokens(rule: Production) -> frozenset[str]:
    return frozenset(rule.target).difference(GAP_NAMES)
