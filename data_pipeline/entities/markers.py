"""Entity markers, such as ci0: how they are spelled, and which words of some data are markers.

No word is a marker by its spelling alone. A linker made it, or the pairs use it as one.
"""

import collections
import dataclasses
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from data_pipeline.example import Example
from data_pipeline.formalisms import Formalism

_SPELLING = re.compile(r"\b(\w*[^\W\d])(\d+)\b")


class Marker(NamedTuple):
    """The `number`-th entity of a kind in one utterance, counting from 0."""

    prefix: str
    number: int

    @classmethod
    def of(cls, word: str) -> Self:
        """Takes apart a word that is known to be a marker. Any other is its own prefix."""
        match = _SPELLING.fullmatch(word)
        return cls(match[1], int(match[2])) if match else cls(word, 0)

    @property
    def word(self) -> str:
        return f"{self.prefix}{self.number}"


def series(prefixes: Iterable[str]) -> set[str]:
    """Returns the first ten markers of each prefix."""
    return {Marker(prefix, number).word for prefix in prefixes for number in range(10)}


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
    formalism: Formalism, examples: Sequence[Example], made: Iterable[str] = ()
) -> Formalism:
    """Returns the formalism that knows the examples' markers, and the `series` of `made`."""
    listed = {Marker.of(word).prefix for example in examples for word, _ in example.entities}
    prefixes = {*made, *listed, *existing((e.utterance, e.meaning) for e in examples)}
    pattern = rf"({'|'.join(map(re.escape, sorted(prefixes)))})\d" if prefixes else ""
    return dataclasses.replace(formalism, marker_pattern=pattern)
