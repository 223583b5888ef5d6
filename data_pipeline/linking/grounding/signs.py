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
from data_pipeline.linking.grounding.account import Account, longest, positions
from data_pipeline.linking.phrases import Extent
from data_pipeline.linking.values import cues
from data_pipeline.linking.values.cues import Cue

_MEANINGFUL = re.compile(r"[\w<>=!≤≥≠¬~+*/-]")
_EMPTY_MEANING = ""
# A word gives a value if so large a share of its uses in training are inside short values.
# The words of longer ones, such as messages, are ordinary words.
_NEARLY_ALWAYS, _LONGEST_NAME = 0.9, 3
# A token goes with a word if the word raises its probability by this much.
_LEAST_RISE = 0.1
# A word may mean nothing if it has many uses, and in this share of them no token goes with it.
_MANY_USES, _HABIT = 20, 0.25


class Mark(NamedTuple):
    """A word that a meaning must account for.

    Attributes:
        span: The words to quote, such as all of "how many" or of "15 May".
        cue: What it does.
        key: The word, as `cues.key` gives it.
        next_key: That of the word after it.
    """

    span: Extent
    cue: Cue
    key: str
    next_key: str

    @property
    def idiom(self) -> str:
        return f"{self.key} {self.next_key}"


@dataclasses.dataclass(frozen=True)
class Signs:
    """What the training pairs show of such words.

    Attributes:
        tokens: The signs of each word, by its key.
        value_words: The keys of the words that training has in values, such as "red".
        plain_words: The keys of the words that training shows to be no names, however typed.
    """

    tokens: Mapping[str, Sequence[str]]
    value_words: frozenset[str]
    plain_words: frozenset[str]

    @classmethod
    def learn(cls, accounts: Sequence[Account]) -> Self:
        uses, in_values = collections.Counter[str](), collections.Counter[str]()
        names: set[str] = set()
        for account in accounts:
            keys = [cues.key(word) for word in account.words]
            uses.update(keys)
            spans = longest(itertools.chain(*account.places.values()))
            short = (span for span in spans if span[1] - span[0] <= _LONGEST_NAME)
            in_values.update(keys[position] for position in positions(short))
            names.update(keys[start] for start, end in account.names if end == start + 1)
        value_words = frozenset(k for k, n in in_values.items() if n >= _NEARLY_ALWAYS * uses[k])
        blank = cls({}, value_words, frozenset(uses) - value_words - names)
        pairs = [(blank.marks(account), _tokens(account)) for account in accounts]
        return dataclasses.replace(blank, tokens=_signs(pairs))

    def ignored(self, account: Account) -> list[Mark]:
        """Returns the words of which the meaning has no sign."""
        tokens = _tokens(account)
        return [
            mark
            for mark in self.marks(account)
            if tokens.isdisjoint([*self.tokens.get(mark.key, ()), *self.tokens.get(mark.idiom, ())])
        ]

    def marks(self, account: Account) -> list[Mark]:
        """Returns the words that need a sign: no value holds them, and no symbol spells them."""
        keys = [cues.key(word) for word in account.words]
        capitalised = [(at, at + 1) for at in positions(account.like_names())]
        names = [
            (start, end)
            for start, end in [*account.names, *capitalised]
            if not self.plain_words.issuperset(keys[start:end])
        ]
        known_values = [(at, at + 1) for at, key in enumerate(keys) if key in self.value_words]
        values = longest([*account.quantities, *names, *known_values])
        found = {at: (span, Cue.VALUE, keys[at]) for span in values for at in range(*span)}
        for at, (key, cue) in cues.find(account.words).items():
            if at not in found or cue not in (Cue.MEASURE, Cue.VALUE):
                found[at] = (at - key.count(" "), at + 1), cue, key
        unused = account.unused(leaf for leaf in account.leaves if not _repeats_a_word(leaf))
        next_keys = [*keys[1:], ""]
        return [Mark(*found[at], next_keys[at]) for at in sorted(unused & found.keys())]


def _repeats_a_word(leaf: Leaf) -> bool:
    """Labelled brackets hold every word of the utterance, whether they use it or not."""
    return leaf.role is Role.SYNTAX and bool(leaf.phrase)


def _tokens(account: Account) -> set[str]:
    """Returns the meaning's symbols, keywords and operators, and the constants that it chose."""
    chosen = (leaf for leaf in account.leaves if not account.places.get(leaf))
    tokens = {leaf.token for leaf in chosen if not _repeats_a_word(leaf)}
    return set(filter(_MEANINGFUL.search, tokens)) or {_EMPTY_MEANING}


def _signs(pairs: Sequence[tuple[Sequence[Mark], set[str]]]) -> dict[str, list[str]]:
    """Gives each use of a word the tokens of its meaning that go with that word the most.

    So every training pair accounts for its own words.
    """
    frequency = collections.Counter(token for _, tokens in pairs for token in tokens)
    negated = collections.Counter[str]()
    uses = collections.defaultdict(list)
    for marks, tokens in pairs:
        if any(mark.cue is Cue.NEGATION for mark in marks):
            negated.update(tokens)
        for mark in marks:
            uses[mark.key].append((mark, tokens))

    signs = collections.defaultdict(set)
    for key, meanings in uses.items():
        together = collections.Counter(token for _, tokens in meanings for token in tokens)
        rise = {t: n / len(meanings) - frequency[t] / len(pairs) for t, n in together.items()}
        idle = sum(max(rise[token] for token in tokens) < _LEAST_RISE for _, tokens in meanings)
        may_be_idle = len(meanings) >= _MANY_USES and idle >= _HABIT * len(meanings)
        for mark, tokens in meanings:
            best = tokens if may_be_idle else _highest(tokens, rise)
            # "Don't let me forget" goes with a call that is rarely negated, so it is an idiom.
            negates = any(negated[token] >= _HABIT * frequency[token] for token in best)
            signs[mark.idiom if mark.cue is Cue.NEGATION and not negates else key].update(best)
    return {key: sorted(signs[key]) for key in sorted(signs)}


def _highest(tokens: Iterable[str], scores: Mapping[str, float]) -> set[str]:
    top = max(scores[token] for token in tokens)
    return {token for token in tokens if scores[token] == top}
