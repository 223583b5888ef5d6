"""Data recombination (Jia and Liang 2016): samples from a grammar with one rule for each pair.

"entity" swaps an entity for another of its type, "nesting" puts a whole question in its place,
and "concat" joins several samples. They compose.
"""

import collections
import functools
import itertools
import random
from collections.abc import Collection, Mapping, Sequence

from data_pipeline.augment.recombination.nesting import SHARED, ParsedPair, nesting_rules
from data_pipeline.augment.recombination.rules import Fillers, Rule, abstract_entities, expand
from data_pipeline.batches import Instance, Preprocessor
from data_pipeline.batches.encoding import SEPARATOR
from data_pipeline.entities import Marker
from data_pipeline.entities.markers import fresh_twins
from data_pipeline.example import Example
from data_pipeline.formalisms import Leaf, tree
from data_pipeline.formalisms.de_bruijn import variable_names

# After this many draws in a row that training already has, the grammar has nothing new to give.
_PATIENCE = 1000


def recombine(
    examples: Sequence[Example],
    preprocessor: Preprocessor,
    *,
    methods: Collection[str],
    concat_size: int,
    count: int,
    seed: int,
) -> list[Instance]:
    """Returns `count` independent samples whose utterances training lacks, if there are any.

    They are prepared as real pairs would be, but for symbols and links. `methods` are any of
    `RECOMBINATIONS`, and "concat" joins `concat_size` samples, with `SEPARATOR` on both sides.
    """
    pairs = [(reading.words, meaning) for reading, meaning in map(preprocessor.linked, examples)]
    twins = _marker_twins(pairs)
    markers = {word: Marker.of(word) for word in (*twins, *twins.values())}
    roots, fillers = _grammar(pairs, twins, methods)
    size = concat_size if "concat" in methods else 1
    roots = [rule for rule in roots if rule.slots or size > 1]
    writer, rng = _Writer(preprocessor, markers), random.Random(seed)
    known = {writer.instance([(words, [])]).words for words, _ in pairs}

    def draw() -> Instance | None:
        for _ in range(_PATIENCE if roots else 0):
            new = writer.instance([expand(rng.choice(roots), fillers, rng) for _ in range(size)])
            if new.words not in known:
                return new
        return None

    return list(itertools.islice(iter(draw, None), count))


def _marker_twins(pairs: Sequence[ParsedPair]) -> dict[str, str]:
    """Returns, for each marker that is said, the one that stands for it in a nested question."""
    leaves = ((words, leaf) for words, meaning in pairs for leaf in tree.entities(meaning))
    said = {leaf.phrase for words, leaf in leaves if leaf.is_marker and leaf.phrase in words}
    taken = {word for words, _ in pairs for word in words}
    taken |= {leaf.phrase for _, meaning in pairs for leaf in tree.leaves(meaning)}
    return fresh_twins(said, taken)


def _grammar(
    pairs: Sequence[ParsedPair], twins: Mapping[str, str], methods: Collection[str]
) -> tuple[list[Rule], Fillers]:
    roots = [Rule(tuple(words), tuple(tree.leaves(meaning))) for words, meaning in pairs]
    hosts, phrases = nesting_rules(pairs, twins) if "nesting" in methods else ([], {})
    if "entity" not in methods:
        return roots + hosts, phrases
    markers = {*twins, *twins.values()}
    # A name is drawn as often as any other of its type, however rare it is in training.
    names: dict[str, dict[Rule, None]] = collections.defaultdict(dict)

    def abstract(rule: Rule) -> Rule:
        abstracted, held = abstract_entities(rule, markers)
        for slot, name in held.items():
            names[slot.category][name] = None
        return abstracted

    roots = list(map(abstract, roots + hosts))
    phrases = {category: list(map(abstract, rules)) for category, rules in phrases.items()}
    return roots, {**phrases, **{category: list(rules) for category, rules in names.items()}}


class _Writer:
    """Joins samples into an instance, with markers and variables named as in a real pair."""

    def __init__(self, preprocessor: Preprocessor, markers: Mapping[str, Marker]) -> None:
        self._markers = markers
        self._variables = variable_names(preprocessor.formalism)
        self._encode = functools.lru_cache(maxsize=1 << 14)(preprocessor.codec.encode)
        self._copy = functools.cache(preprocessor.copy)
        self._normalize = functools.cache(preprocessor.utterances.normalize)

    def instance(self, parts: Sequence[tuple[Sequence[str], Sequence[Leaf]]]) -> Instance:
        typed: list[str] = []
        tokens: list[str] = []
        markers: dict[str, str] = {}
        counts: dict[str, int] = collections.defaultdict(int)
        for words, leaves in parts:
            marked = {i: e.phrase for i, e in enumerate(leaves) if e.phrase in self._markers}
            names = {}
            for word in dict.fromkeys(filter(self._markers.get, (*words, *marked.values()))):
                prefix = self._markers[word].prefix
                names[word] = Marker(prefix, counts[prefix]).word
                counts[prefix] += 1
            written = self._tokens(leaves)
            for position, word in marked.items():
                written[position] = written[position].replace(word, names[word])
                if word in words:
                    markers[written[position]] = names[word]
            typed += [SEPARATOR, *map(names.get, words, words)]
            tokens += [SEPARATOR, *self._encode(tuple(written))]
        kept = set(markers.values())
        return Instance(
            words=tuple(word if word in kept else self._normalize(word) for word in typed[1:]),
            tokens=tuple(tokens[1:]),
            markers=tuple(markers.items()),
            copies=tuple(map(self._copy, typed[1:])),
        )

    def _tokens(self, leaves: Sequence[Leaf]) -> list[str]:
        """Only a nested meaning is renamed, as a corpus may have its own way to name variables."""
        bindings = dict.fromkeys([leaf.binding for leaf in leaves if leaf.binding])
        names = dict(zip(bindings, self._variables, strict=False)) if SHARED in bindings else {}
        return [names.get(leaf.binding, leaf.token) for leaf in leaves]
