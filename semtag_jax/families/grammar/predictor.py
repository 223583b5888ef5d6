"""Parses with an induced grammar, in NumPy."""

import collections
import dataclasses
import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from data_pipeline import saving
from data_pipeline.batches import Instance, Tags, Vocabularies
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.families.grammar import model, search
from semtag_jax.families.grammar.grammar import InducedGrammar
from semtag_jax.families.grammar.preprocessing import GrammarPreprocessor
from semtag_jax.families.grammar.rules import Alphabet, RuleTree
from semtag_jax.families.grammar.work import OutOfWorkError, Work
from semtag_jax.families.predictor import JAX_PACKAGES, AppliedRule, Candidate, Predictor, Weights
from semtag_jax.runs.folder import DamagedError, RunFolder

_STEPS_FOR_A_QUESTION = 1_000_000
# A meaning's probability is its share of those that are found, so a narrow beam would inflate it.
_LEAST_WIDTH = 4
_IMPOSSIBLE = -1000.0


@dataclasses.dataclass(frozen=True, eq=False)
class GrammarPredictor(Predictor):
    """`weights.parser` holds `model.scores`: the score of each rule in each place."""

    preprocessor_class = GrammarPreprocessor
    lengths = (1,)

    grammar: InducedGrammar

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        saved, (tagger, logits) = folder.vocabularies(), Weights.read(settings, folder)
        grammar = saving.from_json(saved["induced"], InducedGrammar)
        scores = model.scores(logits["params"])
        if scores.shape != (grammar.first_places[-1], len(grammar.rules)):
            raise DamagedError("the run's weights are for other rules. Copy the folder again.")
        return cls(settings, Vocabularies.from_json(saved), Weights(tagger, scores), grammar)

    @classmethod
    def search(
        cls, runs: Sequence[tuple[Self, Sequence[Instance]]], settings: DecodeSettings
    ) -> list[list[Candidate]]:
        """An ensemble takes the mean of its runs' probabilities."""
        return [
            _mean([run._candidates(question.words, settings) for run, _ in runs])[
                : settings.beam_size
            ]
            for question in runs[0][1]
        ]

    @property
    def packages(self) -> set[str]:
        return set(JAX_PACKAGES) if self.settings.has_tagger else set()

    def learned_rules(self) -> list[str]:
        rules = sorted(self.grammar.rules, key=lambda rule: (-rule.gaps, rule))
        return list(map(self.grammar.alphabet.show, rules))

    def _candidates(self, words: Sequence[str], settings: DecodeSettings) -> list[Candidate]:
        grammar = self.grammar.with_numerals(words)
        alphabet, width = grammar.alphabet, max(settings.beam_size, _LEAST_WIDTH)
        source, work = alphabet.encode(words), Work(_STEPS_FOR_A_QUESTION)
        try:
            meanings = search.meanings(grammar, self.weights.parser, source, work, width)
        except OutOfWorkError:
            return [_failure("the question has too many parses to search")]
        if not meanings:
            letters = {letter for rule in grammar.numbers for letter in rule.source}
            new = [w for w in dict.fromkeys(words) if alphabet.encode([w]) not in letters]
            cause = (
                f"no rule has: {' '.join(new)}" if new else "no rules join its words in this way"
            )
            return [_failure(f"the grammar cannot parse the question, as {cause}")]
        total = np.logaddexp.reduce([derived.score for derived in meanings])
        return [
            Candidate(
                alphabet.decode(meaning[: settings.max_length]),
                min(float(score - total), 0.0),
                finished=len(meaning) <= settings.max_length,
                tags=self._tags(tree, alphabet),
                derivation=_derivation(tree, alphabet),
                on_topic=0.0,  # Some rule explains each word.
            )
            for meaning, score, tree in meanings
        ]

    def _tags(self, tree: RuleTree, alphabet: Alphabet) -> Tags:
        """Each word has the first symbol of the rule that it is in."""
        tags: list[str | None] = [None] * tree.end
        for rule, start, end, _ in tree.nodes():
            symbols = (t for t in alphabet.decode(rule.target) if t in self.vocabularies.symbols)
            tags[start:end] = [next(symbols, None)] * (end - start)
        return tuple(tags)


def _failure(reason: str) -> Candidate:
    return Candidate((), _IMPOSSIBLE, objections=(reason,))


def _derivation(tree: RuleTree, alphabet: Alphabet) -> tuple[AppliedRule, ...]:
    return tuple(AppliedRule(alphabet.show(n.rule), n.start, n.end) for n in tree.nodes())


def _mean(beams: Sequence[Sequence[Candidate]]) -> list[Candidate]:
    """Merges the candidates of several runs, best first."""
    alike = collections.defaultdict(list)
    for beam in beams:
        for candidate in beam:
            alike[candidate.tokens].append(candidate)
    merged = (
        same[0]._replace(
            log_prob=float(np.logaddexp.reduce([c.log_prob for c in same])) - math.log(len(beams))
        )
        for same in alike.values()
    )
    return sorted(merged, key=lambda candidate: -candidate.log_prob)
