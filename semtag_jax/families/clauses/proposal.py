"""A set of clauses that the search has found, beside the question that it should answer."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from jaxtyping import Bool

from semtag_jax.families.clauses import naming
from semtag_jax.families.clauses.joins import JoinTree
from semtag_jax.families.clauses.knowledge import Interpreter
from semtag_jax.families.clauses.naming import Likenesses
from semtag_jax.families.clauses.options import Clause, ClauseOption
from semtag_jax.families.clauses.query import Criterion, SqlTerm
from semtag_jax.families.clauses.question import ReadQuestion, stems_of
from semtag_jax.families.clauses.schema import DatabaseSchema, SchemaColumn


@dataclasses.dataclass(frozen=True, eq=False)
class Proposal:
    """What the checks judge, and what a query is assembled from.

    Attributes:
        interpreter: The run's.
        question: The question.
        likeness: How well its words name each symbol.
        options: The chosen options.
        places: The position of the word that asks for each of their clauses.
        tree: The joins that reach all their relations.
    """

    interpreter: Interpreter
    question: ReadQuestion
    likeness: Likenesses
    options: Sequence[ClauseOption]
    places: Mapping[Clause, int]
    tree: JoinTree

    @property
    def schema(self) -> DatabaseSchema:
        return self.interpreter.knowledge.schema

    @functools.cached_property
    def head(self) -> SqlTerm:
        """The first term that it selects."""
        return self.of_slots("select")[0].clause.term

    @functools.cached_property
    def conditions(self) -> list[Criterion]:
        return [condition for option in self.options for condition in option.clause.conditions]

    @functools.cached_property
    def columns(self) -> list[str]:
        """The symbols of all the columns that it names."""
        symbols = (tag.symbol for option in self.options for tag in option.tags)
        return [symbol for symbol in symbols if symbol.startswith("column ")]

    def is_trained(self, feature: str) -> bool:
        """Returns whether some training pair has a feature that has no prior."""
        return feature in self.interpreter.knowledge.features

    def of_slots(self, *slots: str) -> list[ClauseOption]:
        return [option for option in self.options if option.clause.slot in slots]

    def may_name(self, symbols: Iterable[str]) -> Bool[np.ndarray, " n"]:
        """Returns whether each word may stand for any of some symbols."""
        return naming.may_name(self._likeness_to(symbols)).max(axis=1, initial=False)

    def names_outright(self, symbols: Iterable[str]) -> Bool[np.ndarray, " n"]:
        """Returns whether each word has the stem or the sense of any of some symbols."""
        return naming.names_outright(self._likeness_to(symbols)).max(axis=1, initial=False)

    def is_named(self, column: SchemaColumn) -> bool:
        """Returns whether a word names a column, or the column is named after its table."""
        is_eponymous = stems_of(column.name) <= stems_of(column.table) | {"date"}
        return is_eponymous or bool(self.may_name([f"column {column.stored}"]).any())

    def _likeness_to(self, symbols: Iterable[str]) -> Likenesses:
        return self.likeness[:, [self.interpreter.naming.places[symbol] for symbol in symbols]]
