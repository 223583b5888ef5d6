"""All that a run learns without gradients, and the readers that follow from it."""

import dataclasses
import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from data_pipeline.batches import Arrays, Vocabulary
from data_pipeline.formalisms import Sql
from data_pipeline.values import Reader, query_words
from semtag_jax.families.clauses import options, query, rows
from semtag_jax.families.clauses.cells import CellIndex
from semtag_jax.families.clauses.inventory import ClauseInventory, Repertoire
from semtag_jax.families.clauses.joins import Joiner, JoinTree
from semtag_jax.families.clauses.lexicon import WordLexicon
from semtag_jax.families.clauses.naming import Likenesses, Naming
from semtag_jax.families.clauses.options import ClauseOption
from semtag_jax.families.clauses.printing import SqlPrinter
from semtag_jax.families.clauses.question import ReadQuestion
from semtag_jax.families.clauses.question_reader import QuestionReader
from semtag_jax.families.clauses.rows import OptionArrays
from semtag_jax.families.clauses.schema import DatabaseSchema
from semtag_jax.families.clauses.search import QuerySearch
from semtag_jax.families.clauses.structure import StructureReader
from semtag_jax.families.clauses.style import QueryStyle
from semtag_jax.families.clauses.value_roles import ValueRoles
from semtag_jax.families.clauses.word_vectors import WordCosines

_NO_FEATURES = Vocabulary(())


@dataclasses.dataclass(frozen=True)
class Knowledge:
    """What vocabularies.json holds. It has no cell of the database, unless a pair has that too.

    Attributes:
        schema: The database's tables and keys.
        style: The habits of the training queries.
        repertoire: Their expressions, subqueries and constants.
        trees: Their joins.
        reader: How the questions write numbers and dates.
        names: The texts that the pairs compare each column with.
        lexicon: Which words stand for which symbols.
        spellings: A spelling of each content word in the lexicon.
        idle: The keys of the words that training queries leave unexplained.
        contexts: Numbers the features of a word's place.
        features: Numbers the features of clauses and of whole queries.
    """

    schema: DatabaseSchema
    style: QueryStyle
    repertoire: Repertoire
    trees: tuple[JoinTree, ...]
    reader: Reader
    names: Mapping[str, tuple[str, ...]]
    lexicon: WordLexicon = dataclasses.field(default_factory=WordLexicon)
    spellings: Mapping[str, str] = dataclasses.field(default_factory=dict)
    idle: frozenset[str] = frozenset()
    contexts: Vocabulary = _NO_FEATURES
    features: Vocabulary = _NO_FEATURES


class _FixedOptions(NamedTuple):
    """Some options that need no value, with all that can be computed before a question."""

    listed: list[ClauseOption]
    arrays: OptionArrays
    slots: dict[str | int, list[int]]


@dataclasses.dataclass(frozen=True, eq=False)
class Interpreter:
    """What training and prediction must do alike, from a question's pieces to its search."""

    knowledge: Knowledge
    formalism: Sql
    cells: CellIndex
    cosines: WordCosines | None

    def knowing(self, **fields: Any) -> "Interpreter":
        """Returns an interpreter with some fields of its knowledge replaced."""
        return dataclasses.replace(self, knowledge=dataclasses.replace(self.knowledge, **fields))

    def options(self, question: ReadQuestion) -> list[ClauseOption]:
        """Returns the options that need no value, and then those of each of a question's values."""
        fixed = self._fixed[question.enumerates].listed
        of_values = (self.roles.options(question, at) for at in question.values)
        return [*fixed, *itertools.chain(*of_values)]

    def arrays(self, listed: Sequence[ClauseOption]) -> OptionArrays:
        return OptionArrays.of(listed, self.naming.places, self.knowledge.features)

    def row(self, question: ReadQuestion, arrays: OptionArrays, likeness: Likenesses) -> Arrays:
        """Returns what the model reads of a question and of some of its options."""
        contexts = rows.numbered(rows.contexts(question, likeness), self.knowledge.contexts)
        return arrays.row(likeness) | {"contexts": contexts}

    def search(self, question: ReadQuestion, likeness: Likenesses, params: Arrays) -> QuerySearch:
        """Returns the search for a question. Only its values' options need new arrays."""
        fixed, listed = self._fixed[question.enumerates], self.options(question)
        of_values = listed[len(fixed.listed) :]
        arrays = fixed.arrays.joined(self.arrays(of_values))
        return QuerySearch(
            question,
            listed,
            slots=fixed.slots | options.by_slot(of_values, start=len(fixed.listed)),
            demands=arrays.demands,
            row=self.row(question, arrays, likeness),
            params=params,
            features=self.knowledge.features,
            structures=self.structures,
        )

    @functools.cached_property
    def questions(self) -> QuestionReader:
        known = self.knowledge
        return QuestionReader(known.schema, self.cells, known.reader, self.cosines, known.spellings)

    @functools.cached_property
    def inventory(self) -> ClauseInventory:
        known = self.knowledge
        return ClauseInventory(known.schema, known.style, known.repertoire, self.formalism.dialect)

    @functools.cached_property
    def roles(self) -> ValueRoles:
        return ValueRoles(self.inventory, self.cells.ranges)

    @functools.cached_property
    def structures(self) -> StructureReader:
        schema = self.knowledge.schema
        return StructureReader(schema, Joiner(schema.keys, self.knowledge.trees))

    @functools.cached_property
    def printer(self) -> SqlPrinter:
        return SqlPrinter(self.knowledge.schema, self.knowledge.style, self.formalism)

    @functools.cached_property
    def naming(self) -> Naming:
        known = self.knowledge
        tags = [tag for option in self._fixed_options for tag in option.tags]
        for condition in self.inventory.subqueries():
            tags += options.subquery_tags(condition, known.schema)
        symbols = {"value", *query_words.SENSES, *query.COMPARISONS, *(tag.symbol for tag in tags)}
        return Naming(sorted(symbols), known.schema, known.lexicon, known.spellings, self.cosines)

    @functools.cached_property
    def _fixed_options(self) -> list[ClauseOption]:
        return self.inventory.options()

    @functools.cached_property
    def _fixed(self) -> dict[bool, _FixedOptions]:
        """The options that need no value, by `ReadQuestion.enumerates`.

        A question that lists nothing gets a further selection only by the user's habit.
        """
        further, every = self.knowledge.repertoire.further, self._fixed_options
        fewer = [o for o in every if o.clause.slot != "also" or o.clause.term in further]
        return {
            enumerates: _FixedOptions(listed, self.arrays(listed), options.by_slot(listed))
            for enumerates, listed in ((True, every), (False, fewer))
        }
