"""Selects among greedy searches for a grammar, by how well each parses held-out pairs."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from data_pipeline.sampling import evenly_spaced
from semtag_jax.families.grammar import compression, induction, search
from semtag_jax.families.grammar.boundaries import Boundaries
from semtag_jax.families.grammar.grammar import InducedGrammar
from semtag_jax.families.grammar.induction import Induction
from semtag_jax.families.grammar.lexicon import STAND_INS, Lexicon
from semtag_jax.families.grammar.rules import Alphabet, Production
from semtag_jax.families.grammar.work import OutOfWorkError, Work

NEARLY_ALL = 0.95
_PAIRS_TO_LEARN_FROM, _MOST_HELD_OUT = 600, 100
_SEARCHES_KEPT = 2
# With fewer rare words than this, a search learns them about as fast by itself.
_FEWEST_WORDS_TO_FOLD = 20


class Stage(NamedTuple):
    """One round of a selection, after which at most two searches go on.

    Attributes:
        steps: The work that each search gets. Scoring it may take a quarter as much.
        least_accuracy: The selection ends here unless some search gets this share right.
    """

    steps: int
    least_accuracy: float = 0.0


class ScoredSearch(NamedTuple):
    """A search and how it did.

    Attributes:
        induction: The search, which can go on.
        lexicon: What its pairs were folded by.
        accuracy: The share of the held-out pairs that its rules parse right.
        is_finished: Whether it ran to its end.
    """

    induction: Induction
    lexicon: Lexicon
    accuracy: float
    is_finished: bool


def best_search(
    alphabet: Alphabet,
    pairs: Sequence[Production],
    searches: Sequence[tuple[Boundaries, int]],
    stages: Sequence[Stage],
) -> ScoredSearch:
    """Returns the search that parses the most pairs right. Fewer rules break a tie.

    Many rare words are first folded away. That hides what kind of word each one is, so unless it
    gives a search that is nearly always right, the searches run again with only numerals folded.

    Args:
        alphabet: That of the pairs.
        pairs: Distinct pairs.
        searches: The boundaries and the round size of each search.
        stages: They run in turn, until a search is nearly always right.
    """
    numerals = Lexicon.of_numerals(alphabet, pairs)
    words = numerals.with_rare_words(pairs)
    if len(words.tokens) - len(numerals.tokens) < _FEWEST_WORDS_TO_FOLD:
        return _best_with(numerals, alphabet, pairs, searches, stages)
    best = _best_with(words, alphabet, pairs, searches, stages)
    if best.accuracy >= NEARLY_ALL:
        return best
    return min(best, _best_with(numerals, alphabet, pairs, searches, stages), key=_rank)


def training_pairs(alphabet: Alphabet, folded: Sequence[Production], size: int) -> list[Production]:
    """Returns a sample of some folded pairs, after rules such as ⟨A, A⟩ and ⟨17, 17⟩.

    A search would not find those by itself, since they save no length if they have only one use.
    """
    sample = induction.sample(folded, size)
    copied = {letter for pair in sample for letter in pair.source if letter in pair.target}
    copied &= alphabet.numerals.union(STAND_INS)
    return [*(Production(letter, letter) for letter in sorted(copied)), *sample]


def _best_with(
    lexicon: Lexicon,
    alphabet: Alphabet,
    pairs: Sequence[Production],
    searches: Sequence[tuple[Boundaries, int]],
    stages: Sequence[Stage],
) -> ScoredSearch:
    held_out = dict.fromkeys(evenly_spaced(pairs[4::5], _MOST_HELD_OUT))
    tests = [lexicon.fold(pair).pair for pair in held_out]
    others = [lexicon.fold(pair).pair for pair in pairs if pair not in held_out]
    train = training_pairs(alphabet, others, _PAIRS_TO_LEARN_FROM)
    for steps, least_accuracy in stages:
        scored = []
        for boundaries, round_size in searches:
            greedy = Induction(boundaries, round_size)
            is_finished = greedy.extend(train, Work(steps))
            accuracy = _accuracy(alphabet, greedy, tests, Work(steps // 4))
            scored.append(ScoredSearch(greedy, lexicon, accuracy, is_finished))
        scored.sort(key=_rank)
        best = scored[0]
        if not least_accuracy <= best.accuracy < NEARLY_ALL:
            break
        kept = (s.induction for s in scored[:_SEARCHES_KEPT] if s.accuracy >= best.accuracy / 2)
        searches = [(greedy.boundaries, greedy.round_size) for greedy in kept]
    return best


def _rank(scored: ScoredSearch) -> tuple[float, ...]:
    rules = scored.induction.rules
    return -scored.accuracy, not scored.is_finished, len(rules), sum(map(compression.length, rules))


def _accuracy(
    alphabet: Alphabet, greedy: Induction, pairs: Sequence[Production], work: Work
) -> float:
    grammar, right = InducedGrammar(alphabet, tuple(greedy.rules)), 0
    scores = grammar.counted_scores(greedy.current_trees().values())
    with contextlib.suppress(OutOfWorkError):
        for pair in pairs:
            best = search.meanings(grammar, scores, pair.source, work, width=1)
            right += any(derived.meaning == pair.target for derived in best)
    return right / max(len(pairs), 1)
