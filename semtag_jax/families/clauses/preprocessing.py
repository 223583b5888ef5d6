"""Reads questions for a parser that finds their values itself."""

import dataclasses
from collections.abc import Container, Sequence
from typing import ClassVar, Self

from data_pipeline import DataSettings, text
from data_pipeline.batches.encoding import Instance
from data_pipeline.batches.preprocessing import Faults, Preprocessor
from data_pipeline.entities import Raw, Reading, Situation
from data_pipeline.entities.utterances import checked
from data_pipeline.example import Example
from data_pipeline.formalisms import Formalism, Sql, tree
from data_pipeline.formalisms.sql.keywords import AGGREGATES, RESERVED_WORDS
from data_pipeline.grounding import Source
from data_pipeline.schemas import Tools
from data_pipeline.table import Table


@dataclasses.dataclass(frozen=True)
class ClausePreprocessor(Preprocessor):
    """Links nothing, rewrites no query and learns no checks, since the family has its own."""

    links: ClassVar[bool] = False

    @classmethod
    def learn(
        cls,
        train: Sequence[Example],
        formalism: Formalism,
        utterances: Raw,
        settings: DataSettings,
        tools: Tools | None = None,
    ) -> Self:
        """A user who writes `select` or `count` in lower case would write all such words so."""
        if isinstance(formalism, Sql):
            lower_case = set(formalism.lower_case.split())
            for example, keywords in (("select", RESERVED_WORDS), ("count", AGGREGATES)):
                lower_case.update(map(str.lower, keywords) if example in lower_case else ())
            formalism = dataclasses.replace(formalism, lower_case=" ".join(sorted(lower_case)))
        return cls(formalism, utterances)

    @property
    def description(self) -> str:
        return "cut into words, and matched with the database's names and cells"

    def readings(
        self, utterance: str, table: Table | None = None, known: Container[str] | None = None
    ) -> list[Reading]:
        typed = tuple(map(str.strip, checked(text.pieces(utterance))))
        return [Reading(tuple(map(text.folded, typed)), typed, {}, 0.0, text=utterance)]

    def filler(self, word: str, length: int) -> Reading:
        return self.readings("a")[0]

    def question(self, reading: Reading) -> Instance:
        copies = tuple(text.pieces(reading.text))
        return Instance(reading.words, (), copies=copies, situation=reading.situation)

    def canonical(self, example: Example) -> tree.Tree:
        """Keeps the user's aliases, from which the family learns their style."""
        return self.parse(example.meaning)

    def faults(
        self, reading: Reading, meaning: tree.Tree, sources: Sequence[Source] = ()
    ) -> Faults:
        return Faults((), ())

    def instance(self, example: Example, *, held_out: bool = False) -> Instance:
        meaning, question = (
            self.canonical(example),
            self.question(*self.readings(example.utterance)),
        )
        tokens = tuple(tree.tokens(meaning))
        return dataclasses.replace(
            question,
            tokens=tokens,
            symbols=self.symbols(meaning, tokens),
            meaning=meaning,
            situation=Situation(example.now),
        )
