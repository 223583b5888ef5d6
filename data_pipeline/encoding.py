"""An example as the models see it, first as strings and then as arrays."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from data_pipeline.batching import Arrays
from data_pipeline.vocabulary import END, Vocabulary

# One symbol for each word, or None for null.
Tags = tuple[str | None, ...]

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
        columns: The columns of the question's own table, as tokens.
    """

    words: tuple[str, ...]
    tokens: tuple[str, ...]
    symbols: tuple[str, ...] = ()
    links: tuple[tuple[int, str], ...] = ()
    markers: tuple[tuple[str, str], ...] = ()
    tags: Tags = ()
    copies: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()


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

    def tagger_row(self, instance: Instance) -> Arrays:
        symbols = instance.symbols or (None,)  # Padding, so that no array is empty.
        links = np.zeros((len(instance.words), len(symbols)), bool)
        for position, symbol in instance.links:
            links[position, instance.symbols.index(symbol)] = True
        words = self.words.encode(instance.words)
        return {"words": words, "symbols": self.symbols.encode(symbols), "links": links}

    def can_write(self, instance: Instance) -> bool:
        return all(token in self.tokens for token in instance.tokens)

    def best_tags(self, scores: np.ndarray) -> Tags:
        """Eq. 18, for the probabilities of each word's tags or for their logarithms."""
        return tuple(self.symbols.decode(scores.argmax(axis=-1)))

    def parser_input(self, words: Sequence[str], tags: Tags) -> Arrays:
        """Tags are numbered as tokens, because they share the decoder's embeddings."""
        return {"words": self.words.encode(words), "tags": self.tokens.encode(tags)}

    def parser_row(self, instance: Instance) -> Arrays:
        target = np.append(self.tokens.encode(instance.tokens), np.int32(END))
        return {**self.parser_input(instance.words, instance.tags), "target": target}
