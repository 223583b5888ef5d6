"""From the tokens that a search found to parses: written out, checked and ranked."""

import bisect
import dataclasses
import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from data_pipeline import MeaningError
from data_pipeline.batches import Preprocessor, Vocabularies
from data_pipeline.entities import Reading
from data_pipeline.execution import tables
from data_pipeline.formalisms import Tree
from semtag_jax.config import DecodeSettings
from semtag_jax.families import Guess
from semtag_jax.families.backend import Findings
from semtag_jax.prediction import counts, reranking
from semtag_jax.prediction.confidence import unexplained_words
from semtag_jax.prediction.guide import Guide
from semtag_jax.prediction.parse import Candidate, Parse, Verdict

# How much less likely a query is if it finds no row, and for each warning that it has.
_MISFIT = 0.1


def score(reading: Reading, guess: Guess, settings: DecodeSettings) -> float:
    """Returns log p(meaning, reading) / length^α, where the length counts the end."""
    return (guess.log_prob + reading.log_prior) / (len(guess.tokens) + 1) ** settings.length_penalty


@dataclasses.dataclass(frozen=True)
class Judge:
    """Checks and ranks the guesses of a search."""

    settings: DecodeSettings
    preprocessor: Preprocessor
    vocabularies: Vocabularies
    guide: Guide

    def candidates(self, reading: Reading, findings: Findings) -> Iterator[Candidate]:
        """Yields them in order of score. Without reranking, most are never needed."""
        vocabularies, (tag_probs, guesses) = self.vocabularies, findings
        question = self.preprocessor.question(reading)
        model = self.guide.count_model if self.settings.count_model else None
        expected = model.expected(reading.words) if model else None
        entities = set(vocabularies.markers.values()).intersection(reading.words)
        words = zip(reading.words, reading.surface, strict=True)
        unknown = tuple(typed for word, typed in words if word not in vocabularies.words)
        untagged = (None,) * len(reading.words)
        tags = untagged if tag_probs is None else vocabularies.best_tags(tag_probs, question)

        scored = ((guess, score(reading, guess, self.settings)) for guess in guesses)
        for guess, own in sorted(scored, key=lambda pair: (not pair[0].finished, -pair[1])):
            tokens, log_prob = guess.tokens, guess.log_prob + reading.log_prior
            meaning = self.preprocessor.write(tokens, reading.constants)
            unused = entities.difference(map(vocabularies.markers.get, tokens))
            features = reranking.Features(log_prob, len(tokens), unused_entities=len(unused))
            if expected is not None:
                # The model expects no word that training lacks, so it would cut copied names short.
                known = [token for token in tokens if token in vocabularies.tokens]
                features = features._replace(misfit=counts.misfit(expected, known))
            error = parsed = data = None
            try:
                parsed = self._checked(meaning, tokens, reading, guess.finished)
                data = self.preprocessor.formalism.data(parsed)
            except MeaningError as fault:
                error = str(fault)
            if parsed and tag_probs is not None:
                symbols = self.preprocessor.symbols(parsed, tokens)
                ids = vocabularies.symbols.encode(symbols, question.columns)
                features = features._replace(**reranking.agreement(tag_probs, ids))
            linked = {span for token, span in reading.spans.items() if token in tokens}
            named = self.preprocessor.named(meaning)
            parse = Parse(
                meaning=named,
                guess=named,
                words=reading.surface,
                tags=guess.tags or tags,
                score=own,
                error=error,
                truncated=not guess.finished,
                unknown_words=unknown,
                confidence=0.0 if error else math.exp(log_prob),
                spans=tuple(sorted({*guess.spans, *linked}, key=lambda span: span.start)),
                data=data,
                arcs=guess.arcs,
                warnings=guess.warnings,
            )
            yield Candidate(parse, features, reading, tokens, parsed, guess.objections)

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

    def ranked(self, candidates: Iterable[Candidate], count: int) -> list[Candidate]:
        """Returns the first few, with the parser's or the reranker's own confidence."""
        if self.settings.rerank:
            candidates = list(candidates)
            if valid := [candidate for candidate in candidates if candidate.parse.valid]:
                shares = reranking.probabilities(self.guide.weights, [c.features for c in valid])
                places = np.argsort(-shares[:-1], kind="stable")
                candidates = (valid[at].amended(confidence=float(shares[at])) for at in places)
        if self.settings.read_cells:
            return _by_their_rows(map(self._doubted, sorted(candidates, key=_surest_first)), count)[
                :count
            ]
        return list(map(self._doubted, itertools.islice(candidates, count)))

    def _doubted(self, candidate: Candidate) -> Candidate:
        if not candidate.tree:
            return candidate
        doubts, objections = self.preprocessor.faults(candidate.reading, candidate.tree)
        candidate = candidate.amended(warnings=(*candidate.parse.warnings, *doubts))
        return candidate._replace(objections=(*objections, *candidate.objections))

    def best(self, candidates: Iterable[Candidate], count: int) -> Verdict:
        """Judges the first parse, which has the next `count` − 1 as its alternatives."""
        first, *others = self.ranked(candidates, count)
        calibration = self.guide.calibration
        if calibration and self.settings.calibrate and first.parse.valid:
            before, after = first.parse.confidence, calibration.confidence(first)
            # The others keep their order, and take no more than the first leaves.
            scale = after / before if after < before else (1 - after) / max(1 - before, 1e-9)
            first = first.amended(confidence=after)
            others = [each.amended(confidence=scale * each.parse.confidence) for each in others]
        first = first.amended(alternatives=tuple(other.parse for other in others))
        return Verdict(first.parse, self._objection(first))

    def _objection(self, candidate: Candidate) -> str | None:
        parse, threshold = candidate.parse, self.settings.min_confidence
        if not threshold:
            return None
        if parse.error or candidate.objections:
            return parse.error or "; ".join(candidate.objections)
        if parse.confidence >= threshold:
            return None
        reason = (
            f"the confidence, {parse.confidence:.3g}, is below decode.min_confidence ({threshold})"
        )
        if unknown := unexplained_words(candidate):
            reason += f", and training never saw: {' '.join(unknown)}"
        return reason


def _surest_first(candidate: Candidate) -> float:
    return -candidate.parse.confidence


def _by_their_rows(candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    """Execution-guided decoding (Wang et al. 2018), with penalties in place of its filter.

    The candidates come in order of confidence, and only those that may reach the first `count` run.
    """
    weighed: list[Candidate] = []
    for candidate in candidates:
        parse, table = candidate.parse, candidate.reading.table
        if weighed[count - 1 :] and weighed[count - 1].parse.confidence >= parse.confidence:
            break
        try:
            is_empty = bool(
                parse.valid and table and table.rows and not tables.finds_rows(parse.meaning, table)
            )
            confidence = parse.confidence * _MISFIT ** (is_empty + len(parse.warnings))
        except MeaningError:
            confidence = 0.0
        bisect.insort(weighed, candidate.amended(confidence=confidence), key=_surest_first)
    return weighed


def distinct(readings: Iterable[Iterable[Candidate]]) -> Iterator[Candidate]:
    """Merges the candidates of a question's readings, and yields the best for each meaning."""
    seen = set()
    for each in heapq.merge(*readings, key=lambda c: (c.parse.truncated, -(c.parse.score or 0))):
        if each.parse.meaning not in seen:
            seen.add(each.parse.meaning)
            yield each
