"""Reads utterances for a parser that points at their characters."""

import dataclasses
from collections.abc import Container
from typing import ClassVar

from data_pipeline import text
from data_pipeline.batches.encoding import Instance
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.files import Example, Table
from data_pipeline.formalisms import tree
from data_pipeline.linking import Reading
from data_pipeline.linking.utterances import checked


class SpanPreprocessor(Preprocessor):
    """Nothing is linked, stemmed or dropped. `Instance.copies` join up to the utterance."""

    links: ClassVar[bool] = False

    def readings(
        self, utterance: str, table: Table | None = None, known: Container[str] | None = None
    ) -> list[Reading]:
        typed = tuple(map(str.strip, checked(text.pieces(utterance))))
        return [Reading(tuple(map(text.folded, typed)), typed, {}, 0.0, text=utterance)]

    def filler(self, word: str, length: int) -> Reading:
        return self.readings("a " * length)[0]

    def question(self, reading: Reading) -> Instance:
        return Instance(reading.words, (), copies=tuple(text.pieces(reading.text)))

    def instance(self, example: Example, *, held_out: bool = False) -> Instance:
        meaning, question = self.canonical(example), self.readings(example.utterance)[0]
        tokens = tuple(tree.tokens(meaning))
        symbols = self.symbols(meaning, tokens)
        return dataclasses.replace(self.question(question), tokens=tokens, symbols=symbols)
