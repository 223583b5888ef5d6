"""Synchronous rules: pairs with typed slots, each filled alike in the words and in the meaning."""

import collections
import dataclasses
import itertools
import random
from collections.abc import Collection, Mapping, Sequence

from data_pipeline import text
from data_pipeline.formalisms import Leaf, Role

# These kinds tell only how a constant is written, not what it names.
_UNTYPED = {"entity", "string", "number"}
_QUALIFIER = "_qualifier"


@dataclasses.dataclass(frozen=True)
class Gap:
    """A gap for any rule of a category. `name` tells two gaps of one category apart."""

    category: str
    name: str = ""


@dataclasses.dataclass(frozen=True)
class Rule:
    """Words as typed, and the leaves that they mean."""

    words: tuple[str | Gap, ...]
    meaning: tuple[Leaf | Gap, ...]

    @property
    def slots(self) -> list[Gap]:
        return [word for word in self.words if isinstance(word, Gap)]

    def find(self, phrase: str) -> range | None:
        """Returns where the words say a phrase, if they say it just once."""
        name = text.tokenize(phrase.lower())
        words = [word.lower() if isinstance(word, str) else word for word in self.words]
        spans = text.find_phrase(name, words)
        return range(*spans[0]) if len(spans) == 1 else None


# The rules of each category.
Fillers = Mapping[str, Sequence[Rule]]


def expand(rule: Rule, fillers: Fillers, rng: random.Random) -> tuple[list[str], list[Leaf]]:
    """Fills each slot with a random rule of its category, itself expanded."""
    words: list[str] = []
    meanings = {}
    for word in rule.words:
        if isinstance(word, Gap):
            said, meanings[word] = expand(rng.choice(fillers[word.category]), fillers, rng)
            words += said
        else:
            words.append(word)
    parts = (meanings[item] if isinstance(item, Gap) else [item] for item in rule.meaning)
    return words, [leaf for part in parts for leaf in part]


def abstract_entities(rule: Rule, markers: Collection[str]) -> tuple[Rule, dict[Gap, Rule]]:
    """Returns the rule with slots for the entities that its words say, and what each one held."""
    entities, types = _entities(rule)
    places = {token: rule.find(leaf.phrase) for token, leaf in entities.items()}
    spans = {token: span for token, span in places.items() if span}
    claims = collections.Counter(itertools.chain.from_iterable(spans.values()))
    words, slots, held = list(rule.words), {}, {}
    for token, span in sorted(spans.items(), key=lambda pair: -pair[1].start):
        if entities[token].phrase not in markers and all(claims[i] == 1 for i in span):
            slots[token] = slot = Gap(" ".join(sorted(types[token])), token)
            held[slot] = Rule(rule.words[span.start : span.stop], (entities[token],))
            words[span.start : span.stop] = [slot]
    meaning = (
        slots.get(item.token, item) if isinstance(item, Leaf) and item.role is Role.ENTITY else item
        for item in rule.meaning
    )
    return Rule(tuple(words), tuple(meaning)), held


def _entities(rule: Rule) -> tuple[dict[str, Leaf], dict[str, set[str]]]:
    """Returns the entities that can stand alone, and their types, by token."""
    leaves = [item for item in rule.meaning if isinstance(item, Leaf)]
    entities, types = {}, collections.defaultdict(set)
    for before, leaf in itertools.pairwise([Leaf(""), *leaves]):
        if leaf.role is Role.ENTITY:
            context = f":{leaf.implies or before.token}" if leaf.kind in _UNTYPED else ""
            entities[leaf.token] = dataclasses.replace(leaf, implies="")
            types[leaf.token].add(leaf.kind + context)
    # Neither half of `cityid(reno, nv)` can change without the other.
    qualified = {leaf.kind for leaf in leaves if leaf.kind.endswith(_QUALIFIER)}
    qualified |= {kind.removesuffix(_QUALIFIER) for kind in qualified}
    return {token: leaf for token, leaf in entities.items() if not types[token] & qualified}, types
