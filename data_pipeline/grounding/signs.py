"""Learns the signs in a meaning of each word that negates, compares, counts or gives a value.

`COUNT` is a sign of "how many", and `<` of "under". A meaning that has none of such a word's signs
has ignored the word, unless the word is inside one of its values.
"""

import collections
import dataclasses
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from data_pipeline.formalisms import Leaf, Role
from data_pipeline.grounding.closed_sets import ClosedSets
from data_pipeline.grounding.matching import Matching, argument, longest, positions
from data_pipeline.text import Extent
from data_pipeline.values import cues
from data_pipeline.values.cues import Cue

_MEANINGFUL = re.compile(r"[\w<>=!≤≥≠¬~+*/-]")
_EMPTY_MEANING = ""
_WEAK = (Cue.VALUE, Cue.SYMBOL, Cue.COMPARISON, Cue.AGGREGATE)
# A word gives a value if so large a share of its uses in training are inside short values.
# The words of longer ones, such as messages, are ordinary words.
_NEARLY_ALWAYS, _LONGEST_NAME = 0.9, 3
# A word asks for a symbol if all its uses have it, so many times that chance is this unlikely.
_FIRM_COUNT, _CHANCE = 4, 1e-3
# A token goes with a word if the word raises its probability by this much.
_LEAST_RISE = 0.1
# A word may mean nothing if it has many uses, and in this share of them no token goes with it.
_MANY_USES, _HABIT = 20, 0.25


class Trigger(NamedTuple):
    """A word that a meaning must account for.

    Attributes:
        span: The words to quote, such as all of "how many" or of "15 May".
        cue: What the word does, such as negating or counting.
        key: The word, as `cues.key` gives it.
        next_key: The key of the word after it.
        is_weak: Whether it may well mean nothing: it ranks or sums, or only training speaks for it.
    """

    span: Extent
    cue: Cue
    key: str
    next_key: str
    is_weak: bool = False

    @property
    def idiom(self) -> str:
        return f"{self.key} {self.next_key}"


@dataclasses.dataclass(frozen=True)
class Signs:
    """The words that a meaning must account for, and the tokens that do so in training.

    Attributes:
        tokens: The signs of each word, by its key.
        value_words: The keys of the words that give values in training, such as "red".
        symbol_words: The keys of the words that ask for one symbol, as "wake" does for an alarm.
        plain_words: The keys of the words that training shows to be no names, however typed.
    """

    tokens: Mapping[str, Sequence[str]]
    value_words: frozenset[str]
    symbol_words: frozenset[str]
    plain_words: frozenset[str]

    @classmethod
    def learn(cls, matchings: Sequence[Matching], closed_sets: ClosedSets) -> Self:
        uses = collections.Counter(cues.key(word) for m in matchings for word in m.words)
        names = {
            cues.key(matching.words[start])
            for matching in matchings
            for start, end in matching.names
            if end == start + 1
        }
        value_words = _words_of_values(matchings, uses)
        plain_words = frozenset(uses) - value_words - names
        value_words |= _words_for_constants(matchings, uses, closed_sets)
        without_signs = cls({}, value_words, _words_for_symbols(matchings), plain_words)
        pairs = [(without_signs.triggers(matching), _tokens(matching)) for matching in matchings]
        return dataclasses.replace(without_signs, tokens=_signs(pairs))

    def ignored(self, matching: Matching) -> list[Trigger]:
        """Returns the words of which the meaning has no sign."""
        triggers = self.triggers(matching)
        tokens = _tokens(matching) if triggers else set()
        return [
            trigger
            for trigger in triggers
            if tokens.isdisjoint(
                [*self.tokens.get(trigger.key, ()), *self.tokens.get(trigger.idiom, ())]
            )
        ]

    def triggers(self, matching: Matching) -> list[Trigger]:
        """Returns the words that need a sign: no value holds them, and no symbol spells them."""
        keys = [cues.key(word) for word in matching.words]
        capitalised = [(at, at + 1) for at in positions(matching.like_names)]
        names = [
            (start, end)
            for start, end in [*matching.names, *capitalised]
            if not self.plain_words.issuperset(keys[start:end])
        ]
        known_values = [(at, at + 1) for at, key in enumerate(keys) if key in self.value_words]
        # A date and a time that are both used also read as one quantity, with "at" left over.
        quantities = [
            span
            for span in matching.quantities
            if not (taken := positions([span]) & matching.in_values)
            or not self.plain_words.issuperset(keys[at] for at in positions([span]) - taken)
        ]
        values = longest([*quantities, *names, *known_values])
        by_position = {
            at: ((at, at + 1), Cue.SYMBOL, key)
            for at, key in enumerate(keys)
            if key in self.symbol_words
        }
        by_position |= {at: (span, Cue.VALUE, keys[at]) for span in values for at in range(*span)}
        said_cues = cues.find(matching.words)
        for at, (key, cue) in said_cues.items():
            if at not in by_position or cue not in (Cue.MEASURE, Cue.VALUE):
                by_position[at] = (at - key.count(" "), at + 1), cue, key
        if by_position.keys() <= matching.in_values:
            return []
        unused = matching.unused(x for x in matching.other_leaves if not _repeats_a_word(x))
        next_keys = [*keys[1:], ""]
        measures = (at for at, (_, cue) in said_cues.items() if cue is Cue.MEASURE)
        firm = {*positions([*quantities, *names]), *measures}
        return [
            Trigger(*by_position[at], next_keys[at], at not in firm and by_position[at][1] in _WEAK)
            for at in sorted(unused & by_position.keys())
        ]


def _repeats_a_word(leaf: Leaf) -> bool:
    """Returns whether a leaf is only a copy of a word, which does not account for that word.

    Labelled brackets hold every word of the utterance, whether they use it or not.
    """
    return leaf.role is Role.SYNTAX and bool(leaf.phrase)


def _words_of_values(matchings: Sequence[Matching], uses: Mapping[str, int]) -> frozenset[str]:
    """Returns the keys of the words that are nearly always in short values, as "red" is."""
    counts = collections.Counter[str]()
    for matching in matchings:
        spans = longest(itertools.chain(*matching.places.values()))
        short = (span for span in spans if span[1] - span[0] <= _LONGEST_NAME)
        counts.update(cues.key(matching.words[position]) for position in positions(short))
    return frozenset(key for key, count in counts.items() if count >= _NEARLY_ALWAYS * uses[key])


def _words_for_constants(
    matchings: Sequence[Matching], uses: Mapping[str, int], closed_sets: ClosedSets
) -> frozenset[str]:
    """Returns the keys of the words that nearly always ask for one argument, as "unpaid" may."""
    counts = collections.Counter[tuple[str, str]]()
    for matching in matchings:
        for name, leaf in {argument(leaf): leaf for leaf in matching.constants}.items():
            words = matching.other_words.intersection(closed_sets.supporters(leaf))
            counts.update((key, name) for key in words)
    return frozenset(
        key for (key, _), n in counts.items() if n > 1 and n >= _NEARLY_ALWAYS * uses[key]
    )


def _words_for_symbols(matchings: Sequence[Matching]) -> frozenset[str]:
    """Returns the keys of the words that always go with one symbol, and too often for chance."""
    words, symbols = collections.Counter[str](), collections.Counter[str]()
    together = collections.Counter[tuple[str, str]]()
    for matching in matchings:
        keys = matching.other_words
        tokens = {leaf.token for leaf in matching.leaves if leaf.role is Role.SYMBOL}
        words.update(keys)
        symbols.update(tokens)
        together.update(itertools.product(keys, tokens))
    return frozenset(
        key
        for (key, token), count in together.items()
        if count == words[key] >= _FIRM_COUNT
        and (symbols[token] / len(matchings)) ** count < _CHANCE
    )


def _tokens(matching: Matching) -> set[str]:
    """Returns the meaning's symbols, keywords and operators, and its constants, as `paid=0`."""
    tokens = {leaf.token for leaf in matching.other_leaves if not _repeats_a_word(leaf)}
    tokens |= {f"{argument(leaf)}={leaf.token}" for leaf in matching.constants}
    return set(filter(_MEANINGFUL.search, tokens)) or {_EMPTY_MEANING}


def _signs(pairs: Sequence[tuple[Sequence[Trigger], set[str]]]) -> dict[str, list[str]]:
    """Returns the signs of each word, given the triggers and the tokens of each pair.

    From each use of a word it takes the meaning's tokens whose probability that word raises most.
    So every training pair has a sign for each of its own words.
    """
    frequency = collections.Counter(token for _, tokens in pairs for token in tokens)
    negated = collections.Counter[str]()
    uses = collections.defaultdict(list)
    for triggers, tokens in pairs:
        if any(trigger.cue is Cue.NEGATION for trigger in triggers):
            negated.update(tokens)
        for trigger in triggers:
            # One pair with "number of" would not show that its sign is that of "how many".
            group = Cue.COUNT.name if trigger.cue is Cue.COUNT else trigger.key
            uses[group].append((trigger, tokens))

    signs = collections.defaultdict(set)
    for meanings in uses.values():
        together = collections.Counter(token for _, tokens in meanings for token in tokens)
        rise = {t: n / len(meanings) - frequency[t] / len(pairs) for t, n in together.items()}
        idle = sum(max(rise[token] for token in tokens) < _LEAST_RISE for _, tokens in meanings)
        may_be_idle = len(meanings) >= _MANY_USES and idle >= _HABIT * len(meanings)
        for trigger, tokens in meanings:
            best = tokens if may_be_idle else _highest(tokens, rise)
            # "Don't let me forget" goes with a call that is rarely negated, so it is an idiom.
            negates = any(negated[token] >= _HABIT * frequency[token] for token in best)
            is_idiom = trigger.cue is Cue.NEGATION and not negates
            signs[trigger.idiom if is_idiom else trigger.key].update(best)
    return {key: sorted(signs[key]) for key in sorted(signs)}


def _highest(tokens: Iterable[str], scores: Mapping[str, float]) -> set[str]:
    top = max(scores[token] for token in tokens)
    return {token for token in tokens if scores[token] == top}
