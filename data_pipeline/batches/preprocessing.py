"""From a user's text to what the models read, and from their tokens back to the user's notation."""

import dataclasses
import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

from data_pipeline import text
from data_pipeline.batches.encoding import Instance
from data_pipeline.errors import InputError
from data_pipeline.files.example import Example
from data_pipeline.formalisms import FORMALISMS, Formalism, codecs, tree
from data_pipeline.formalisms.tree import Leaf, Tree
from data_pipeline.linking import Linker, Reading

# Punctuation counts here, so this leaves room above the limit on a file's utterances.
MAX_WORDS = 512

_MARKER = re.compile(r"[^\W\d]+\d+")


@dataclasses.dataclass(frozen=True)
class Preprocessor:
    """Everything that training and prediction must do alike.

    Attributes:
        formalism: The language of the meanings.
        normalizer: Lower-cases and stems raw words.
        linker: Replaces the entities of raw utterances by markers.
        preprocessed: Whether pairs come tokenised and with markers, and are to be left alone.
        symbol_pattern: A regular expression that replaces the formalism's choice of symbols.
        symbol_groups: Symbols that share one tag, named after the first.
        joint_symbols: Symbols that share one tag in the meanings that have them all.
        codec: Turns a meaning's tokens into those that the parser writes, and back.
        lowercase_copies: Whether a word is lower-cased when it is copied into a meaning.
    """

    formalism: Formalism
    normalizer: text.Normalizer = dataclasses.field(default_factory=text.Normalizer)
    linker: Linker | None = None
    preprocessed: bool = False
    symbol_pattern: str = ""
    symbol_groups: Sequence[Sequence[str]] = ()
    joint_symbols: Sequence[Sequence[str]] = ()
    codec: codecs.Codec = dataclasses.field(default_factory=codecs.Codec)
    lowercase_copies: bool = False

    def parse(self, meaning: str) -> Tree:
        parsed = self.formalism.parse(meaning)
        return tree.with_symbols(parsed, self.symbol_pattern) if self.symbol_pattern else parsed

    def split(self, utterance: str) -> list[str]:
        """Returns the words as typed."""
        if self.preprocessed:
            words = utterance.split()
        else:
            words = text.without_final_marks(text.tokenize(utterance))
        if not words:
            raise InputError("the utterance has no words")
        if len(words) > MAX_WORDS:
            raise InputError(f"the utterance has over {MAX_WORDS} words and punctuation marks")
        return words

    def readings(self, utterance: str) -> list[Reading]:
        """Returns the likely ways to link an utterance, with the words that the models read."""
        words = self.split(utterance)
        if self.preprocessed or not self.linker:
            return [self._normalized(_unlinked(words))]
        return [self._normalized(reading) for reading in self.linker.readings(words)]

    def copy(self, word: str) -> str:
        """Returns the token that a word as typed becomes, if the parser copies it."""
        return word.lower() if self.lowercase_copies else word

    def question(self, reading: Reading) -> Instance:
        """Returns what the models read of one of `readings`."""
        pairs = zip(reading.words, reading.surface, strict=True)
        copies = (w if w in reading.constants else self.copy(typed) for w, typed in pairs)
        return Instance(reading.words, (), copies=tuple(copies))

    def instance(self, example: Example, *, held_out: bool = False) -> Instance:
        """Prepares a pair. Its meaning settles how its entities link, unless it is held out."""
        reading, meaning = _unlinked(self.split(example.utterance)), self.parse(example.meaning)
        if not self.preprocessed:
            meaning = self.formalism.canonical(meaning)
            if self.linker and held_out:
                reading = self.linker.readings(reading.words)[0]
                meaning = _with_markers(meaning, reading)
            elif self.linker:
                reading, meaning = self.linker.anonymize(reading.words, meaning)
        question = self.question(self._normalized(reading))
        words, tokens = question.words, self.codec.encode(tree.tokens(meaning))
        symbols = self.symbols(meaning, tokens)
        tags, entities = self.tags(tree.symbols(meaning)), tree.entities(meaning)
        links = {
            (position, tags[entity.implies])
            for entity in entities
            if tags.get(entity.implies) in symbols
            for position in self._positions(entity, words)
        }
        return dataclasses.replace(
            question,
            tokens=tuple(tokens),
            symbols=symbols,
            links=tuple(sorted(links)),
            markers=tuple(
                (entity.token, entity.phrase)
                for entity in entities
                if entity.phrase in words and _MARKER.fullmatch(entity.phrase)
            ),
        )

    def symbols(self, meaning: Tree, written: Collection[str]) -> tuple[str, ...]:
        """Returns the tagger's symbol set. What the codec restores, no word needs to stand for."""
        tags = self.tags(tree.symbols(meaning))
        return tuple(dict.fromkeys(tag for symbol, tag in tags.items() if symbol in written))

    def tags(self, symbols: Sequence[str]) -> dict[str, str]:
        """Returns the tag that stands for each symbol of one meaning."""
        joint = [group for group in self.joint_symbols if set(group) <= set(symbols)]
        merged = {symbol: group[0] for group in [*self.symbol_groups, *joint] for symbol in group}
        return {symbol: merged.get(symbol, symbol) for symbol in symbols}

    def write(self, tokens: Sequence[str], constants: Mapping[str, str]) -> str:
        """Returns a decoded meaning in the user's notation, with constants back for markers."""
        return self.formalism.write(
            [constants.get(token, token) for token in self.codec.decode(tokens)]
        )

    def to_json(self) -> dict[str, Any]:
        return {
            **{field.name: getattr(self, field.name) for field in dataclasses.fields(self)},
            "formalism": {"name": self.formalism.name, **dataclasses.asdict(self.formalism)},
            "normalizer": dataclasses.asdict(self.normalizer),
            "linker": json.loads(self.linker.to_json()) if self.linker else None,
            "codec": self.codec.to_json(),
        }

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        notation = dict(fields["formalism"])
        parts = {
            "formalism": FORMALISMS[notation.pop("name")](**notation),
            "normalizer": text.Normalizer(**fields["normalizer"]),
            "linker": fields["linker"] and Linker.from_json(json.dumps(fields["linker"])),
            "codec": codecs.from_json(fields["codec"]) if "codec" in fields else codecs.Codec(),
        }
        return cls(**{**fields, **parts})

    def _normalized(self, reading: Reading) -> Reading:
        if self.preprocessed:
            return reading
        words = (w if w in reading.constants else self.normalizer(w) for w in reading.words)
        return dataclasses.replace(reading, words=tuple(words))

    def _positions(self, entity: Leaf, words: tuple[str, ...]) -> set[int]:
        """Returns the words that say an entity: its marker, or its name, stemmed or not."""
        name = tuple(text.tokenize(entity.phrase))
        return {
            position
            for phrase in (name, tuple(map(self.normalizer, name)))
            for start in range(len(words))
            if words[start : start + len(phrase)] == phrase
            for position in range(start, start + len(phrase))
        }


def _with_markers(meaning: Tree, reading: Reading) -> Tree:
    # A constant's last name is the token for its marker, and the word is among `reading.words`.
    tokens = {constant: name for name, constant in reading.constants.items()}
    words = {reading.constants[word]: word for word in reading.words if word in reading.constants}

    def mark(leaf: Leaf) -> Leaf:
        if leaf.role is not tree.Role.ENTITY or leaf.token not in words:
            return leaf
        return dataclasses.replace(leaf, token=tokens[leaf.token], phrase=words[leaf.token])

    return tree.map_leaves(meaning, mark)


def _unlinked(words: Sequence[str]) -> Reading:
    return Reading(tuple(words), tuple(words), {}, 0.0)
