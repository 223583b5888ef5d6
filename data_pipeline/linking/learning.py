"""Learns a linker from training pairs."""

import collections
import dataclasses
import random
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from data_pipeline.formalisms import Formalism, Leaf, Tree
from data_pipeline.formalisms.tree import entities, tokens
from data_pipeline.linking import aliases, lattice, markers, phrases, scoring
from data_pipeline.linking.entries import resolve
from data_pipeline.linking.finder import Finder, Sense
from data_pipeline.linking.lattice import Constant
from data_pipeline.linking.lexicon import Entry
from data_pipeline.linking.linker import Linker
from data_pipeline.linking.rule_choice import choose_rules

_Pair = tuple[Sequence[str], Mapping[Constant, Leaf]]

_MOST_PAIRS_FOR_WEIGHTS = 20_000
_MOST_PAIRS_FOR_RATES = 2_500
# With this many occurrences, a parser can learn a constant as it learns any other token.
_FREQUENT = 10
_LEAST_LINK_RATE = 0.4


def learn_linker(
    pairs: Sequence[tuple[Sequence[str], Tree]],
    formalism: Formalism,
    entries: Sequence[Entry] = (),
    *,
    kinds: Collection[str] | None = None,
) -> Linker:
    """Learns phrases, rules and their weights.

    Args:
        pairs: The training words, as `text.tokenize` gives them, and their parsed meanings.
        formalism: The meanings' language, fitted to their notation.
        entries: More phrases, from `read_lexicon` or `read_database`.
        kinds: The kinds of entity to link. By default, all for which markers help.
    """
    names = ((" ".join(words), " ".join(e.token for e in entities(t))) for words, t in pairs)
    existing = markers.series(markers.existing(names))
    golds = [(words, _gold(tree, existing, kinds)) for words, tree in pairs]
    known = {constant: leaf for _, gold in golds for constant, leaf in gold.items()}
    counts = collections.Counter(constant for _, gold in golds for constant in gold)
    word_counts = collections.Counter(
        key for words, _ in pairs for key in set(map(phrases.word_key, words))
    )
    # To its own pair, what was seen once is as new as what a user will bring.
    familiar = frozenset(key for key, count in word_counts.items() if count > 1)
    unseen = {constant for constant, count in counts.items() if count == 1}

    lexicon: dict[str, list[Sense]] = {}
    _add(lexicon, "training", ((phrases.phrase_key(e.phrase), c) for c, e in known.items()))
    listed = resolve(entries, list(known.values()), formalism)
    _add(lexicon, "entry", ((phrases.phrase_key(phrase), c) for phrase, c in listed))
    texts = {text.lower() for words, tree in pairs for text in (*words, *tokens(tree))} - existing
    prefixes = {kind: _prefix(kind, texts) for kind, _ in known}
    finder = Finder(
        formalism, prefixes, lexicon, choose_rules(golds, formalism, familiar), familiar
    )

    remainders = [aliases.remainder(words, gold, finder.mentions(words)) for words, gold in golds]
    _add(lexicon, "alias", aliases.learn_aliases(remainders, familiar))
    finder = dataclasses.replace(finder, lexicon=lexicon)

    if kinds is None:
        finder = _without(finder, _better_unlinked(finder, _sample(golds, _MOST_PAIRS_FOR_RATES)))
    weights = scoring.fit(
        [
            (scoring.features(words, finder.mentions(words, gold.keys() & unseen)), gold)
            for words, gold in _sample(golds, _MOST_PAIRS_FOR_WEIGHTS)
        ]
    )
    finder = dataclasses.replace(finder, vocabulary=frozenset(word_counts), whole_names=True)
    return Linker(finder, weights)


def _sample(pairs: Sequence[_Pair], most: int) -> Sequence[_Pair]:
    return pairs if len(pairs) <= most else random.Random(0).sample(pairs, most)


def _gold(tree: Tree, existing: set[str], kinds: Collection[str] | None) -> dict[Constant, Leaf]:
    return {
        Constant(leaf.kind, leaf.token): leaf
        for leaf in entities(tree)
        if not (leaf.is_marker or leaf.phrase in existing) and (kinds is None or leaf.kind in kinds)
    }


def _add(
    lexicon: dict[str, list[Sense]], source: str, found: Iterable[tuple[str, Constant]]
) -> None:
    for key, constant in dict.fromkeys(found):
        if key:
            lexicon.setdefault(key, []).append(Sense(*constant, source))


def _prefix(kind: str, texts: Collection[str]) -> str:
    """Returns the kind as a word that, with a digit after it, is no training word or token."""
    prefix = re.sub(r"\W+", "_", kind.lower()).strip("_") or "entity"
    while prefix[-1].isdigit() or any(word in texts for word in markers.series([prefix])):
        prefix += "_"
    return prefix


def _better_unlinked(finder: Finder, pairs: Sequence[_Pair]) -> set[str]:
    """Returns the frequent kinds with one constant, or whose phrases are mostly plain words."""
    said: collections.Counter[str] = collections.Counter()
    linked = collections.defaultdict(list)
    for words, gold in pairs:
        mentions = finder.mentions(words)
        keys = {m.span: " ".join(map(phrases.word_key, words[slice(*m.span)])) for m in mentions}
        path = lattice.align({mention: scoring.prior(mention) for mention in mentions}, gold)
        inner = {(i, j) for i, j in keys for m in path if m.span[0] <= i and j <= m.span[1]}
        said.update(key for span, key in keys.items() if span not in inner)
        for mention in path:
            linked[mention.constant.kind].append(keys[mention.span])
    hits = collections.Counter(key for keys in linked.values() for key in keys)
    constants = {sense[:2] for senses in finder.lexicon.values() for sense in senses}
    sizes = collections.Counter(kind for kind, _ in constants)
    ruled = {use.kind for use in finder.rule_uses}

    def link_rate(keys: list[str]) -> float:
        return sum(hits[key] / (hits[key] + said[key]) for key in keys) / len(keys)

    return {
        kind
        for kind, keys in linked.items()
        if len(keys) >= _FREQUENT
        and ((sizes[kind] == 1 and kind not in ruled) or link_rate(keys) < _LEAST_LINK_RATE)
    }


def _without(finder: Finder, kinds: Collection[str]) -> Finder:
    prefixes = {kind: prefix for kind, prefix in finder.prefixes.items() if kind not in kinds}
    return dataclasses.replace(finder, prefixes=prefixes)
