"""How well each word of a question names each symbol, by measures that all symbols share."""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from jaxtyping import Bool, Float

from data_pipeline import text
from data_pipeline.values import cues, query_words, requests
from semtag_jax.families.clauses.lexicon import WordLexicon
from semtag_jax.families.clauses.question import QuestionWord, ReadQuestion
from semtag_jax.families.clauses.schema import DatabaseSchema
from semtag_jax.families.clauses.word_vectors import WordCosines

MEASURES = (
    "stem",  # The word has the stem of a word of the name.
    "share",  # If so, the share of the name that the question has.
    "spelling",  # It is spelled as that word too.
    "subject",  # It is about such a word, as "heaviest" is, or one begins with the other.
    "cosine",  # Its cosine with the name, if it names nothing by its stem.
    "nearest",  # Likewise, and no other name is nearer.
    "sense",  # It asks for the operator.
    "weak sense",  # It may ask for it.
    "aligned",  # The share of its training pairs in which it stands for the symbol.
    "together",  # The share that have the symbol at all, squared.
    "neighbour",  # If training lacks it, "aligned" of the training word that is nearest.
)
STEM, SHARE, SPELLING, SUBJECT, COSINE, NEAREST, SENSE, WEAK_SENSE, ALIGNED, TOGETHER, NEIGHBOUR = (
    range(len(MEASURES))
)

# Unrelated words have cosines up to about the first, and synonyms have the second or more.
_UNRELATED, _SYNONYMOUS = 0.3, 0.65
_LEAST_ALIGNED = 0.25
_CALENDAR_NAMES = {
    "'%Y-%m'": "month",
    "'%m'": "month",
    "'%Y'": "year",
    "%W": "week",
    "'%w'": "weekday",
    "'%H'": "hour",
    "DATE(": "day",
}

Likenesses = Float[np.ndarray, "n symbols measures"]


@dataclasses.dataclass(frozen=True, eq=False)
class Naming:
    """Compares words with symbols.

    Attributes:
        symbols: Those of `options.WordTag`.
        schema: Has the columns that they name.
        lexicon: What the training pairs show.
        spellings: A spelling for each key of the lexicon that is no filler and no value.
        cosines: The encoder's, if the run has one.
    """

    symbols: Sequence[str]
    schema: DatabaseSchema
    lexicon: WordLexicon
    spellings: Mapping[str, str]
    cosines: WordCosines | None

    @functools.cached_property
    def places(self) -> dict[str, int]:
        return {symbol: place for place, symbol in enumerate(self.symbols)}

    def of(self, question: ReadQuestion, without: WordLexicon) -> Likenesses:
        """Returns the `MEASURES`, where the lexicon lacks the counts of `without`."""
        words = question.words
        likeness = np.zeros((len(words), len(self.symbols), len(MEASURES)), np.float32)
        for at, word in enumerate(words):
            likeness[at] = self._by_spelling(word.plain)
            for place in np.flatnonzero(likeness[at, :, STEM]):
                share = len(self._stems[place] & question.stems) / len(self._stems[place])
                # The "count" of "ticket count" is no part of `reopen_count`.
                likeness[at, place, [STEM, SHARE]] = (
                    (0, 0) if word.senses and share < 1 else (1, share)
                )
            for symbol, (aligned, together) in self.lexicon.shares(word.key, without).items():
                likeness[at, self.places[symbol], ALIGNED] = aligned
                likeness[at, self.places[symbol], TOGETHER] = (
                    0 if word.is_filler or not word.plain else together**2
                )
        unnamed = [
            at
            for at, word in enumerate(words)
            if is_content(word) and not likeness[at, :, STEM].any()
        ]
        if self.cosines and unnamed:
            vectors = self.cosines.vectors([words[at].plain for at in unnamed])
            for at, vector in zip(unnamed, vectors, strict=True):
                self._add_cosines(likeness[at], vector, words[at].key, without)
        return likeness

    def warm_up(self) -> None:
        """Encodes the names and the training words, which the first question would wait for."""
        if self.cosines:
            self._add_cosines(
                np.zeros((len(self.symbols), len(MEASURES))),
                self._name_vectors[0],
                "",
                WordLexicon(),
            )

    def _add_cosines(
        self, likeness: np.ndarray, vector: np.ndarray, key: str, without: WordLexicon
    ) -> None:
        cosines = (self._name_vectors @ vector) * self._has_name
        likeness[:, COSINE] = ((cosines - _UNRELATED) / (1 - _UNRELATED)).clip(0)
        likeness[:, NEAREST] = likeness[:, COSINE] * (cosines >= cosines.max() - 0.02)
        if self.lexicon.counts.get(key, 0) > without.counts.get(key, 0) or not self.spellings:
            return
        cosines, keys = self._training_vectors @ vector, list(self.spellings)
        for place in np.flatnonzero(cosines >= _SYNONYMOUS):
            for symbol, (aligned, _) in self.lexicon.shares(keys[place], without).items():
                row = likeness[self.places[symbol]]
                row[NEIGHBOUR] = max(row[NEIGHBOUR], aligned * cosines[place])

    @functools.cached_property
    def _names(self) -> list[list[str]]:
        return [_name_words(symbol, self.schema) for symbol in self.symbols]

    @functools.cached_property
    def _stems(self) -> list[frozenset[str]]:
        return [frozenset(map(cues.key, words)) for words in self._names]

    @functools.cached_property
    def _has_name(self) -> Bool[np.ndarray, " symbols"]:
        return np.array([bool(words) for words in self._names])

    @functools.cached_property
    def _name_vectors(self) -> Float[np.ndarray, "symbols d"]:
        assert self.cosines
        return self.cosines.vectors([" ".join(words) or "?" for words in self._names])

    @functools.cached_property
    def _training_vectors(self) -> Float[np.ndarray, "words d"]:
        assert self.cosines
        return self.cosines.vectors(list(self.spellings.values()))

    @functools.cached_property
    def _by_spelling(self) -> Callable[[str], Float[np.ndarray, "symbols measures"]]:
        dated = {f"column {c.stored}" for c in self.schema.columns.values() if c.is_dated}

        @functools.lru_cache(1 << 12)
        def measures(phrase: str) -> np.ndarray:
            likeness = np.zeros((len(self.symbols), len(MEASURES)), np.float32)
            stems, subjects = set(map(cues.key, phrase.split())), query_words.subjects(phrase)
            senses, weak_senses = query_words.senses(phrase), query_words.weak_senses(phrase)
            long_stems = [s for s in stems if len(s) > 3 and not query_words.is_filler(phrase)]
            for row, symbol, words, name in zip(
                likeness, self.symbols, self._names, self._stems, strict=True
            ):
                row[STEM], row[SPELLING] = not stems.isdisjoint(name), phrase in words
                is_begun = any(
                    a.startswith(b) or b.startswith(a)
                    for a in long_stems
                    for b in name
                    if len(b) > 3
                )
                is_meant = "date" not in subjects or symbol.startswith("column ")
                is_subject = not subjects.isdisjoint(name) or (
                    "date" in subjects and symbol in dated
                )
                row[SUBJECT] = (is_begun or (is_subject and is_meant)) and not row[STEM]
                row[SENSE], row[WEAK_SENSE] = symbol in senses, symbol in weak_senses
            return likeness

        return measures


def is_content(word: QuestionWord) -> bool:
    """Returns whether a word is neither a filler, nor an operator, nor surely a value."""
    is_value = word.value is not None and word.value.match != "partial"
    return bool(word.plain) and not (word.is_filler or word.senses or is_value)


def names_outright(likeness: np.ndarray) -> np.ndarray:
    """Returns whether words name symbols by their stems or their senses."""
    return (likeness[..., STEM] > 0) | (likeness[..., SENSE] > 0)


def may_name(likeness: np.ndarray) -> np.ndarray:
    """Returns whether words stand for symbols surely enough to count as explained."""
    synonymous = (_SYNONYMOUS - _UNRELATED) / (1 - _UNRELATED)
    return (
        likeness[..., [STEM, SUBJECT, SENSE, WEAK_SENSE]].any(axis=-1)
        | (likeness[..., NEAREST] >= synonymous)
        | (likeness[..., [ALIGNED, NEIGHBOUR]] >= _LEAST_ALIGNED).any(axis=-1)
    )


def _name_words(symbol: str, schema: DatabaseSchema) -> list[str]:
    """Returns the words that tell a symbol from others: "total" for `orders.order_total`."""
    kind, _, name = symbol.partition(" ")
    if kind == "expression":
        return [
            word
            for pattern, word in _CALENDAR_NAMES.items()
            if pattern in name and " AND " not in name
        ][:1]
    if kind not in ("column", "table", "role"):
        return []
    column = schema.columns[name] if kind == "column" else None
    words = text.name_words(column.name if column else name)
    words = [w for w in words if w not in requests.FUNCTION_WORDS and w != "has"] or words
    if kind == "role":
        return [word for word in words if word != "id"] or words
    if column and column.kind == "key":
        return words[-1:]
    of_table = set(map(cues.key, text.name_words(column.table))) if column else set()
    words = [word for word in words if cues.key(word) not in of_table] or words
    is_dated = column is not None and column.is_dated
    return [word for word in words if not (is_dated and word == "date")] or words
