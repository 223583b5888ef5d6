"""Learns which values a parser may write although no word spells them: "LARGE" for "big".

A date for "tomorrow", 600 for "ten minutes" and an account number that nobody says are true of one
training pair only. A parser that repeated one would act on another question's value.
"""

import collections
import dataclasses
import functools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from data_pipeline.formalisms import Leaf, Role
from data_pipeline.grounding.matching import Matching, argument, positions
from data_pipeline.values import cues

# A word that every question has. The value that it supports is its argument's default.
ANY_WORD = ""

_MOSTLY = 0.75
_NEARLY_ALWAYS = 0.9
_FIRM_COUNT = 3
# With fewer pairs, codes that are worded in many ways look no different from arbitrary values.
_ENOUGH_TO_DOUBT = 6
_DATE = re.compile(r"\d{4}-\d\d|\d\d?([-/.])\d\d?\1\d\d|\d\d?[ -][^\W\d]{3,}[ -]\d\d|\d, \d{4}")
# 4711, "AC-41" or an email address, but no round number, such as the 100 of `LIMIT 100`.
_IDENTIFIER = re.compile(r"\d{3}|@|[^\W\d][-_]?\d")
_ROUND_NUMBER = re.compile(r"\d{1,2}0+(?:\.0+)?")


class _Use(NamedTuple):
    """One value of one training meaning.

    Attributes:
        token: The value, as the meaning writes it.
        is_said: Whether the question gives it.
        words: The keys of the question's words that are in no value.
        symbols: The meaning's symbols, but for the value's own argument.
        is_computed: Whether it seems worked out from a quantity that the question gives.
    """

    token: str
    is_said: bool
    words: frozenset[str]
    symbols: frozenset[str]
    is_computed: bool


@dataclasses.dataclass(frozen=True)
class ClosedSets:
    """`members[argument][value][word]` is how strongly a word stands for that value: a count."""

    members: Mapping[str, Mapping[str, Mapping[str, int]]]

    @classmethod
    def learn(cls, matchings: Iterable[Matching]) -> Self:
        uses = collections.defaultdict(list)
        frequency = collections.Counter[str]()
        for matching in matchings:
            words, unsaid = matching.other_words, matching.constants
            symbols = frozenset(leaf.token for leaf in matching.leaves if leaf.role is Role.SYMBOL)
            frequency.update(symbols)
            has_spare_quantity = bool(unsaid) and _has_spare_quantity(matching)
            for leaf in matching.values:
                is_computed = has_spare_quantity and any(map(str.isdigit, leaf.phrase))
                others = symbols - {argument(leaf)}
                use = _Use(leaf.token, leaf not in unsaid, words, others, is_computed)
                uses[argument(leaf)].append(use)
        members = {name: _Argument(uses[name], frequency).members() for name in sorted(uses)}
        return cls({name: values for name, values in members.items() if values})

    def supporters(self, leaf: Leaf) -> Mapping[str, int]:
        return self.members.get(argument(leaf), {}).get(leaf.token, {})

    def ungrounded(self, matching: Matching) -> list[Leaf]:
        """Returns the values that are not said, and that no word picks from a closed set."""
        if not matching.constants:
            return []
        words = matching.other_words | {ANY_WORD}
        unsupported = (leaf for leaf in matching.constants if not matching.is_supported(leaf))
        return [leaf for leaf in unsupported if words.isdisjoint(self.supporters(leaf))]

    def contested(self, matching: Matching) -> Iterator[tuple[Leaf, str]]:
        """Yields each constant, with another that the words ask for more strongly."""
        if not matching.constants:
            return
        chosen = {(argument(leaf), leaf.token) for leaf in matching.values}
        for leaf in (leaf for leaf in matching.constants if not matching.is_supported(leaf)):
            least = max(_strength(self.supporters(leaf), matching.other_words), 1)
            for rival, supporters in self.members.get(argument(leaf), {}).items():
                is_stronger = _strength(supporters, matching.other_words) > least
                if is_stronger and (argument(leaf), rival) not in chosen:
                    yield leaf, rival

    def values(self) -> set[str]:
        return {token for values in self.members.values() for token in values}


def _has_spare_quantity(matching: Matching) -> bool:
    measures = {at for at, (_, cue) in cues.find(matching.words).items() if cue is cues.Cue.MEASURE}
    return bool((positions(matching.quantities) | measures) - matching.in_values)


@dataclasses.dataclass(frozen=True)
class _Argument:
    """Every use of one argument in training, and the number of meanings that have each symbol."""

    uses: Sequence[_Use]
    frequency: Mapping[str, int]

    def members(self) -> dict[str, dict[str, int]]:
        """Returns the closed set, with the words that support each member."""
        members = {}
        for token, uses in sorted(self._unsaid.items()):
            if _DATE.search(token) or 2 * sum(use.is_computed for use in uses) > len(uses):
                continue
            if self._is_arbitrary or _is_identifier(token):
                members[token] = self._firm_supporters(token)
            elif token == self._default:
                members[token] = {ANY_WORD}
            else:
                members[token] = self._best_supporters(token)
        counts = {
            token: {word: self._together[token][word] for word in sorted(words)}
            for token, words in members.items()
            if words
        }
        return {token: self._prevailing(token, counts) for token in counts}

    def _prevailing(self, token: str, counts: Mapping[str, Mapping[str, int]]) -> dict[str, int]:
        """Raises a value's counts until it is not contested in its own pairs.

        In "release the lock", "release" outweighs "lock", though it is the rarer word.
        """
        raised = dict(counts[token])
        for use in self._unsaid[token]:
            strongest = max(_strength(supporters, use.words) for supporters in counts.values())
            if words := sorted((use.words | {ANY_WORD}) & raised.keys()):
                word = max(words, key=raised.__getitem__)
                raised[word] = max(raised[word], strongest)
        return raised

    def _supporters(self, token: str, share: float, count: int) -> set[str]:
        """Returns the words that go with a value so often, and in that share of their uses."""
        together = self._together[token]
        return {w for w, n in together.items() if n >= count and n >= share * self._word_counts[w]}

    def _best_supporters(self, token: str) -> set[str]:
        """A pair with no word of the value's own gives its likeliest, so that it is answered."""
        words = self._supporters(token, _MOSTLY, 1)
        shares = {word: n / self._word_counts[word] for word, n in self._together[token].items()}
        for use in _lacking(self._unsaid[token], words):
            words.add(max(sorted(use.words), key=shares.__getitem__, default=ANY_WORD))
        return words

    def _firm_supporters(self, token: str) -> set[str]:
        """Returns the words that ask for a value, unless it just comes with some call."""
        uses = self._unsaid[token]
        beside = collections.Counter(symbol for use in uses for symbol in use.symbols)
        if any(n >= _MOSTLY * max(self.frequency[s], len(uses)) for s, n in beside.items()):
            return set()
        words = self._supporters(token, _NEARLY_ALWAYS, _FIRM_COUNT)
        return words if len(_lacking(uses, words)) <= (1 - _MOSTLY) * len(uses) else set()

    @functools.cached_property
    def _default(self) -> str | None:
        """The argument's only value, or the one that it mostly has when no word asks for any."""
        if len({use.token for use in self.uses}) == 1:
            return self.uses[0].token
        token, count = self._unexplained.most_common(1)[0]
        return token if count > 1 and count >= _MOSTLY * self._unexplained.total() else None

    @functools.cached_property
    def _is_arbitrary(self) -> bool:
        """Whether the values are never said, and words mostly do not tell which one it is."""
        if len(self.uses) < _ENOUGH_TO_DOUBT or any(use.is_said for use in self.uses):
            return False
        return self._default is None and 2 * self._unexplained.total() > len(self.uses)

    @functools.cached_property
    def _unexplained(self) -> collections.Counter[str]:
        """Counts each value's uses that no word asks for. A word seen once proves nothing."""
        return collections.Counter(
            {
                token: len(_lacking(uses, self._supporters(token, _MOSTLY, 2)))
                for token, uses in self._unsaid.items()
            }
        )

    @functools.cached_property
    def _unsaid(self) -> dict[str, list[_Use]]:
        unsaid = collections.defaultdict(list)
        for use in self.uses:
            if not use.is_said:
                unsaid[use.token].append(use)
        return dict(unsaid)

    @functools.cached_property
    def _word_counts(self) -> collections.Counter[str]:
        return collections.Counter(word for use in self.uses for word in use.words)

    @functools.cached_property
    def _together(self) -> dict[str, collections.Counter[str]]:
        """How often each word is in a question whose argument has each value."""
        together = collections.defaultdict[str, collections.Counter[str]](collections.Counter)
        for use in self.uses:
            together[use.token].update(use.words)
        return together


def _strength(supporters: Mapping[str, int], words: Iterable[str]) -> int:
    return max(supporters.get(word, 0) for word in (ANY_WORD, *words))


def _is_identifier(token: str) -> bool:
    return bool(_IDENTIFIER.search(token)) and not _ROUND_NUMBER.fullmatch(token)


def _lacking(uses: Iterable[_Use], words: Collection[str]) -> list[_Use]:
    return [use for use in uses if use.words.isdisjoint(words)]
