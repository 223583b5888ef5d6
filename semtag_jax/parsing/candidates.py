"""From the tokens that a search found to parses: written out, checked and ranked."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from ml_collections import ConfigDict

from data_pipeline.batches.encoding import Instance, Tags, Vocabularies
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.errors import MeaningError
from data_pipeline.formalisms.tree import Tree
from data_pipeline.linking import Reading
from semtag_jax.decoding import counts, reranking
from semtag_jax.decoding.inference import Hypothesis
from semtag_jax.parsing.guide import Guide


@dataclasses.dataclass(frozen=True)
class Parse:
    """One answer to one question.

    Attributes:
        meaning: In the notation of the training pairs. Empty if the question could not be read.
        words: The question's words as typed. A linked name is one word.
        tags: The symbol of each word, or None.
        score: The log-probability of the meaning and of its entity links, over the meaning's
            length to the power `decode.length_penalty`. None if the question could not be read.
        error: Why the meaning is not valid, or None.
        truncated: Whether decoding was stopped at `decode.max_length`.
        unknown_words: The words that training never saw.
        alternatives: The next best parses, when more than one was asked for.
        confidence: An estimate of the probability that the meaning is right. 0 if it is not valid.
    """

    meaning: str = ""
    words: tuple[str, ...] = ()
    tags: Tags = ()
    score: float | None = None
    error: str | None = None
    truncated: bool = False
    unknown_words: tuple[str, ...] = ()
    alternatives: tuple["Parse", ...] = ()
    confidence: float = 0.0

    @property
    def valid(self) -> bool:
        """Whether the meaning is whole, well formed, and names only entities of the question."""
        return self.error is None


class Candidate(NamedTuple):
    """A parse that has not been ranked yet."""

    parse: Parse
    features: reranking.Features


@dataclasses.dataclass(frozen=True)
class Judge:
    """Checks and ranks by `settings`, the `decode` section of a config."""

    settings: ConfigDict
    preprocessor: Preprocessor
    vocabularies: Vocabularies
    guide: Guide

    def candidates(
        self, reading: Reading, tag_probs: np.ndarray | None, hypotheses: Sequence[Hypothesis]
    ) -> list[Candidate]:
        question = self.preprocessor.question(reading)
        model = self.guide.count_model if self.settings.count_model else None
        expected = model.expected(reading.words) if model else None
        return [self._candidate(reading, question, tag_probs, expected, h) for h in hypotheses]

    def _candidate(
        self,
        reading: Reading,
        question: Instance,
        tag_probs: np.ndarray | None,
        expected: Mapping[str, float] | None,
        hypothesis: Hypothesis,
    ) -> Candidate:
        vocabularies = self.vocabularies
        tokens = vocabularies.written(hypothesis.ids, question)
        meaning = self.preprocessor.write(tokens, reading.constants)
        mentioned = {vocabularies.markers.get(token) for token in tokens}
        unused = set(vocabularies.markers.values()).intersection(reading.words) - mentioned
        log_prob = hypothesis.log_prob + reading.log_prior
        features = reranking.Features(log_prob, len(tokens), unused_entities=len(unused))
        if expected is not None:
            # The model expects no word that training lacks, so it would cut copied names short.
            known = [token for token in tokens if token in vocabularies.tokens]
            features = features._replace(misfit=counts.misfit(expected, known))
        error = None
        try:
            parsed = self._checked(meaning, tokens, reading, hypothesis.finished)
            if tag_probs is not None:
                symbols = self.preprocessor.symbols(parsed, tokens)
                ids = vocabularies.symbols.encode(symbols, question.columns)
                features = features._replace(**reranking.agreement(tag_probs, ids))
        except MeaningError as fault:
            error = str(fault)
        words = zip(reading.words, reading.surface, strict=True)
        untagged = (None,) * len(reading.words)
        parse = Parse(
            meaning=meaning,
            words=reading.surface,
            tags=untagged if tag_probs is None else vocabularies.best_tags(tag_probs, question),
            score=log_prob / (len(tokens) + 1) ** self.settings.length_penalty,
            error=error,
            truncated=not hypothesis.finished,
            unknown_words=tuple(typed for word, typed in words if word not in vocabularies.words),
            confidence=0.0 if error else math.exp(log_prob),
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
