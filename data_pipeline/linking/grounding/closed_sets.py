"""Learns which values a parser may write although no word spells them: "LARGE" for "big".

A date for "tomorrow", 600 for "ten minutes" and an account number that nobody says are true of one
training pair only. A parser that repeated one would act on another question's value.
"""

import collections
import dataclasses
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from data_pipeline.formalisms import Leaf, Role
from data_pipeline.linking.grounding.account import Account, argument, positions
from data_pipeline.linking.values import cues

# A word that every question has. The value that it supports is its argument's default.
_ANY_WORD = ""
_MOSTLY = 0.75
_NEARLY_ALWAYS = 0.9
_FIRM_COUNT = 3
# With fewer pairs, codes that are worded in many ways look no different from arbitrary values.
_ENOUGH_TO_DOUBT = 8
_DATE = re.compile(r"\d{4}-\d\d|\d\d?([-/.])\d\d?\1\d\d|\d\d?[ -][^\W\d]{3,}[ -]\d\d|\d, \d{4}")
_IDENTIFIER = re.compile(r"\d{3}|@|\d[^\W\d]+\d")


class _Sighting(NamedTuple):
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
    """`members[argument][value]` has the keys of the words that may stand for that value."""

    members: Mapping[str, Mapping[str, Sequence[str]]]

    @classmethod
    def learn(cls, accounts: Iterable[Account]) -> Self:
        sightings = collections.defaultdict(list)
        frequency = collections.Counter[str]()
        for account in accounts:
            words = _other_words(account)
            symbols = frozenset(leaf.token for leaf in account.leaves if leaf.role is Role.SYMBOL)
            frequency.update(symbols)
            has_spare_quantity = bool(account.unsaid) and _has_spare_quantity(account)
            for leaf, spans in account.places.items():
                is_computed = has_spare_quantity and any(map(str.isdigit, leaf.phrase))
                others = symbols - {argument(leaf)}
                sighting = _Sighting(leaf.token, bool(spans), words, others, is_computed)
                sightings[argument(leaf)].append(sighting)
        members = {name: _members(sightings[name], frequency) for name in sorted(sightings)}
        return cls({name: values for name, values in members.items() if values})

    def ungrounded(self, account: Account) -> list[Leaf]:
        """Returns the values that are not said, and that no word picks from a closed set."""
        if not account.unsaid:
            return []
        words = _other_words(account) | {_ANY_WORD}
        return [
            leaf
            for leaf in account.unsaid
            if words.isdisjoint(self.members.get(argument(leaf), {}).get(leaf.token, ()))
        ]

    def values(self) -> set[str]:
        return {token for values in self.members.values() for token in values}


def _other_words(account: Account) -> frozenset[str]:
    words = (word for at, word in enumerate(account.words) if at not in account.in_values)
    return frozenset(cues.key(word) for word in words if word[0].isalnum())


def _has_spare_quantity(account: Account) -> bool:
    measures = {at for at, (_, cue) in cues.find(account.words).items() if cue is cues.Cue.MEASURE}
    return bool((positions(account.quantities) | measures) - account.in_values)


def _members(sightings: Sequence[_Sighting], frequency: Mapping[str, int]) -> dict[str, list[str]]:
    """Returns the closed set of one argument, with the words that support each member.

    `frequency` counts the meanings that have each symbol.
    """
    unsaid = collections.defaultdict(list)
    for sighting in sightings:
        if not sighting.is_said:
            unsaid[sighting.token].append(sighting)
    totals = collections.Counter(word for sighting in sightings for word in sighting.words)
    counts = {token: collections.Counter[str]() for token in unsaid}
    sizes = collections.Counter(sighting.token for sighting in sightings)
    for sighting in sightings:
        if sighting.token in counts:
            counts[sighting.token].update(sighting.words)

    def supporters(token: str, share: float, least: int) -> set[str]:
        return {w for w, n in counts[token].items() if n >= max(least, share * totals[w])}

    def firm_supporters(token: str) -> set[str]:
        """Returns the words that ask for a value, unless it just comes with some call."""
        beside = collections.Counter(s for sighting in unsaid[token] for s in sighting.symbols)
        is_implied = any(
            count >= _MOSTLY * max(frequency[symbol], len(unsaid[token]))
            for symbol, count in beside.items()
        )
        words = set() if is_implied else supporters(token, _NEARLY_ALWAYS, _FIRM_COUNT)
        is_explained = len(_lacking(unsaid[token], words)) <= (1 - _MOSTLY) * len(unsaid[token])
        return words if is_explained else set()

    # A word that was seen once supports whatever it was seen with, so it proves nothing.
    unexplained = {t: len(_lacking(unsaid[t], supporters(t, _MOSTLY, 2))) for t in unsaid}
    total = sum(unexplained.values())
    least = 0 if len(sizes) == 1 else max(2, _MOSTLY * total)
    defaults = {token for token in unsaid if unexplained[token] >= least}
    is_arbitrary = (
        len(sightings) >= _ENOUGH_TO_DOUBT
        and not any(sighting.is_said for sighting in sightings)
        and not defaults
        and 2 * total > len(sightings)
    )
    members = {}
    for token in sorted(unsaid):
        computed = sum(sighting.is_computed for sighting in unsaid[token])
        if _DATE.search(token) or 2 * computed > len(unsaid[token]):
            continue
        if is_arbitrary or _IDENTIFIER.search(token):
            members[token] = firm_supporters(token)
        else:
            members[token] = {_ANY_WORD} if token in defaults else supporters(token, _MOSTLY, 1)
    return {token: sorted(words) for token, words in members.items() if words}


def _lacking(sightings: Iterable[_Sighting], words: Collection[str]) -> list[_Sighting]:
    return [sighting for sighting in sightings if sighting.words.isdisjoint(words)]
