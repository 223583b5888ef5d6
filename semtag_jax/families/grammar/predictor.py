"""Parses with an induced grammar, in NumPy."""

import collections
import contextlib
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
from semtag_jax.families.grammar.search import DerivedMeaning
from semtag_jax.families.grammar.work import OutOfWorkError, Work
from semtag_jax.families.predictor import JAX_PACKAGES, AppliedRule, Candidate, Predictor, Weights
from semtag_jax.runs.folder import DamagedError, RunFolder

_STEPS_FOR_A_QUESTION = 1_000_000
# A meaning's probability is its share of those that are found, so a narrow beam would inflate it.
_LEAST_WIDTH = 4
# A question that runs out of steps is searched again with a beam that just shows any rival.
_NARROW_WIDTH = 2
# The best meaning is a toss-up unless it is this many times as likely as the second.
_LEAST_ODDS = 2.0
_IMPOSSIBLE = -1000.0
# Some rule explains each word, so only a type error puts a question off the topic.
_ON_TOPIC_IF_MISTYPED = math.log(1e-3)
_TIED = "the question has two meanings, and the training pairs hardly favour either"
_COPY_RULE = "any numeral → the same numeral"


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
        if scores.shape != grammar.shape:
            raise DamagedError("the run's weights are for other rules. Copy the folder again.")
        return cls(settings, Vocabularies.from_json(saved), Weights(tagger, scores), grammar)

    @classmethod
    def search(
        cls, runs: Sequence[tuple[Self, Sequence[Instance]]], settings: DecodeSettings
    ) -> list[list[Candidate]]:
        """An ensemble takes the mean of its runs' probabilities."""
        beams = (
            _mean([run._candidates(question.words, settings) for run, _ in runs])
            for question in runs[0][1]
        )
        return [beam[: settings.beam_size] for beam in beams]

    @property
    def packages(self) -> set[str]:
        return set(JAX_PACKAGES) if self.settings.has_tagger else set()

    def learned_rules(self) -> list[str]:
        grammar = self.grammar
        rules = sorted(set(grammar.rules) - set(grammar.copies), key=lambda r: (-r.gaps, r))
        return [*map(grammar.alphabet.show, rules), *([_COPY_RULE] if grammar.copies else [])]

    def _candidates(self, words: Sequence[str], settings: DecodeSettings) -> list[Candidate]:
        grammar = self.grammar.with_numerals(words)
        alphabet = grammar.alphabet
        try:
            meanings = self._meanings(grammar, alphabet.encode(words), settings)
        except OutOfWorkError:
            return [_failure("the question has too many parses to search")]
        if not meanings:
            return [_failure(_why_unparsed(grammar, words))]
        total = np.logaddexp.reduce([derived.score for derived in meanings])
        is_tied = len(meanings) > 1 and meanings[0].score - meanings[1].score < math.log(
            _LEAST_ODDS
        )
        candidates = []
        for meaning, score, tree in meanings:
            type_errors = _type_errors(grammar, tree, words)
            candidate = Candidate(
                alphabet.decode(meaning[: settings.max_length]),
                min(float(score - total), 0.0),
                finished=len(meaning) <= settings.max_length,
                tags=self._tags(tree, alphabet),
                objections=type_errors or ((_TIED,) if is_tied else ()),
                derivation=_derivation(tree, alphabet),
                on_topic=_ON_TOPIC_IF_MISTYPED if type_errors else 0.0,
            )
            candidates.append(candidate)
        return candidates

    def _meanings(
        self, grammar: InducedGrammar, source: str, settings: DecodeSettings
    ) -> list[DerivedMeaning]:
        scores, width = self.weights.parser, max(settings.beam_size, _LEAST_WIDTH)
        with contextlib.suppress(OutOfWorkError):
            return search.meanings(grammar, scores, source, Work(_STEPS_FOR_A_QUESTION), width)
        return search.meanings(grammar, scores, source, Work(_STEPS_FOR_A_QUESTION), _NARROW_WIDTH)

    def _tags(self, tree: RuleTree, alphabet: Alphabet) -> Tags:
        """Each word has the first symbol of the rule that it is in."""
        tags: list[str | None] = [None] * tree.end
        for rule, start, end, _ in tree.nodes():
            symbols = (t for t in alphabet.decode(rule.target) if t in self.vocabularies.symbols)
            tags[start:end] = [next(symbols, None)] * (end - start)
        return tuple(tags)


def _failure(reason: str) -> Candidate:
    return Candidate((), _IMPOSSIBLE, objections=(reason,))


def _why_unparsed(grammar: InducedGrammar, words: Sequence[str]) -> str:
    source = grammar.alphabet.encode(words)
    known = {letter for rule in grammar.rules_for(source) for letter in rule.source}
    new = dict.fromkeys(w for w, letter in zip(words, source, strict=True) if letter not in known)
    cause = f"no rule has: {' '.join(new)}" if new else "no rules join its words in this way"
    return f"the grammar cannot parse the question, as {cause}"


def _type_errors(grammar: InducedGrammar, tree: RuleTree, words: Sequence[str]) -> tuple[str, ...]:
    """A meaning's probability is relative, so an only parse has it all, however odd it is."""
    if not (misfit := grammar.misfit(tree)):
        return ()
    parent, filler = misfit
    phrase = " ".join(words[filler.start : filler.end])
    if parent is None:
        return (f'no training pair has a phrase like "{phrase}" as its whole question',)
    rule = grammar.alphabet.show(parent.rule)
    gap = f"#{parent.children.index(filler) + 1}"
    return (f'no training pair has a phrase like "{phrase}" as the {gap} of "{rule}"',)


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
