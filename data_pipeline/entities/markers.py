"""Entity markers, such as city0, which stand in for names and numbers.

No word is a marker by its spelling alone. A linker made it, or the pairs use it as one. Only this
module knows how a marker is spelled.
"""

import collections
import dataclasses
import itertools
import re
from collections.abc import Collection, Container, Iterable, Sequence
from typing import NamedTuple, Self

from data_pipeline.example import Example
from data_pipeline.formalisms import Formalism

_NUMBER = r"(?:0|[1-9][0-9]{0,8})"
_SPELLING = re.compile(r"\b(\w*[^\W\d])(\d+)\b")
# Corpora skip numbers, so a typed marker below this one needs no other beside it.
_FEW = 10


class Marker(NamedTuple):
    """The `number`-th entity of a kind in one utterance, counting from 0."""

    prefix: str
    number: int

    @classmethod
    def of(cls, word: str) -> Self:
        """Takes apart a word that is known to be a marker. Any other is its own prefix."""
        match = _SPELLING.fullmatch(word)
        return cls(match[1], int(match[2])) if match else cls(word, 0)

    @classmethod
    def parse(cls, word: str) -> Self | None:
        """Returns the marker that is spelled like a word, if there is one.

        >>> Marker.parse("city12"), Marker.parse("city"), Marker.parse("agent007")
        (Marker(prefix='city', number=12), None, None)
        """
        match = word[-1:].isdigit() and _SPELLING.fullmatch(word)
        return cls(match[1], int(match[2])) if match and re.fullmatch(_NUMBER, match[2]) else None

    @classmethod
    def fresh(cls, prefix: str, taken: Container[str]) -> Self:
        """Returns the first marker with a prefix whose word is not taken."""
        candidates = (cls(prefix, number) for number in itertools.count())
        return next(marker for marker in candidates if marker.word not in taken)

    @property
    def word(self) -> str:
        return f"{self.prefix}{self.number}"


def has_prefix(word: str, prefixes: Container[str]) -> bool:
    """Returns whether a word spells a marker with one of the prefixes."""
    marker = Marker.parse(word)
    return marker is not None and marker.prefix in prefixes


def positions(words: Sequence[str]) -> dict[int, Marker]:
    """Returns, by position, the words of an utterance that are markers if their prefix is in use.

    A high number is a marker only if the one before it is there too, so room101 is a name.

    >>> list(positions(["room9", "room10", "room101"]))
    [0, 1]
    """
    spelled = {position: m for position, word in enumerate(words) if (m := Marker.parse(word))}
    return {
        position: marker
        for position, marker in spelled.items()
        if marker.number < _FEW or Marker(marker.prefix, marker.number - 1) in spelled.values()
    }


def fresh_twins(markers: Collection[str], taken: Iterable[str]) -> dict[str, str]:
    """Returns a new marker for each of some, so that parts of two pairs can be joined.

    >>> fresh_twins(["city0", "city1", "day0"], taken=["city2"])
    {'city0': 'city3', 'city1': 'city4', 'day0': 'day1'}
    """
    used, twins = {*markers, *taken}, {}
    for word in sorted(markers):
        twins[word] = Marker.fresh(Marker.of(word).prefix, used).word
        used.add(twins[word])
    return twins


def existing(pairs: Iterable[tuple[str, str]]) -> set[str]:
    """Returns the prefixes of the markers that (utterance, meaning) texts came with.

    A marker is on both sides of a pair. Most pairs that have one have number 0, which real names
    such as b52 do not.

    >>> existing([("from ci0 to ci1", "(go ci0 ci1)"), ("an a0", "(a0)"), ("an a3", "(a3)")])
    {'ci'}
    """
    votes: collections.Counter[str] = collections.Counter()
    for utterance, meaning in pairs:
        if said := set(_SPELLING.findall(utterance)):
            said &= set(_SPELLING.findall(meaning))
        for prefix in {prefix for prefix, _ in said}:
            votes[prefix] += 1 if (prefix, "0") in said else -1
    return {prefix for prefix, vote in votes.items() if vote > 0}


def declared(
    formalism: Formalism, examples: Sequence[Example], linked: Iterable[str] = ()
) -> Formalism:
    """Returns the formalism that knows the examples' markers, and those with a `linked` prefix."""
    listed = {Marker.of(word).prefix for example in examples for word, _ in example.entities}
    prefixes = {*linked, *listed, *existing((e.utterance, e.meaning) for e in examples)}
    pattern = rf"({'|'.join(map(re.escape, sorted(prefixes)))}){_NUMBER}" if prefixes else ""
    return dataclasses.replace(formalism, marker_pattern=pattern)
