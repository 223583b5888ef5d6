"""An example as the models see it, first as strings and then as arrays."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from data_pipeline.batches.buckets import Arrays
from data_pipeline.batches.vocabulary import END, Vocabulary
from data_pipeline.entities.cells import Cells
from data_pipeline.entities.situation import Situation
from data_pipeline.formalisms import Tree

# One symbol for each word, or None for null.
Tags = tuple[str | None, ...]

# The word and the token between two pairs that augmentation has joined.
SEPARATOR = "¶"

_NAMES = ("words", "tokens", "symbols")


@dataclasses.dataclass(frozen=True)
class Instance:
    """A preprocessed pair, with markers in place of the entities that were linked.

    Attributes:
        words: The utterance x.
        tokens: The meaning y, as the parser writes it.
        symbols: The symbol set s.
        links: The (word position, symbol) pairs that entity linking aligns.
        markers: (token, word) for each entity marker, such as ("'city0'", "city0").
        tags: The tags z, once a tagger has predicted them.
        copies: The token that each word becomes if the parser copies it or points at it.
            For `spans`, these are all of `text.pieces`, even final marks that `words` lacks.
        columns: The columns of the question's own table, as tokens.
        cells: What that table's rows tell, if the models read that.
        meaning: The tree of `tokens`, before any codec rewrote them. A synthetic pair may lack it.
        situation: When the utterance was said, and which names existed then.
    """

    words: tuple[str, ...]
    tokens: tuple[str, ...]
    symbols: tuple[str, ...] = ()
    links: tuple[tuple[int, str], ...] = ()
    markers: tuple[tuple[str, str], ...] = ()
    tags: Tags = ()
    copies: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    cells: Cells | None = None
    meaning: Tree | None = dataclasses.field(default=None, compare=False, repr=False)
    situation: Situation = dataclasses.field(default_factory=Situation, compare=False, repr=False)

    def to_json(self) -> dict[str, Any]:
        fields = vars(self) | {"meaning": None, "situation": None}
        return {name: value for name, value in fields.items() if value is not None}


@dataclasses.dataclass(frozen=True)
class Vocabularies:
    """The words, meaning tokens, symbols and entity markers of the training pairs."""

    words: Vocabulary
    tokens: Vocabulary
    symbols: Vocabulary
    markers: Mapping[str, str]

    @classmethod
    def of(cls, instances: Sequence[Instance]) -> Self:
        return cls(
            words=Vocabulary.of(instance.words for instance in instances),
            tokens=Vocabulary.of(instance.tokens + instance.symbols for instance in instances),
            symbols=Vocabulary.of(instance.symbols for instance in instances),
            markers=dict(sorted({pair for instance in instances for pair in instance.markers})),
        )

    def to_json(self) -> dict[str, Any]:
        return {**{name: getattr(self, name).entries for name in _NAMES}, "markers": self.markers}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        words, tokens, symbols = (Vocabulary(tuple(fields[name])) for name in _NAMES)
        return cls(words, tokens, symbols, fields["markers"])

    def tagger_input(self, instance: Instance) -> Arrays:
        return {"words": self.words.encode(instance.words)}

    def tagger_row(self, instance: Instance) -> Arrays:
        symbols = instance.symbols or (None,)  # Padding, so that no array is empty.
        links = np.zeros((len(instance.words), len(symbols)), bool)
        for position, symbol in instance.links:
            links[position, instance.symbols.index(symbol)] = True
        ids = self.symbols.encode(symbols, instance.columns)
        return {**self.tagger_input(instance), "symbols": ids, "links": links}

    def best_tags(self, scores: np.ndarray, instance: Instance) -> Tags:
        """Eq. 18, for the probabilities of each word's tags or for their logarithms."""
        return tuple(self.symbols.decode(scores.argmax(axis=-1), instance.columns))

    def parser_input(self, instance: Instance) -> Arrays:
        """Tags are numbered as tokens, because they share the decoder's embeddings."""
        own = self._own_tokens(instance)
        return {
            **self.tagger_input(instance),
            "tags": self.tokens.encode(instance.tags, own),
            "copies": self.tokens.encode(own[-len(instance.words) :], own),
        }

    def parser_row(self, instance: Instance) -> Arrays:
        target = self.tokens.encode(instance.tokens, self._own_tokens(instance))
        return {**self.parser_input(instance), "target": np.append(target, np.int32(END))}

    def written(self, ids: Iterable[int], instance: Instance) -> tuple[str, ...]:
        """Returns the tokens of what the parser wrote for an instance."""
        return tuple(filter(None, self.tokens.decode(ids, self._own_tokens(instance))))

    def can_write(self, instance: Instance) -> bool:
        return all(token in self.tokens for token in instance.tokens)

    def _own_tokens(self, instance: Instance) -> Sequence[str]:
        """Returns the tokens that only this instance offers, one for each word.

        A subclass for tables puts the columns before those.
        """
        return [self._marker_tokens.get(word, word) for word in instance.copies or instance.words]

    @functools.cached_property
    def _marker_tokens(self) -> dict[str, str]:
        return {word: token for token, word in self.markers.items()}
