"""Turns a search's candidates into parses: writes each out, checks it, and ranks them."""

import bisect
import contextlib
import dataclasses
import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from data_pipeline import InputError, MeaningError
from data_pipeline.batches import Preprocessor, Tags, Vocabularies
from data_pipeline.entities import Reading
from data_pipeline.execution import tables
from data_pipeline.formalisms import Tree, tree
from semtag_jax.config import DecodeSettings
from semtag_jax.families.predictor import Candidate
from semtag_jax.prediction import call_checks, counts, reranking
from semtag_jax.prediction.confidence import unexplained_words
from semtag_jax.prediction.context import ParseInContext
from semtag_jax.prediction.parse import Parse
from semtag_jax.prediction.ranker_models import RankerModels

# How much less likely a query is if it finds no row, and for each warning that it has.
_MISFIT = 0.1
_LEAST_ON_TOPIC = 0.1
_OFF_TOPIC = "the question is unlike any in training"

# The candidates for each reading of one question.
SearchResult = Sequence[tuple[Reading, Sequence[Candidate]]]


def score(reading: Reading, candidate: Candidate, settings: DecodeSettings) -> float:
    """Returns log p(meaning, reading) / length^α, where the length counts the end."""
    length = len(candidate.tokens) + 1
    return (candidate.log_prob + reading.log_prior) / length**settings.length_penalty


@dataclasses.dataclass(frozen=True)
class Ranker:
    """`unranked` writes out the candidates of one question, and `best` chooses among them."""

    settings: DecodeSettings
    preprocessor: Preprocessor
    vocabularies: Vocabularies
    models: RankerModels

    def unranked(self, beams: SearchResult | InputError) -> Iterable[ParseInContext]:
        """Returns a parse for each distinct meaning, or one that says why the question is unread.

        They come lazily and in order of score. Without reranking, most are never needed.
        """
        if isinstance(beams, InputError):
            return [ParseInContext(Parse(error=str(beams)))]
        return _distinct(self._parses(reading, beam) for reading, beam in beams)

    def _parses(self, reading: Reading, beam: Sequence[Candidate]) -> Iterator[ParseInContext]:
        tags: Tags = (None,) * len(reading.words)
        columns: Sequence[str] = ()
        if (tag_probs := beam[0].tag_probs) is not None:
            question = self.preprocessor.question(reading)
            tags, columns = self.vocabularies.best_tags(tag_probs, question), question.columns
        unexplained = beam[0].unexplained
        unknown = tuple(
            typed
            for at, (word, typed) in enumerate(zip(reading.words, reading.surface, strict=True))
            if word not in self.vocabularies.words and (unexplained is None or at in unexplained)
        )
        blank = Parse(words=reading.surface, tags=tags, unknown_words=unknown)
        count_model = self.models.count_model if self.settings.count_model else None
        expected = count_model.expected(reading.words) if count_model else None
        for candidate in sorted(
            beam, key=lambda c: (not c.finished, -score(reading, c, self.settings))
        ):
            parse, meaning = self._written(blank, reading, candidate)
            features = self._features(reading, candidate, parse, meaning, expected, columns)
            yield ParseInContext(
                parse,
                features,
                reading,
                candidate.tokens,
                meaning,
                candidate.objections,
                sources=candidate.sources,
                on_topic=candidate.on_topic,
            )

    def best(self, parses: Iterable[ParseInContext], count: int) -> Parse:
        """Returns the first parse, with the next `count` − 1 as its alternatives.

        It has any `objection`, and is not yet declined.
        """
        first, *others = self.ranked(parses, count)
        if self.models.calibration and first.parse.valid:
            before, after = first.parse.confidence, self.models.calibration.confidence(first)
            # The others keep their order, and take no more than the first leaves.
            scale = after / before if after < before else (1 - after) / max(1 - before, 1e-9)
            first = first.amended(confidence=after)
            others = [other.amended(confidence=scale * other.parse.confidence) for other in others]
        if self.settings.min_confidence:
            others = [other for other in others if other.is_callable]
        if _is_off_topic(first):  # No application should ask "which gate?" after "hello".
            first = first.amended(missing=())
        alternatives = tuple(other.parse for other in others)
        return first.amended(alternatives=alternatives, objection=self._objection(first)).parse

    def ranked(self, parses: Iterable[ParseInContext], count: int) -> list[ParseInContext]:
        """Returns the first few, with the parser's or the reranker's own confidence."""
        if self.settings.rerank:
            parses = self._reranked(list(parses))
        if self.settings.read_cells:
            return _by_their_rows(map(self._checked, sorted(parses, key=_surest_first)), count)
        return [self._checked(parse) for parse in itertools.islice(parses, count)]

    def _written(
        self, blank: Parse, reading: Reading, candidate: Candidate
    ) -> tuple[Parse, Tree | None]:
        """Returns a candidate in the user's notation, and its tree if it is valid."""
        guess, meaning, error = self._read(reading, candidate)
        error, data = self._incompleteness(reading, candidate) or error, None
        if meaning and not error:
            try:
                self._check_schema(guess)
                data = self.preprocessor.formalism.data(meaning)
            except MeaningError as fault:
                error = str(fault)
        if meaning and (named := self.preprocessor.named(meaning)) is not meaning:
            guess = self._printed(named)
        linked = {span for token, span in reading.spans.items() if token in candidate.tokens}
        parse = blank.replaced(
            meaning=guess,
            guess=guess,
            tags=candidate.tags or blank.tags,
            score=score(reading, candidate, self.settings),
            error=error,
            truncated=not candidate.finished,
            confidence=0.0 if error else math.exp(candidate.log_prob + reading.log_prior),
            spans=tuple(sorted({*candidate.spans, *linked}, key=lambda span: span.start)),
            data=data,
            arcs=candidate.arcs,
            warnings=candidate.warnings,
            missing=candidate.missing,
            derivation=candidate.derivation,
        )
        return parse, None if error else meaning

    def _read(self, reading: Reading, candidate: Candidate) -> tuple[str, Tree | None, str | None]:
        """Returns a candidate's text with its constants, and then its tree or why it has none."""
        if candidate.objections and not candidate.tokens:
            return "", None, "; ".join(candidate.objections)
        if candidate.meaning:
            with contextlib.suppress(MeaningError):  # A constant may not fit its marker's place.
                meaning = self.preprocessor.unlinked(candidate.meaning, reading.constants)
                return self._printed(meaning), meaning, None
        # A decoder may write anything, such as a name in pieces, so its text is what is parsed.
        text = self.preprocessor.write(candidate.tokens, reading.constants)
        try:
            return text, self.preprocessor.parse(text), None
        except MeaningError as error:
            return text, None, f"the meaning is malformed: {error}"

    def _printed(self, meaning: Tree) -> str:
        return self.preprocessor.formalism.write(tree.tokens(meaning))

    def _incompleteness(self, reading: Reading, candidate: Candidate) -> str | None:
        """Returns an error if it is cut short, or has a marker that the question lacks."""
        if not candidate.finished:
            return f"decoding stopped at decode.max_length ({self.settings.max_length} tokens)"
        markers = self.vocabularies.markers
        for token in candidate.tokens:
            if token in markers and markers[token] not in reading.words:
                return f"the meaning needs an entity ({token}) that was not found in the question"
        return None

    def _check_schema(self, query: str) -> None:
        if self.settings.rerank and self.models.schema:
            self.models.schema.check(query, self.vocabularies.markers.values())

    def _features(
        self,
        reading: Reading,
        candidate: Candidate,
        parse: Parse,
        meaning: Tree | None,
        expected_counts: Mapping[str, float] | None,
        columns: Sequence[str],
    ) -> reranking.Features:
        vocabularies, tokens = self.vocabularies, candidate.tokens
        entities = set(vocabularies.markers.values()).intersection(reading.words)
        unused = entities.difference(map(vocabularies.markers.get, tokens))
        log_prob = candidate.log_prob + reading.log_prior
        features = reranking.Features(log_prob, len(tokens), unused_entities=len(unused))
        if expected_counts is not None:
            # The model expects no word that training lacks, so it would cut copied names short.
            known = [token for token in tokens if token in vocabularies.tokens]
            features = features._replace(misfit=counts.misfit(expected_counts, known))
        if meaning and candidate.tag_probs is not None:
            ids = vocabularies.symbols.encode(self.preprocessor.symbols(meaning, tokens), columns)
            features = features._replace(**reranking.agreement(candidate.tag_probs, ids))
        if meaning and self.settings.rerank and self.models.types:
            features = features._replace(type_faults=self.models.types.faults(parse.meaning))
        return features

    def _reranked(self, parses: Sequence[ParseInContext]) -> Iterable[ParseInContext]:
        """Keeps only the valid parses, if there are any."""
        if not (valid := [parse for parse in parses if parse.parse.valid]):
            return parses
        *shares, _ = reranking.probabilities(self.models.weights, [p.features for p in valid])
        order = np.argsort(np.negative(shares), kind="stable")
        return (valid[place].amended(confidence=float(shares[place])) for place in order)

    def _checked(self, parse: ParseInContext) -> ParseInContext:
        """Adds what comparing the meaning with the question's words and any schema shows."""
        if not parse.tree:
            return parse
        doubts, objections, weak = self.preprocessor.faults(
            parse.reading, parse.tree, parse.sources
        )
        names = parse.reading.situation.names
        faults = call_checks.check(parse.tree, self.preprocessor, names, parse.parse.missing)
        parse = parse.amended(warnings=(*parse.parse.warnings, *doubts), missing=faults.missing)
        return parse._replace(
            objections=(*faults.objections, *objections, *parse.objections),
            excused=weak if parse.on_topic is not None else (),
            is_callable=not faults.objections,
        )

    def _objection(self, first: ParseInContext) -> str | None:
        """Returns the reason to decline, if there is one. A threshold of 0 turns every check off.

        The second parse never takes the place of a first that fails: the parser thought it wrong.
        """
        parse, threshold = first.parse, self.settings.min_confidence
        if not threshold:
            return None
        is_barred = any(objection not in first.excused for objection in first.objections)
        if not (parse.error or is_barred) and parse.confidence >= threshold:
            return None
        if _is_off_topic(first) and first.objections:
            return "; ".join([_OFF_TOPIC, *first.objections])
        if parse.error or first.objections:
            return parse.error or "; ".join(first.objections)
        reason = (
            f"the confidence, {parse.confidence:.3g}, is below decode.min_confidence ({threshold})"
        )
        if first.on_topic is not None:
            return f"{reason}, as {_OFF_TOPIC}" if _is_off_topic(first) else reason
        if unknown := unexplained_words(first):
            reason += f", and training never saw: {' '.join(unknown)}"
        return reason


def _is_off_topic(parse: ParseInContext) -> bool:
    return parse.on_topic is not None and parse.on_topic < math.log(_LEAST_ON_TOPIC)


def _distinct(readings: Iterable[Iterable[ParseInContext]]) -> Iterator[ParseInContext]:
    """Merges the parses of a question's readings, and yields the best for each meaning."""
    meanings = set()
    for parse in heapq.merge(*readings, key=lambda p: (p.parse.truncated, -(p.parse.score or 0))):
        if parse.parse.meaning not in meanings:
            meanings.add(parse.parse.meaning)
            yield parse


def _surest_first(parse: ParseInContext) -> float:
    return -parse.parse.confidence


def _by_their_rows(parses: Iterable[ParseInContext], count: int) -> list[ParseInContext]:
    """Execution-guided decoding (Wang et al. 2018), with penalties in place of its filter.

    The parses come in order of confidence, and only those that may reach the first `count` are run.
    """
    weighed: list[ParseInContext] = []
    for in_context in parses:
        parse, table = in_context.parse, in_context.reading.table
        if len(weighed) >= count and weighed[count - 1].parse.confidence >= parse.confidence:
            break
        try:
            is_empty = bool(
                parse.valid and table and table.rows and not tables.finds_rows(parse.meaning, table)
            )
            confidence = parse.confidence * _MISFIT ** (is_empty + len(parse.warnings))
        except MeaningError:
            confidence = 0.0
        bisect.insort(weighed, in_context.amended(confidence=confidence), key=_surest_first)
    return weighed[:count]
