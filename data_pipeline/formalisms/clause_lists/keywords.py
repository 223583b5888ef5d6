"""Learns which tokens start a clause, and cuts the training meanings there.

Clauses can be left out, so a keyword stands where a meaning could have ended. So does the second
word of a value, but the utterance says that word right after the first.
"""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Self

from data_pipeline import text
from data_pipeline.formalisms.tokens import STRING, Tokens

# Stands for any token that is likely to be part of a value. No token is empty.
_VALUE = ""
_FEWEST_SIGHTINGS = 3
_FEWEST_VALUES = 5
# The least share of a context's occurrences that end a meaning, if it is one that can.
_LEAST_FINAL = 0.05
# The least share of a keyword's occurrences that stand where a meaning can end.
_LEAST_AFTER_AN_END = 0.1
# The least share of those that the utterance does not say after the token before.
_LEAST_UNSAID = 0.3

TokenRun = tuple[str, ...]


class SaidTokens(NamedTuple):
    """An utterance as typed and as folded words, and the tokens of its meaning or of a part."""

    utterance: str
    words: str
    tokens: TokenRun

    @classmethod
    def of(cls, utterance: str, meaning: str) -> Self:
        return cls(utterance, _folded(utterance), tuple(Tokens().tokenize(meaning)))

    def says(self, tokens: TokenRun) -> bool:
        """Returns whether the utterance has these tokens in a row, whatever their case."""
        bare = (token[1:-1] if STRING.fullmatch(token) else token for token in tokens)
        return _folded(" ".join(bare)) in self.words

    def runs_through(self, start: int, at: int, end: int) -> bool:
        """Returns whether the token `at` is said amid the others, and in capitals if it has them.

        So "boston to denver" does not explain the `TO` of `FROM boston TO denver`.
        """
        token = self.tokens[at]
        is_as_typed = not token.isupper() or token in self.utterance
        return is_as_typed and self.says(self.tokens[start:end])


def is_number_or_string(token: str) -> bool:
    """Returns whether a token is a value by its spelling, as `-3`, `09:30` and `"mint"` are."""
    return token.lstrip("+-")[:1].isdigit() or bool(STRING.fullmatch(token))


def cut(pairs: Sequence[SaidTokens]) -> list[list[SaidTokens]]:
    """Returns the head and then each clause of every pair."""
    endings = _Endings(pairs)
    keywords = _candidates(pairs, endings)
    keywords -= _dependents([_cut(pair, keywords, endings) for pair in pairs])
    return [_cut(pair, keywords, endings) for pair in pairs]


@dataclasses.dataclass(frozen=True)
class _Endings:
    """Tells from the two tokens before a place whether a meaning can end there.

    For example, one can end after `ORDERBY start` and not after `FILTER start`.
    """

    pairs: Sequence[SaidTokens]

    def allow(self, pair: SaidTokens, at: int) -> bool:
        return self._context(pair, at) in self._final_contexts

    def _context(self, pair: SaidTokens, at: int) -> TokenRun:
        tokens = pair.tokens[max(at - 2, 0) : at]
        return tuple(_VALUE if token in self.values else token for token in tokens)

    @functools.cached_property
    def values(self) -> set[str]:
        """The numbers, the strings, and the rare tokens that an utterance says."""
        counts = collections.Counter(token for pair in self.pairs for token in pair.tokens)
        return {
            token
            for pair in self.pairs
            for token in pair.tokens
            if is_number_or_string(token)
            or (counts[token] < _FEWEST_SIGHTINGS and pair.says((token,)))
        }

    @functools.cached_property
    def _final_contexts(self) -> set[TokenRun]:
        seen = collections.Counter(
            self._context(pair, at + 1) for pair in self.pairs for at in range(len(pair.tokens))
        )
        final = collections.Counter(self._context(pair, len(pair.tokens)) for pair in self.pairs)
        followed = collections.Counter(token for pair in self.pairs for token in pair.tokens[:-1])
        # The value of `TO` ends a clause, even if a `BODY` always comes after it.
        return {context for context in final if final[context] >= _LEAST_FINAL * seen[context]} | {
            (token, _VALUE)
            for token, count in followed.items()
            if seen[token, _VALUE] >= max(_FEWEST_VALUES, count / 2)
        }


def _candidates(pairs: Sequence[SaidTokens], endings: _Endings) -> set[str]:
    """Returns the tokens that stand where a meaning can end, and do not go on with a value."""
    counts = collections.Counter(token for pair in pairs for token in pair.tokens)
    is_unsaid = collections.defaultdict(list)
    for pair in pairs:
        for at, token in enumerate(pair.tokens[1:], start=1):
            if token not in endings.values and endings.allow(pair, at):
                is_unsaid[token].append(not pair.runs_through(at - 1, at, at + 1))
    return {
        token
        for token, votes in is_unsaid.items()
        if counts[token] >= _FEWEST_SIGHTINGS
        and sum(votes) >= max(2, _LEAST_UNSAID * len(votes), _LEAST_AFTER_AN_END * counts[token])
    }


def _dependents(meanings: Sequence[Sequence[SaidTokens]]) -> set[str]:
    """Returns the candidates that take no value and only follow one keyword, as `desc` does."""
    predecessors, has_value = collections.defaultdict(set), collections.defaultdict(list)
    for parts in meanings:
        for before, clause in itertools.pairwise(parts):
            keyword = clause.tokens[0]
            predecessors[keyword].add(before.tokens if before is parts[0] else before.tokens[:1])
            has_value[keyword].append(len(clause.tokens) > 1)
    return {k for k in predecessors if len(predecessors[k]) == 1 and not any(has_value[k])}


def _cut(pair: SaidTokens, keywords: Collection[str], endings: _Endings) -> list[SaidTokens]:
    edges = [0, *_starts(pair, keywords, endings), len(pair.tokens)]
    return [pair._replace(tokens=pair.tokens[a:b]) for a, b in itertools.pairwise(edges)]


def _starts(pair: SaidTokens, keywords: Collection[str], endings: _Endings) -> Iterator[int]:
    """Yields the place of each keyword, unless it is a word of a value, as in "the top hits"."""
    for at, token in enumerate(pair.tokens[1:], start=1):
        if token in keywords:
            start = at - 1 if endings.allow(pair, at) else at
            if not pair.runs_through(start, at, at + 2):
                yield at


def _folded(phrase: str) -> str:
    return f" {' '.join(map(text.folded, text.pieces(phrase)))} "
