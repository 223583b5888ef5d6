"""Cuts a question into words, and finds the cells, numbers, periods and patterns among them."""

import dataclasses
import datetime
import functools
import itertools
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from data_pipeline.text import Extent
from data_pipeline.values import Reader, cues, mentions, periods, query_words
from data_pipeline.values.numerals import ORDINALS
from data_pipeline.values.periods import Period
from data_pipeline.values.scanning import FoldedRequest, overlap
from semtag_jax.families.clauses import naming, query
from semtag_jax.families.clauses.cells import CellIndex
from semtag_jax.families.clauses.question import QuestionWord, ReadQuestion, SaidValue, stems_of
from semtag_jax.families.clauses.schema import DatabaseSchema
from semtag_jax.families.clauses.word_vectors import WordCosines

_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]+"|“[^”]+”|'[^']+'|‘[^']+')(?!\w)""")
_FORM_WITH_A_UNIT, _DIGITS = re.compile(r"\w+:[a-z]+"), re.compile(r"-?[\d.]+")
_PREFIXED_NAME = re.compile(r"\b[odl]'[^\W\d]{3,}")
# A word with such a cosine and the same first letters is a form of a cell, as "Swiss" is.
_LEAST_COSINE_OF_A_FORM = 0.68
_MOST_WORDS_IN_A_PART = 4
# Any further values stay unexplained, which bounds the time that a question can take.
_MOST_VALUES = 12


class _Pattern(NamedTuple):
    """A key of `query.WILDCARDS`, and the run of words that is its text."""

    operator: str
    start: int
    end: int


@dataclasses.dataclass(frozen=True, eq=False)
class QuestionReader:
    """Reads questions about one database.

    Attributes:
        schema: The database's tables and keys.
        cells: Its texts.
        reader: How the questions write numbers and dates.
        cosines: The encoder's, if the run has one.
        ordinary: The keys of the words that were no form of a cell in training.
    """

    schema: DatabaseSchema
    cells: CellIndex
    reader: Reader
    cosines: WordCosines | None
    ordinary: Container[str]

    def read(self, pieces: Sequence[str], now: datetime.datetime | None) -> ReadQuestion:
        request = FoldedRequest(pieces)
        words = _words(request, self._whole_values(pieces, request, now))
        words = self._with_patterns(pieces, request, words)
        words = self._with_parts(pieces, words)
        self._encode_together(words)
        words = [part for word in words for part in self._other_form(word)]
        draft = ReadQuestion(pieces, words)
        words = [self._name_or_superlative(draft, at) for at in range(len(words))]
        words = _with_lists(request, words)
        for at in [at for at, word in enumerate(words) if word.value][_MOST_VALUES:]:
            words[at] = dataclasses.replace(words[at], value=None)
        return ReadQuestion(pieces, words, now.date() if now else None)

    @functools.cached_property
    def _name_stems(self) -> frozenset[str]:
        names = (f"{column.table} {column.name}" for column in self.schema.columns.values())
        return frozenset().union(*map(stems_of, names))

    def _is_common(self, word: str) -> bool:
        """Returns whether a word is a filler, asks for an operator, or is in the schema's names."""
        is_cue = query_words.senses(word) or query_words.weak_senses(word)
        return bool(is_cue or query_words.is_filler(word) or cues.key(word) in self._name_stems)

    def _is_free(self, word: QuestionWord) -> bool:
        return not word.value and not self._is_common(word.text)

    def _whole_values(
        self, pieces: Sequence[str], request: FoldedRequest, now: datetime.datetime | None
    ) -> dict[Extent, SaidValue]:
        values = dict(self._numbers(pieces, request, now))
        for period in periods.find(self.reader, pieces, now):
            values[period.span] = dataclasses.replace(
                values.get(period.span, SaidValue()), period=period
            )
        for born in self._ages(pieces, now):
            values[born.span] = SaidValue(period=born, is_age=True)
        for span, cells, similarity in self.cells.whole(pieces):
            said, typed = request.words[slice(*span)], "".join(pieces[slice(*span)]).strip()
            is_as_listed = any(typed in texts for texts in cells.values())
            if similarity < 1 and (span in values or all(map(self._is_common, said))):
                continue
            # The "in" of a question is not the code "IN".
            if all(map(query_words.is_filler, said)) and not (is_as_listed and span[0]):
                continue
            match = "exact" if similarity == 1 else "near"
            values[span] = dataclasses.replace(
                values.get(span, SaidValue()), cells=cells, match=match
            )
        for (start, end), _ in request.matches(_QUOTED):
            inner = values.get((start + 1, end - 1), SaidValue())
            typed = "".join(pieces[start + 1 : end - 1]).strip()
            values[start, end] = dataclasses.replace(
                inner, text=typed, pattern="" if inner.cells else "contains"
            )
        return values

    def _ages(self, pieces: Sequence[str], now: datetime.datetime | None) -> Iterable[Period]:
        """Returns the days of birth that a question's ages mean, unless numbers give ages."""
        of_age = query_words.subjects("older")
        kinds = {c.kind for c in self.schema.columns.values() if stems_of(c.name) & of_age}
        if not now or "number" in kinds:
            return ()
        return periods.ages(pieces, now.date(), in_years=bool(kinds))

    def _numbers(
        self, pieces: Sequence[str], request: FoldedRequest, now: datetime.datetime | None
    ) -> Iterator[tuple[Extent, SaidValue]]:
        said = mentions.find(self.reader, pieces, now)
        durations = {span[0]: forms for span, kind, forms in said if kind == "duration"}
        for span, kind, forms in said:
            if kind == "number" and request.word(span[1] - 1) not in ORDINALS:
                conversions = _conversions({**durations.get(span[0], {}), **forms})
                yield span, SaidValue(numbers=conversions.pop("short"), conversions=conversions)
        for start, forms in durations.items():
            if query_words.compares_with_one(request.word(start - 1), request.word(start)):
                yield (start, start + 1), SaidValue(numbers=(1,), conversions=_conversions(forms))

    def _with_patterns(
        self, pieces: Sequence[str], request: FoldedRequest, words: list[QuestionWord]
    ) -> list[QuestionWord]:
        """Takes the words after such as "starts with", or before "in the title", as a pattern."""
        at = 0
        while at < len(words) - 1:
            run = self._after_a_cue(request, words, at) or self._before_a_column(request, words, at)
            if not run:
                at += 1
                continue
            operator, start, end = run
            span = words[start].span[0], words[end - 1].span[1]
            value, part = words[start].value or SaidValue(), self.cells.partial(pieces, span)
            typed = value.text or "".join(pieces[slice(*span)]).strip()
            holders = tuple(part.cells) if part else ()
            value = dataclasses.replace(value, text=typed, pattern=operator, holders=holders)
            pattern = QuestionWord(span, request.words.said(span), value)
            words, at = [*words[:start], pattern, *words[end:]], start + 1
        return words

    def _after_a_cue(
        self, request: FoldedRequest, words: Sequence[QuestionWord], at: int
    ) -> _Pattern | None:
        operator = next((name for name in query.WILDCARDS if name in words[at].senses), None)
        if not operator or request.following(words[at].span, query_words.INSIDE):
            return None
        start = at + 1
        while start + 1 < len(words) and words[start].text in query_words.QUOTING:
            start += 1
        if operator == "contains" and not (
            self._may_be_text(words[start]) or len(words[start].text) == 1
        ):
            return None
        free = list(itertools.takewhile(self._is_free, words[start:]))
        return _Pattern(operator, start, start + max(len(free), 1))

    def _before_a_column(
        self, request: FoldedRequest, words: Sequence[QuestionWord], at: int
    ) -> _Pattern | None:
        inside = request.following(words[at].span, query_words.INSIDE)
        if not (inside and self._may_be_text(words[at])):
            return None
        place = list(map(cues.key, re.findall(r"\w+", request.text[inside.end() :])[:2]))
        if self._text_stems.isdisjoint(place) or place[0] not in self._name_stems:
            return None
        free = list(itertools.takewhile(self._is_free, reversed(words[: at + 1])))
        return _Pattern("contains", at + 1 - max(len(free), 1), at + 1)

    def _may_be_text(self, word: QuestionWord) -> bool:
        return self._is_free(word) or bool(word.value and not word.value.period)

    @functools.cached_property
    def _text_stems(self) -> frozenset[str]:
        """The stems in the names of the columns that hold free text."""
        columns = (
            c
            for c in self.schema.columns.values()
            if c.kind == "text" and (not c.is_closed or self._has_phrases(c.stored))
        )
        return frozenset().union(*(stems_of(column.name) for column in columns))

    def _has_phrases(self, column: str) -> bool:
        return any(" " in cell for cell in self.cells.texts.get(column, ()))

    def _with_parts(self, pieces: Sequence[str], words: list[QuestionWord]) -> list[QuestionWord]:
        """Finds the longest runs of other words that are a part of some cells."""
        for size in range(_MOST_WORDS_IN_A_PART, 0, -1):
            for start in reversed(range(len(words) - size + 1)):
                run = words[start : start + size]
                if len(run) < size or not all(map(self._is_free, run)) or len(run[0].text) < 3:
                    continue
                span = run[0].span[0], run[-1].span[1]
                if part := self.cells.partial(pieces, span):
                    unique = {c: cells for c, cells in part.cells.items() if len(cells) == 1}
                    typed = "".join(pieces[slice(*span)]).strip()
                    value = SaidValue(unique, "partial", text=typed, holders=tuple(part.cells))
                    word = QuestionWord(span, " ".join(word.text for word in run), value)
                    words = [*words[:start], word, *words[start + size :]]
        return words

    def _encode_together(self, words: Sequence[QuestionWord]) -> None:
        """Encodes all that this question may compare by meaning, since one batch is far quicker."""
        if not self.cosines:
            return
        content = [word for word in words if naming.is_content(word)]
        texts = [word.plain for word in content if word.key not in self._name_stems]
        for word in filter(self._is_free, content):
            texts += [
                cell.lower() for cells in self._beginning_like(word).values() for cell in cells
            ]
        self.cosines.learn(texts)

    def _other_form(self, word: QuestionWord) -> list[QuestionWord]:
        """Reads "refunds", "terns" and "Swiss" as cells, and "unpaid" as "not" and "paid"."""
        if not self._is_free(word):
            return [word]
        if cells := self.cells.same_stem(word.text) or self._kinds(word) or self._alike(word):
            return [dataclasses.replace(word, value=SaidValue(cells, "near"))]
        if rest := query_words.without_negating_prefix(word.text):
            cells = self.cells.same_stem(rest)
            if cells or cues.key(rest) in self._name_stems:
                value = SaidValue(cells, "near") if cells else None
                return [QuestionWord(word.span, "not"), QuestionWord(word.span, rest, value)]
        return [word]

    def _kinds(self, word: QuestionWord) -> dict[str, tuple[str, ...]]:
        """Returns the cells that end in a word's singular. "Williams" is no kind of William."""
        kinds = self.cells.ending_in(word.text)
        return {column: cells for column, cells in kinds.items() if column not in self._labels}

    def _beginning_like(self, word: QuestionWord) -> Mapping[str, tuple[str, ...]]:
        return {} if word.key in self.ordinary else self.cells.beginning_like(word.text)

    def _alike(self, word: QuestionWord) -> dict[str, tuple[str, ...]]:
        if not self.cosines or not (alike := self._beginning_like(word)):
            return {}
        listed = sorted({cell for cells in alike.values() for cell in cells})
        cosines = self.cosines.between([word.text], [cell.lower() for cell in listed])[0]
        if cosines.max() < _LEAST_COSINE_OF_A_FORM:
            return {}
        best = listed[cosines.argmax()]
        return {column: (best,) for column, cells in alike.items() if best in cells}

    @functools.cached_property
    def _labels(self) -> frozenset[str]:
        """The columns that name their tables' rows."""
        return frozenset(f"{r.table}.{r.label}" for r in self.schema.relations.values())

    def _name_or_superlative(self, question: ReadQuestion, at: int) -> QuestionWord:
        """Tells "how old is Max" from "the max fare", where some row is named Max."""
        words = question.words
        word, value = words[at], words[at].value
        if not (value and value.cells and value.cells.keys() <= self._labels):
            return word
        if word.senses.isdisjoint(query_words.EXTREMES):
            return word
        is_subject = at > 0 and words[at - 1].text in query_words.AUXILIARIES
        if question.is_possessive(at) or is_subject or (at > 0 and question.typed(at).istitle()):
            return dataclasses.replace(word, value=dataclasses.replace(value, is_name=True))
        noun = next((other.key for other in words[at + 1 : at + 3] if not other.is_filler), "")
        return dataclasses.replace(word, value=None) if noun in self._measure_stems else word

    @functools.cached_property
    def _measure_stems(self) -> frozenset[str]:
        """The stems that name a column of numbers, and no table."""
        numbers = (c.name for c in self.schema.columns.values() if c.kind == "number")
        tables = (relation.table for relation in self.schema.relations.values())
        return frozenset().union(*map(stems_of, numbers)).difference(*map(stems_of, tables))


def _conversions(forms: Mapping[str, str]) -> dict[str, tuple[int | float, ...]]:
    """Returns a mention's number in each unit, such as "minutes"."""
    return {
        form.partition(":")[2]: (query.number(written),)
        for form, written in forms.items()
        if _FORM_WITH_A_UNIT.fullmatch(form) and _DIGITS.fullmatch(written)
    }


def _words(request: FoldedRequest, values: dict[Extent, SaidValue]) -> list[QuestionWord]:
    """Takes the longest values and phrases, and then each other piece that is no mark."""
    taken: list[Extent] = []
    spans = [*sorted(values), *_phrases(request, values)]
    spans += [span for span, _ in request.matches(_PREFIXED_NAME)]  # "O'Neill" is one word.
    for span in sorted(spans, key=lambda span: span[0] - span[1]):
        if not any(overlap(span, other) for other in taken):
            taken.append(span)
    words = [QuestionWord(span, request.words.said(span), values.get(span)) for span in taken]
    covered = {position for span in taken for position in range(*span)}
    for at, piece in enumerate(request.words):
        is_contracted = request.word(at + 1) == "'" and request.word(at + 2) == "t"
        is_clitic = request.word(at - 1) == "'" and piece in {*query_words.CLITICS, "t"}
        if at in covered or is_clitic:
            continue
        if is_contracted:
            words.append(QuestionWord((at, at + 3), "not"))
        elif piece[:1].isalnum():
            words.append(QuestionWord((at, at + 1), piece))
        elif piece in ("<", ">"):
            size = 2 if request.word(at + 1) == "=" else 1
            words.append(QuestionWord((at, at + size), request.words.said((at, at + size))))
    return sorted(words, key=lambda word: word.span) or [QuestionWord((0, 1), request.word(0))]


def _phrases(request: FoldedRequest, values: dict[Extent, SaidValue]) -> Iterator[Extent]:
    starts = {start for start, _ in values}
    for start in range(len(request.words)):
        for end in range(
            start + 2, min(start + query_words.LONGEST_PHRASE, len(request.words)) + 1
        ):
            phrase = " ".join(request.words[start:end])
            # The "and over" of "open and over 5" belongs to what follows.
            leads_on = end in starts or request.word(end) == "than"
            if phrase in query_words.PHRASES and not (
                query_words.follows_a_value(phrase) and leads_on
            ):
                yield start, end


def _with_lists(request: FoldedRequest, words: Sequence[QuestionWord]) -> list[QuestionWord]:
    """Makes one value of "Peru or Chile", and of "between 5 and 9"."""
    merged: list[QuestionWord] = []
    for word in words:
        at = next((i for i in reversed(range(len(merged))) if merged[i].value), None)
        value = _joined(request, merged[at], word) if at is not None else None
        if at is None or not value:
            merged.append(word)
            continue
        span = merged[at].span[0], word.span[1]
        if value.is_range and at > 0 and merged[at - 1].text == "between":
            at -= 1
        merged[at:] = [QuestionWord(span, request.words.said(span), value)]
    return merged


def _joined(request: FoldedRequest, left: QuestionWord, right: QuestionWord) -> SaidValue | None:
    first, second = left.value, right.value
    if not (first and second) or first.pattern or second.pattern or first.is_range:
        return None
    between = request.words[left.span[1] : right.span[0]]
    is_list = query_words.lists(between)
    if first.numbers and second.numbers and not (first.period and second.period):
        is_range = query_words.spans_a_range(request.word(left.span[0] - 1), between)
        if is_range or (is_list and "and" not in between):
            conversions = {
                unit: tuple(sorted(first.conversions[unit] + converted))
                for unit, converted in second.conversions.items()
                if unit in first.conversions
            }
            numbers = tuple(sorted(first.numbers + second.numbers))
            return SaidValue(
                numbers=numbers, is_range=is_range and len(numbers) == 2, conversions=conversions
            )
    shared = {c: cells + second.cells[c] for c, cells in first.cells.items() if c in second.cells}
    return SaidValue(shared, max(first.match, second.match)) if shared and is_list else None
