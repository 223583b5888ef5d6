"""Reads an utterance as the words that a model sees. Data is either `Raw` or `Preprocessed`."""

import dataclasses
import unicodedata
from collections.abc import Container, Mapping

from data_pipeline import InputError, text
from data_pipeline.entities.linker import Linker, Reading
from data_pipeline.formalisms import Formalism, Leaf, Tree, tree
from data_pipeline.text import Words

# Punctuation counts here, so this leaves room above the limit on a file's utterances.
MAX_WORDS = 512


@dataclasses.dataclass(frozen=True)
class Raw:
    """Utterances as people type them: tokenised, linked, lower-cased and stemmed here."""

    normalizer: text.Normalizer = dataclasses.field(default_factory=text.Normalizer)
    linker: Linker | None = None
    # The value that each lower-cased phrase stands for.
    synonyms: Mapping[str, str] = dataclasses.field(default_factory=dict)

    @property
    def prefixes(self) -> Mapping[str, str]:
        """Those of the linker, if there is one."""
        return self.linker.prefixes if self.linker else {}

    def split(self, utterance: str) -> list[str]:
        """Returns the words as typed."""
        return checked(text.without_final_marks(text.tokenize(utterance)))

    def normalize(self, word: str) -> str:
        return self.normalizer(word)

    def canonical(self, meaning: Tree, formalism: Formalism) -> Tree:
        return formalism.canonical(meaning)

    def link(
        self, utterance: str, meaning: Tree, *, held_out: bool = False
    ) -> tuple[Reading, Tree]:
        """Returns a pair with markers. Its meaning settles the links, unless it is held out."""
        words = Words(self.split(utterance), utterance)
        if not self.linker:
            return _unlinked(words), meaning
        if not held_out:
            return self.linker.anonymize(words, meaning)
        reading = self.linker.readings(words)[0]
        return reading, _with_markers(meaning, reading)

    def readings(self, utterance: str, known: Container[str] | None = None) -> list[Reading]:
        """Returns the likely ways to link a question, given the words that training has `known`."""
        words = Words(self.split(utterance), utterance)
        readings = map(
            self.normalized, self.linker.readings(words) if self.linker else [_unlinked(words)]
        )
        return [
            reading if known is None else _as_in_training(reading, known) for reading in readings
        ]

    def normalized(self, reading: Reading) -> Reading:
        words = (w if w in reading.constants else self.normalize(w) for w in reading.words)
        return dataclasses.replace(reading, words=tuple(words))

    def __str__(self) -> str:
        kinds = " ".join(self.prefixes)
        steps = {
            "tokenised": True,
            "lower-cased": self.normalizer.lowercase,
            "stemmed": self.normalizer.stem,
            f"entities replaced by markers ({kinds})": kinds,
        }
        return ", ".join(step for step, applied in steps.items() if applied)


@dataclasses.dataclass(frozen=True)
class Preprocessed(Raw):
    """Pairs that come tokenised and with markers, and are left alone. The fields are for `Raw`."""

    def split(self, utterance: str) -> list[str]:
        return checked(utterance.split())

    def normalize(self, word: str) -> str:
        return word

    def canonical(self, meaning: Tree, formalism: Formalism) -> Tree:
        return meaning

    def link(
        self, utterance: str, meaning: Tree, *, held_out: bool = False
    ) -> tuple[Reading, Tree]:
        return _unlinked(Words(self.split(utterance), utterance)), meaning

    def readings(self, utterance: str, known: Container[str] | None = None) -> list[Reading]:
        return [_unlinked(Words(self.split(utterance), utterance))]

    def __str__(self) -> str:
        return "as the corpus has them"


def checked(words: list[str]) -> list[str]:
    """Raises `InputError` for no words, or for more than a model takes."""
    if not words:
        raise InputError("the utterance has no words")
    if len(words) > MAX_WORDS:
        raise InputError(f"the utterance has over {MAX_WORDS} words and punctuation marks")
    return words


def _unlinked(words: Words) -> Reading:
    return Reading(tuple(words), tuple(words), {}, 0.0, text=words.text)


def _with_markers(meaning: Tree, reading: Reading) -> Tree:
    # A constant's last name is the token for its marker, and the word is among `reading.words`.
    tokens = {constant: name for name, constant in reading.constants.items()}
    words = {reading.constants[word]: word for word in reading.words if word in reading.constants}

    def mark(leaf: Leaf) -> Leaf:
        if leaf.role is not tree.Role.ENTITY or leaf.token not in words:
            return leaf
        token, word = tokens[leaf.token], words[leaf.token]
        return dataclasses.replace(leaf, token=token, phrase=word, is_marker=True)

    return tree.map_leaves(meaning, mark)


def _as_in_training(reading: Reading, known: Container[str]) -> Reading:
    """Drops punctuation that training never had, and does not stem a known stem again."""
    pairs = [
        (typed if word not in known and typed in known else word, typed)
        for word, typed in zip(reading.words, reading.surface, strict=True)
        if word in known or len(word) > 1 or not unicodedata.category(word).startswith("P")
    ]
    words = checked([word for word, _ in pairs])
    return dataclasses.replace(reading, words=tuple(words), surface=tuple(t for _, t in pairs))
