"""Rules that pair words with tokens around linked gaps, and the derivations that they form.

Induction is mostly a search for substrings, which `str` does fast. So an `Alphabet` writes each
word and each token as one character. With t for "twice", the rule ⟨X twice, X X⟩ is
`Production("_t", "00")`.
"""

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from data_pipeline.formalisms.formalism import NUMBER

GAP = "_"
# A target names each gap by its place among the gaps of the source.
GAP_NAMES = "01234567"

_FIRST_LETTER = 0x100
_UNKNOWN = "?"


class Production(NamedTuple):
    """Words and the tokens that they mean. A training pair is a rule without gaps.

    Attributes:
        source: The words, with `GAP` wherever a phrase goes. It is never one gap alone.
        target: The tokens, with the name of each gap wherever that phrase's meaning goes, which is
            at least once.
    """

    source: str
    target: str

    @property
    def gaps(self) -> int:
        return self.source.count(GAP)

    def filled(self, meanings: Iterable[str]) -> str:
        """Returns the target with a meaning in each gap.

        >>> Production("_a_", "100").filled(["W", "LR"])
        'LRWW'
        """
        return self.target.translate(dict(enumerate(meanings, ord(GAP_NAMES[0]))))


class RuleTree(NamedTuple):
    """A derivation of the words from `start` up to `end`: a rule, and one for each of its gaps."""

    rule: Production
    start: int
    end: int
    children: tuple["RuleTree", ...] = ()

    def nodes(self) -> Iterator["RuleTree"]:
        """Yields this derivation and all within it, with each before its children."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)


@dataclasses.dataclass(frozen=True)
class Alphabet:
    """Gives a character to each word and token."""

    entries: tuple[str, ...]

    @classmethod
    def of(cls, texts: Iterable[Sequence[str]]) -> Self:
        return cls(tuple(sorted({entry for text in texts for entry in text})))

    def encode(self, text: Iterable[str]) -> str:
        """Returns a character for each entry. No rule has that of an unknown one."""
        return "".join(self._letters.get(entry, _UNKNOWN) for entry in text)

    def pair(self, words: Sequence[str], tokens: Sequence[str]) -> Production:
        return Production(self.encode(words), self.encode(tokens))

    def extended(self, entries: Iterable[str]) -> Self:
        """Returns an alphabet that also has these entries, and keeps the letters of the others."""
        return type(self)(tuple(dict.fromkeys([*self.entries, *entries])))

    def decode(self, letters: str) -> tuple[str, ...]:
        """Returns the entries of some characters, and leaves out the gaps."""
        places = (ord(letter) - _FIRST_LETTER for letter in letters)
        return tuple(self.entries[place] for place in places if place >= 0)

    def show(self, rule: Production) -> str:
        """Returns a rule for people to read, such as "#1 twice → #1 #1"."""
        names = iter(GAP_NAMES)
        source = "".join(next(names) if letter == GAP else letter for letter in rule.source)
        return " → ".join(" ".join(map(self._shown, side)) for side in (source, rule.target))

    @functools.cached_property
    def numerals(self) -> frozenset[str]:
        """The letters of the entries such as 17 and -2.5."""
        return frozenset(self.encode(filter(NUMBER.fullmatch, self.entries)))

    def _shown(self, letter: str) -> str:
        return f"#{int(letter) + 1}" if letter in GAP_NAMES else self.decode(letter)[0]

    @functools.cached_property
    def _letters(self) -> dict[str, str]:
        return {entry: chr(code) for code, entry in enumerate(self.entries, _FIRST_LETTER)}
