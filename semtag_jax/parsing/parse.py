"""What a parser answers."""

import dataclasses
from typing import Any, Self

from data_pipeline import MeaningError
from data_pipeline.batches import Tags
from data_pipeline.execution import tables
from data_pipeline.files import Table
from data_pipeline.files.table import Cell
from data_pipeline.text import Span
from semtag_jax.families import Attachment


@dataclasses.dataclass(frozen=True)
class Parse:
    """One answer to one question.

    Attributes:
        meaning: In the notation of the training pairs. Empty if the question could not be read.
        words: The question's words as typed. A linked name is one word.
        tags: The symbol of each word, or None.
        score: The log-probability of the meaning and of its entity links, over the meaning's
            length to the power `decode.length_penalty`. None if the question could not be read.
        error: Why the meaning is not valid, or None.
        truncated: Whether decoding was stopped at `decode.max_length`.
        unknown_words: The words that training never saw.
        alternatives: The next best parses, when more than one was asked for.
        confidence: An estimate of the probability that the meaning is right. 0 if it is not valid.
        spans: The values that were taken from the question, each with its role and its place.
        data: The meaning as data that `json.dumps` takes, if its notation has such a form.
        arcs: How the words were attached to each other, by a parser that does that.
        warnings: What is doubtful about a parse that may still be valid.
    """

    meaning: str = ""
    words: tuple[str, ...] = ()
    tags: Tags = ()
    score: float | None = None
    error: str | None = None
    truncated: bool = False
    unknown_words: tuple[str, ...] = ()
    alternatives: tuple["Parse", ...] = ()
    confidence: float = 0.0
    spans: tuple[Span, ...] = ()
    data: Any = dataclasses.field(default=None, hash=False)
    arcs: tuple[Attachment, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def valid(self) -> bool:
        """Whether the meaning is whole, well formed, and names only entities of the question."""
        return self.error is None

    def to_json(self) -> dict[str, Any]:
        alternatives = [other.to_json() for other in self.alternatives]
        return {**dataclasses.asdict(self), "valid": self.valid, "alternatives": alternatives}

    def answered(self, table: Table) -> tuple[Self, list[Cell] | None]:
        """Returns the parse with its values spelled as the table has them, and its answer."""
        try:
            meaning, cells = tables.answer(self.meaning, table)
        except MeaningError as error:
            return dataclasses.replace(self, error=self.error or str(error), confidence=0.0), None
        alternatives = tuple(other.answered(table)[0] for other in self.alternatives)
        return dataclasses.replace(self, meaning=meaning, alternatives=alternatives), cells
