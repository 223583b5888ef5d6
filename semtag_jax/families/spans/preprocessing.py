"""Reads utterances for a parser that points at their characters."""

import dataclasses
import itertools
from collections.abc import Collection, Container, Iterator, Sequence
from typing import ClassVar, Self

from data_pipeline import DataSettings, text
from data_pipeline.batches.encoding import Instance
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.entities import Raw, Reading, Situation, current_names
from data_pipeline.entities.utterances import checked
from data_pipeline.example import Example
from data_pipeline.formalisms import Formalism, Leaf, Tree, tree
from data_pipeline.formalisms.frames import Framed, Value
from data_pipeline.grounding import Source
from data_pipeline.schemas import Tools
from data_pipeline.table import Table
from data_pipeline.values import Reader, mentions
from semtag_jax.families.spans import forms
from semtag_jax.families.spans.parts import Request


@dataclasses.dataclass(frozen=True)
class SpanPreprocessor(Preprocessor):
    """Links and stems nothing, so that `Instance.copies` join up to the utterance as typed.

    Attributes:
        reads_final_marks: Whether `Instance.words` go on to the marks that end the utterance.
    """

    links: ClassVar[bool] = False

    reads_final_marks: bool = True

    @classmethod
    def learn(
        cls,
        train: Sequence[Example],
        formalism: Formalism,
        utterances: Raw,
        settings: DataSettings,
        tools: Tools | None = None,
    ) -> Self:
        learned = super().learn(train, formalism, utterances, settings, tools)
        return dataclasses.replace(learned, reads_final_marks=bool(settings.final_marks))

    @property
    def description(self) -> str:
        return "cut into words, numbers and marks, and lower-cased"

    def readings(
        self, utterance: str, table: Table | None = None, known: Container[str] | None = None
    ) -> list[Reading]:
        pieces = text.pieces(utterance)
        unread = 0 if self.reads_final_marks else len(text.final_marks(utterance))
        typed = tuple(map(str.strip, checked(pieces[: len(pieces) - unread])))
        return [Reading(tuple(map(text.folded, typed)), typed, {}, 0.0, text=utterance)]

    def filler(self, word: str, length: int) -> Reading:
        return self.readings("a " * length)[0]

    def question(self, reading: Reading) -> Instance:
        copies = tuple(text.pieces(reading.text))
        return Instance(reading.words, (), copies=copies, situation=reading.situation)

    def instance(self, example: Example, *, held_out: bool = False) -> Instance:
        meaning = self.canonical(example) if held_out else self.learnable(example)
        reading = self.readings(example.utterance)[0]
        question = dataclasses.replace(reading, situation=Situation(example.now))
        tokens = tuple(tree.tokens(meaning))
        symbols = self.symbols(meaning, tokens)
        return dataclasses.replace(
            self.question(question), tokens=tokens, symbols=symbols, meaning=meaning
        )

    def _withheld(self, example: Example, meaning: Tree) -> Collection[Leaf]:
        """Returns the values that no words support, which the model would learn as constants."""
        if not self.grounds:
            return ()
        return self.grounds.closed_sets.ungrounded(self._of_a_pair(example, meaning, self._reader))

    def _sources(self, example: Example, meaning: Tree, reader: Reader) -> Iterator[Source]:
        """Yields the values that the model can compute or respell, or that a schema lists."""
        if not isinstance(self.formalism, Framed) or self.formalism.keeps_words:
            return
        pieces = text.pieces(example.utterance)
        ends = list(itertools.accumulate(map(len, pieces)))
        said = mentions.find(reader, pieces, example.now)
        for label, arguments in self.formalism.frame(meaning).walk():
            tool = self.tools and self.tools.get(label)
            for role, value in (pair for pair in arguments if isinstance(pair[1], Value)):
                assert isinstance(value, Value)
                spans = [m.span for m in said if any(forms.gives(m, f, value) for f in m.forms)]
                if (argument := tool and tool.argument(role)) and value in argument.enum:
                    yield Source(value.text, 0, 0)
                elif not spans and value.kind == "string" and value.text not in example.utterance:
                    spans = current_names.spans_saying(value.text, pieces)
                for start, end in spans:
                    first = ends[start] - len(pieces[start].lstrip())
                    yield Source(value.text, first, ends[end - 1], says=True)


def read_pieces(instance: Instance) -> tuple[str, ...]:
    """Returns the pieces that the model reads, which may stop before the final marks."""
    return instance.copies[: len(instance.words)]


def request_of(instance: Instance) -> Request:
    return Request(read_pieces(instance), instance.situation.now)
