"""What a parser answers."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Self

from data_pipeline import MeaningError
from data_pipeline.batches import Tags
from data_pipeline.errors import DatabaseError
from data_pipeline.execution import Executor, Rows
from data_pipeline.table import Table
from data_pipeline.text import Span
from semtag_jax.families.predictor import AppliedRule, Attachment


@dataclasses.dataclass(frozen=True)
class Parse:
    """One answer to one question.

    Attributes:
        meaning: In the notation of the training pairs. Empty if the question could not be read,
            or was declined.
        guess: The likeliest meaning, declined or not. It is for scoring and for showing, and
            nothing should act on it.
        objection: Why the parser declines, if it does. `error` then says the same.
        words: The question's words as typed. A linked name is one word.
        tags: The symbol of each word, or None.
        score: The log-probability of the meaning and of its entity links, over the meaning's
            length to the power `decode.length_penalty`. None if there is no meaning.
        error: Why there is no meaning, or why it is not valid, or None.
        truncated: Whether decoding was stopped at `decode.max_length`.
        unknown_words: The words that training never saw.
        alternatives: The next best parses, when more than one was asked for.
        confidence: An estimate of the probability that the guess is right, even if it is declined.
            0 if the guess is malformed.
        spans: The values that were taken from the question, each with its role and its place.
        data: The meaning as data that `json.dumps` takes, if its notation has such a form.
        arcs: How the words were attached to each other, by a parser that does that.
        warnings: What is doubtful about a parse that may still be valid.
        columns: The names of the columns of `rows`.
        rows: What the meaning returns, if that was asked for and it could be run.
        database_failed: Whether `error` is the database's, so that the meaning is still valid.
        missing: The required arguments that the question does not give, for an application to ask
            for. Each is like `seconds` or `when/day`, or with several calls `set_timer.seconds`.
        derivation: The rules that built the meaning, by a parser that has rules. Each comes before
            those that fill its gaps, and has its place among `words`.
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
    columns: tuple[str, ...] = ()
    rows: Rows | None = None
    guess: str = ""
    objection: str | None = None
    database_failed: bool = False
    missing: tuple[str, ...] = ()
    derivation: tuple[AppliedRule, ...] = ()

    @property
    def valid(self) -> bool:
        """Whether the meaning is given out, well formed, and names only the question's entities."""
        return self.error is None or self.database_failed

    def replaced(self, **fields: Any) -> Self:
        """Does `dataclasses.replace`, which for so many fields takes ten times as long."""
        parse = object.__new__(type(self))
        vars(parse).update(vars(self), **fields)
        return parse

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "alternatives": [other.to_json() for other in self.alternatives],
            "spans": [dict(vars(span)) for span in self.spans],
            "arcs": [dict(vars(arc)) for arc in self.arcs],
            "derivation": [dict(vars(rule)) for rule in self.derivation],
            "valid": self.valid,
        }

    def unless_declined(self) -> Self:
        """Returns the parse, or if it has an objection, none of it that a program could act on."""
        if not self.objection:
            return self
        kept = "guess", "words", "tags", "truncated", "unknown_words", "confidence", "warnings"
        return type(self)(
            error=self.objection,
            objection=self.objection,
            missing=self.missing,
            **{name: getattr(self, name) for name in kept},
        )

    def answered(self, executor: Executor, table: Table | None = None) -> Self:
        """Returns the parse and its alternatives with their rows. One that fails gets an error.

        If it is the database that fails, the meaning stays valid and keeps its confidence.
        """
        alternatives = tuple(other.answered(executor, table) for other in self.alternatives)
        parse = self.replaced(alternatives=alternatives)
        if not self.valid:
            return parse
        parse = parse.replaced(error=None, database_failed=False)
        try:
            meaning, columns, rows, whole, notes = executor.run(self.meaning, table)
        except DatabaseError as error:
            return parse.replaced(error=str(error), database_failed=True)
        except MeaningError as error:
            return parse.replaced(error=str(error), confidence=0.0)
        notes += () if whole else (f"there are more rows than these {len(rows):,}",)
        return parse.replaced(
            meaning=meaning, columns=columns, rows=rows, warnings=self.warnings + notes
        )


def reply(question: str, parse: Parse, table: Table | None = None) -> dict[str, Any]:
    """Returns the object that `predict --json` prints. A table's one column is also `answer`."""
    cells = None if parse.rows is None or not table else [cell for (cell,) in parse.rows]
    return {"question": question, **parse.to_json(), **({"answer": cells} if table else {})}


def tagged(words: Sequence[str], tags: Tags) -> str:
    """Returns text such as "flights/flight to Lima/to"."""
    return " ".join(f"{w}/{tag}" if tag else w for w, tag in zip(words, tags, strict=True))
