"""Hides the words that mean one token each, so that a search's work does not grow with them.

"mails from Ana to Bo" and "mails from Cy to Di" are both folded to "mails from A to B", where the
stand-ins A and B mean themselves. The rules of the folded pairs are then unfolded.
"""

import collections
import dataclasses
import itertools
import string
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from semtag_jax.families.grammar.rules import Alphabet, Production

# No `Alphabet` uses these letters.
STAND_INS = string.ascii_uppercase
# So many of the commonest words are left to the search, since they give a language its structure.
_COMMON_WORDS = 40
# A word and its token need this Dice coefficient, which allows for a synonym or a few wrong labels.
_LEAST_DICE = 0.6


class FoldedPair(NamedTuple):
    """A pair with stand-ins, and the phrase and token that each of `STAND_INS` replaces."""

    pair: Production
    entries: tuple[Production, ...]

    def unfolded(self, rule: Production) -> Production:
        """Returns a rule of the folded pair as a rule of the real one."""
        entries = dict(zip(map(ord, STAND_INS), self.entries, strict=False))
        return Production(
            rule.source.translate({code: entry.source for code, entry in entries.items()}),
            rule.target.translate({code: entry.target for code, entry in entries.items()}),
        )


@dataclasses.dataclass(frozen=True)
class Lexicon:
    """The token that each of some words means, in the letters of an `Alphabet`."""

    tokens: Mapping[str, str]

    @classmethod
    def of_numerals(cls, alphabet: Alphabet, pairs: Sequence[Production]) -> Self:
        """Has the numerals that are only ever copied, unlike the 2 of ⟨X twice, repeat(2, X)⟩."""
        written = {token for pair in pairs for token in pair.target}
        unsaid = {token for pair in pairs for token in set(pair.target).difference(pair.source)}
        return cls({numeral: numeral for numeral in (alphabet.numerals & written) - unsaid})

    def with_rare_words(self, pairs: Sequence[Production]) -> Self:
        """Adds each rare word that recurs in much the same pairs as one token does."""
        targets = collections.defaultdict(list)
        for pair in pairs:
            for word in dict.fromkeys(pair.source):
                targets[word].append(pair.target)
        token_counts = collections.Counter(token for pair in pairs for token in set(pair.target))
        tokens = {}
        for word in sorted(targets, key=lambda word: -len(targets[word]))[_COMMON_WORDS:]:
            count = len(targets[word])
            shared = collections.Counter(token for target in targets[word] for token in set(target))
            dice = {token: 2 * n / (count + token_counts[token]) for token, n in shared.items()}
            least = max([_LEAST_DICE, *dice.values()])
            best = [token for token in dice if dice[token] == least]
            if count > 1 and len(best) == 1:
                tokens[word] = best[0]
        return type(self)(tokens | dict(self.tokens))

    def fold(self, pair: Production) -> FoldedPair:
        """Replaces each run of words that mean one token, and that token, if the pair has it."""
        stand_ins: dict[str, str] = {}
        phrases: dict[str, str] = {}
        source = ""
        for token, words in itertools.groupby(pair.source, self.tokens.get):
            phrase = "".join(words)
            if token and token in pair.target and len(stand_ins) < len(STAND_INS):
                stand_ins.setdefault(token, STAND_INS[len(stand_ins)])
                phrases.setdefault(token, phrase)
            source += stand_ins[token] if token and phrases.get(token) == phrase else phrase
        target = "".join(stand_ins.get(token, token) for token in pair.target)
        entries = tuple(Production(phrase, token) for token, phrase in phrases.items())
        return FoldedPair(Production(source, target), entries)
