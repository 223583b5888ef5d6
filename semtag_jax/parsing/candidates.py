"""From the tokens that a search found to parses: written out, checked and ranked."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from data_pipeline import MeaningError
from data_pipeline.batches import Instance, Preprocessor, Vocabularies
from data_pipeline.formalisms import Tree
from data_pipeline.linking import Reading
from semtag_jax.config import DecodeSettings
from semtag_jax.decoding import counts, reranking
from semtag_jax.families import Guess
from semtag_jax.families.backend import Findings
from semtag_jax.parsing.guide import Guide
from semtag_jax.parsing.parse import Parse


class Candidate(NamedTuple):
    """A parse that has not been ranked yet."""

    parse: Parse
    features: reranking.Features


@dataclasses.dataclass(frozen=True)
class Judge:
    """Checks and ranks the guesses of a search."""

    settings: DecodeSettings
    preprocessor: Preprocessor
    vocabularies: Vocabularies
    guide: Guide

    def candidates(self, reading: Reading, findings: Findings) -> list[Candidate]:
        tag_probs, guesses = findings
        question = self.preprocessor.question(reading)
        model = self.guide.count_model if self.settings.count_model else None
        expected = model.expected(reading.words) if model else None
        return [self._candidate(reading, question, tag_probs, expected, g) for g in guesses]

    def _candidate(
        self,
        reading: Reading,
        question: Instance,
        tag_probs: np.ndarray | None,
        expected: Mapping[str, float] | None,
        guess: Guess,
    ) -> Candidate:
        vocabularies, tokens = self.vocabularies, guess.tokens
        meaning = self.preprocessor.write(tokens, reading.constants)
        mentioned = {vocabularies.markers.get(token) for token in tokens}
        unused = set(vocabularies.markers.values()).intersection(reading.words) - mentioned
        log_prob = guess.log_prob + reading.log_prior
        features = reranking.Features(log_prob, len(tokens), unused_entities=len(unused))
        if expected is not None:
            # The model expects no word that training lacks, so it would cut copied names short.
            known = [token for token in tokens if token in vocabularies.tokens]
            features = features._replace(misfit=counts.misfit(expected, known))
        error = data = None
        try:
            parsed = self._checked(meaning, tokens, reading, guess.finished)
            data = self.preprocessor.formalism.data(parsed)
            if tag_probs is not None:
                symbols = self.preprocessor.symbols(parsed, tokens)
                ids = vocabularies.symbols.encode(symbols, question.columns)
                features = features._replace(**reranking.agreement(tag_probs, ids))
        except MeaningError as fault:
            error = str(fault)
        words = zip(reading.words, reading.surface, strict=True)
        untagged = (None,) * len(reading.words)
        tags = untagged if tag_probs is None else vocabularies.best_tags(tag_probs, question)
        linked = {span for token, span in reading.spans.items() if token in tokens}
        parse = Parse(
            meaning=self.preprocessor.named(meaning),
            words=reading.surface,
            tags=guess.tags or tags,
            score=log_prob / (len(tokens) + 1) ** self.settings.length_penalty,
            error=error,
            truncated=not guess.finished,
            unknown_words=tuple(typed for word, typed in words if word not in vocabularies.words),
            confidence=0.0 if error else math.exp(log_prob),
            spans=tuple(sorted({*guess.spans, *linked}, key=lambda span: span.start)),
            data=data,
            arcs=guess.arcs,
            warnings=guess.warnings,
        )
        return Candidate(parse, features)

    def _checked(self, meaning: str, tokens: Sequence[str], reading: Reading, ended: bool) -> Tree:
        if not ended:
            limit = self.settings.max_length
            raise MeaningError(f"decoding stopped at decode.max_length ({limit} tokens)")
        markers = self.vocabularies.markers
        for token in tokens:
            if token in markers and markers[token] not in reading.words:
                raise MeaningError(
                    f"the meaning needs an entity ({token}) that was not found in the question"
                )
        try:
            parsed = self.preprocessor.parse(meaning)
        except MeaningError as error:
            raise MeaningError(f"the meaning is malformed: {error}") from error
        if self.settings.rerank and self.guide.schema:
            self.guide.schema.check(meaning, markers.values())
        return parsed

    def best(self, candidates: Sequence[Candidate], count: int) -> Parse:
        """Returns the first parse, with the next `count` − 1 as its alternatives."""
        parses = [candidate.parse for candidate in candidates]
        valid = [candidate for candidate in candidates if candidate.parse.valid]
        if self.settings.rerank and valid:
            shares = reranking.probabilities(self.guide.weights, [c.features for c in valid])
            parses = [
                dataclasses.replace(valid[place].parse, confidence=float(shares[place]))
                for place in np.argsort(-shares[:-1], kind="stable")
            ]
        return dataclasses.replace(parses[0], alternatives=tuple(parses[1:count]))


def distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Returns the best-scoring candidate for each meaning, in order of score."""
    found: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda c: (c.parse.truncated, -(c.parse.score or 0))):
        found.setdefault(candidate.parse.meaning, candidate)
    return list(found.values())
