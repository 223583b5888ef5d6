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
_SHORTEST_BEGINNING = 4
# So much of any one measure lets a word stand for a symbol.
_ENOUGH = np.full(len(MEASURES), np.inf, np.float32)
_ENOUGH[[STEM, SUBJECT, SENSE, WEAK_SENSE]] = 1
_ENOUGH[NEAREST] = (_SYNONYMOUS - _UNRELATED) / (1 - _UNRELATED)
_ENOUGH[[ALIGNED, NEIGHBOUR]] = 0.25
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
            if shares := self.lexicon.shares(word.key, without):
                places = [self.places[symbol] for symbol in shares]
                aligned, together = np.array(list(shares.values())).T
                likeness[at, places, ALIGNED] = aligned
                if word.plain and not word.is_filler:
                    likeness[at, places, TOGETHER] = together**2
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
            self.cosines.learn([*map(_as_text, self._names), *self.spellings.values()])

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
        return self.cosines.vectors(list(map(_as_text, self._names)))

    @functools.cached_property
    def _training_vectors(self) -> Float[np.ndarray, "words d"]:
        assert self.cosines
        return self.cosines.vectors(list(self.spellings.values()))

    @functools.cached_property
    def _by_spelling(self) -> Callable[[str], Float[np.ndarray, "symbols measures"]]:
        return functools.lru_cache(1 << 12)(self._spelling_measures)

    def _spelling_measures(self, phrase: str) -> Float[np.ndarray, "symbols measures"]:
        """Returns the measures that depend on neither the other words, the pairs nor an encoder."""
        likeness = np.zeros((len(self.symbols), len(MEASURES)), np.float32)
        stems, subjects = set(map(cues.key, phrase.split())), query_words.subjects(phrase)
        by_stem = self._places_by_stem
        about = [place for stem in subjects for place in by_stem.get(stem, ())]
        if "date" in subjects:  # "When" asks for a column, and not for a table or a unit of time.
            about = [p for p in about if self.symbols[p].startswith("column ")] + self._dates
        # "Specialty" is not about `species`, if something else has that very name.
        for stem in stems - by_stem.keys() if not query_words.is_filler(phrase) else ():
            about += [p for name in by_stem if _begin_alike(stem, name) for p in by_stem[name]]
        likeness[about, SUBJECT] = 1
        for place in (place for stem in stems for place in by_stem.get(stem, ())):
            likeness[place, [STEM, SPELLING, SUBJECT]] = 1, phrase in self._names[place], 0
        likeness[[self.places[sense] for sense in query_words.senses(phrase)], SENSE] = 1
        likeness[[self.places[sense] for sense in query_words.weak_senses(phrase)], WEAK_SENSE] = 1
        return likeness

    @functools.cached_property
    def _places_by_stem(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, stems in enumerate(self._stems):
            for stem in stems:
                places.setdefault(stem, []).append(place)
        return places

    @functools.cached_property
    def _dates(self) -> list[int]:
        dated = (column for column in self.schema.columns.values() if column.is_dated)
        return [self.places[f"column {column.stored}"] for column in dated]


def _begin_alike(first: str, second: str) -> bool:
    is_long = min(len(first), len(second)) >= _SHORTEST_BEGINNING
    return is_long and (first.startswith(second) or second.startswith(first))


def _as_text(words: Sequence[str]) -> str:
    """A symbol with no name needs some vector too, which is never used."""
    return " ".join(words) or "?"


def is_content(word: QuestionWord) -> bool:
    """Returns whether a word is neither a filler, nor an operator, nor surely a value."""
    is_value = word.value is not None and word.value.match != "partial"
    return bool(word.plain) and not (word.is_filler or word.senses or is_value)


def names_outright(likeness: np.ndarray) -> np.ndarray:
    """Returns whether words name symbols by their stems or their senses."""
    return (likeness[..., STEM] > 0) | (likeness[..., SENSE] > 0)


def is_aligned(likeness: np.ndarray) -> np.ndarray:
    """Returns whether words stand for symbols in the training pairs."""
    return likeness[..., ALIGNED] >= _ENOUGH[ALIGNED]


def may_name(likeness: np.ndarray) -> np.ndarray:
    """Returns whether words stand for symbols surely enough to count as explained."""
    return (likeness >= _ENOUGH).max(axis=-1)


def _name_words(symbol: str, schema: DatabaseSchema) -> list[str]:
    """Returns the words that tell a symbol from others: "total" for `orders.order_total`."""
    kind, _, name = symbol.partition(" ")
    if kind == "expression":
        units = [unit for pattern, unit in _CALENDAR_NAMES.items() if pattern in name]
        return [] if " AND " in name else units[:1]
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
