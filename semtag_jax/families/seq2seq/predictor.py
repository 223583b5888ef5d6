"""Searches with a trained seq2seq parser."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Self

import jax
import numpy as np
from jaxtyping import PyTree

from data_pipeline import InputError
from data_pipeline.batches import Arrays, Instance, Vocabularies
from data_pipeline.batches.encoding import SEPARATOR
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.families import token_search
from semtag_jax.families.ensemble import weights_must_fit
from semtag_jax.families.predictor import Candidate, Predictor, Weights
from semtag_jax.families.pretrained import PretrainedInput
from semtag_jax.families.seq2seq import constraints, network
from semtag_jax.families.seq2seq.grammar import Grammar
from semtag_jax.families.seq2seq.lstm import PROJECTED, LSTMDecoder
from semtag_jax.families.seq2seq.model import Seq2Seq
from semtag_jax.families.seq2seq.settings import Seq2SeqSettings
from semtag_jax.layers import inference
from semtag_jax.runs.folder import RunFolder


@dataclasses.dataclass(frozen=True, eq=False)
class Seq2SeqPredictor(Predictor):
    """`grammar` has the rules of `decode.constrained`. The oldest run folders lack it."""

    pretrained: PretrainedInput
    grammar: Grammar | None

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        weights, saved = Weights.load(settings, folder), folder.vocabularies()
        vocabularies = Vocabularies.from_json(saved)
        pretrained = PretrainedInput.load(settings, vocabularies, folder)
        grammar = Grammar(**saved["grammar"]) if saved.get("grammar") else None
        return cls(settings, vocabularies, weights, pretrained, grammar)

    @classmethod
    def search(
        cls, runs: Sequence[tuple[Self, Sequence[Instance]]], settings: DecodeSettings
    ) -> list[list[Candidate]]:
        first, questions = runs[0]
        members = [run._member(tagged) for run, tagged in runs]
        rules = first._rules if settings.constrained else None
        beams = token_search.search(members, questions, first.vocabularies, settings, rules)
        return [single(beam) for beam in beams] if first._joins_meanings else beams

    @property
    def searches_greedily(self) -> bool:
        return not self._joins_meanings

    def rules_out(self, pair: Instance) -> bool:
        return bool(self.grammar and self.grammar.violation(pair.words, pair.tokens))

    def attention(self, pairs: Sequence[Instance]) -> tuple[np.ndarray, PyTree]:
        inputs = zip(pairs, self._inputs(pairs), strict=True)
        rows = [self.vocabularies.parser_row(pair) | row for pair, row in inputs]
        return token_search.attention(self._model, self.weights.parser, rows)

    def _member(self, questions: Sequence[Instance]) -> inference.Member:
        has_cache = self._family_settings.decoder == "transformer"
        return inference.Member(
            self._model, self._search_params, self._inputs(questions), has_cache
        )

    def _inputs(self, questions: Sequence[Instance]) -> list[Arrays]:
        states = self.pretrained.states([question.words for question in questions])
        pairs = zip(questions, states, strict=True)
        return [self.vocabularies.parser_input(question) | state for question, state in pairs]

    @property
    def _joins_meanings(self) -> bool:
        return "concat" in self._family_settings.recombination

    @functools.cached_property
    def _family_settings(self) -> Seq2SeqSettings:
        return Seq2SeqSettings.of(self.settings)

    @functools.cached_property
    def _model(self) -> Seq2Seq:
        pretrained = self.pretrained.module(
            self.settings.stages[-1], self._family_settings.embedding_dropout
        )
        return network.build(self._family_settings, self.vocabularies, pretrained)

    @functools.cached_property
    def _search_params(self) -> PyTree:
        """An LSTM decoder's input weights are applied to every token's embedding once, here."""
        params = self.weights.parser
        if self._family_settings.decoder != "lstm":
            return params
        with weights_must_fit(KeyError, ValueError):
            table = LSTMDecoder.projected(params["params"]["decoder"], params["params"]["tokens"])
        return {**params, PROJECTED: jax.device_put({"decoder": table})}

    @functools.cached_property
    def _rules(self) -> constraints.Automaton:
        if not self.grammar:
            raise InputError(
                "decode.constrained needs a grammar, which this run folder lacks. "
                "Its training command adds one, without training again."
            )
        return constraints.automaton(self.grammar, self.vocabularies)


def single(beam: Sequence[Candidate]) -> list[Candidate]:
    """Drops the candidates that join several meanings, as `concat` does in training.

    If every candidate does, the first meaning of the best one is returned.
    """
    if whole := [candidate for candidate in beam if SEPARATOR not in candidate.tokens]:
        return whole
    tokens = beam[0].tokens
    return [Candidate(tokens[: tokens.index(SEPARATOR)], beam[0].log_prob)]
