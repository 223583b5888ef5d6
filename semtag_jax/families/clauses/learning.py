"""Learns a run's `Knowledge` from its pairs and its database."""

import collections
import dataclasses
import datetime
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from data_pipeline.batches import Vocabulary
from data_pipeline.formalisms import Sql
from data_pipeline.values import Reader
from semtag_jax.families.clauses import (
    derivation,
    lexicon,
    naming,
    priors,
    rows,
    sql_reader,
    style_learning,
    unexplained,
)
from semtag_jax.families.clauses.cells import CellIndex
from semtag_jax.families.clauses.inventory import Repertoire
from semtag_jax.families.clauses.joins import JoinTree
from semtag_jax.families.clauses.knowledge import Interpreter, Knowledge
from semtag_jax.families.clauses.lexicon import PairToAlign, WordLexicon
from semtag_jax.families.clauses.options import Clause, ClauseOption
from semtag_jax.families.clauses.query import ClauseQuery, InexpressibleError
from semtag_jax.families.clauses.question import ReadQuestion
from semtag_jax.families.clauses.schema import DatabaseSchema
from semtag_jax.families.clauses.sql_reader import SelectReader
from semtag_jax.families.clauses.structure import WholeQuery
from semtag_jax.families.clauses.word_vectors import WordCosines

# A word may go unexplained if it does so in such a share of its training pairs.
# The second is for a word that names a table, a column or an operator.
_IDLE_SHARE, _IDLE_SHARE_OF_A_NAME = 0.2, 0.5
# How readily a filler, or a word that names something else, stands for a symbol.
_RELUCTANCE = 0.03


class SqlPair(NamedTuple):
    """A question's `text.pieces`, when it was asked, and its query."""

    pieces: Sequence[str]
    now: datetime.datetime | None
    sql: str


@dataclasses.dataclass(frozen=True)
class DerivedPair:
    """A training question with its options, in the order of the search, and its own counts."""

    question: ReadQuestion
    options: Sequence[ClauseOption]
    whole: WholeQuery
    counts: WordLexicon = dataclasses.field(default_factory=WordLexicon)


class Derived(NamedTuple):
    """The pairs that clauses can express, and how many others each obstacle has stopped."""

    interpreter: Interpreter
    pairs: list[DerivedPair]
    obstacles: collections.Counter[str]

    @property
    def shortfall(self) -> str:
        """A sentence on the pairs that clauses cannot express."""
        count, total = self.obstacles.total(), self.obstacles.total() + len(self.pairs)
        causes = "; ".join(f"{cause} ({times})" for cause, times in self.obstacles.most_common())
        return f"Clauses cannot express {count} of {total} training queries: {causes}."


def derive(
    pairs: Sequence[SqlPair], formalism: Sql, database: str, cosines: WordCosines | None = None
) -> Derived:
    """Reads the database and the queries, and finds each pair's clauses."""
    obstacles = collections.Counter[str]()
    trees = [sql_reader.parse(pair.sql, formalism.dialect) for pair in pairs]
    joined = (ends for tree in trees if tree for ends in sql_reader.joined_columns(tree))
    queried = {name for tree in trees if tree for name in sql_reader.table_names(tree)}
    schema = DatabaseSchema.read(database, joined, queried)
    readable, read = [], []
    for pair, tree in zip(pairs, trees, strict=True):
        try:
            reader = SelectReader.of(tree, schema, formalism.dialect)
            read.append((reader, reader.read()))
            readable.append(pair)
        except InexpressibleError as error:
            obstacles[str(error)] += 1
    queries = [gold for _, gold in read]
    knowledge = Knowledge(
        schema,
        style_learning.learn([pair.sql for pair in readable], read, schema, formalism.dialect),
        _repertoire(queries),
        tuple(JoinTree(gold.root, gold.joins) for gold in queries if gold.joins),
        Reader.learn([("".join(pair.pieces), pair.sql) for pair in readable]),
        _names(queries, schema),
    )
    cells = CellIndex.read(database, schema, knowledge.names)
    interpreter = Interpreter(knowledge, formalism, cells, cosines)

    if cosines:  # One batch is far quicker than one for each question.
        typed = (piece.strip().lower() for pair in readable for piece in pair.pieces)
        cosines.learn(list(filter(str.isalpha, typed)))
    generic = {option.clause for option in interpreter.inventory.generic_tests()}
    derivations = []
    for pair, gold in zip(readable, queries, strict=True):
        question = interpreter.questions.read(pair.pieces, pair.now)
        try:
            derivations.append(
                (question, derivation.derive(gold, question, interpreter.roles, generic))
            )
        except InexpressibleError as error:
            obstacles[str(error)] += 1
    unanchored = [c for _, (clauses, _) in derivations for c in clauses if c.anchor is None]
    repertoire = dataclasses.replace(
        knowledge.repertoire,
        tests=tuple(
            dict.fromkeys(c.conditions for c in unanchored if c.conditions and c not in generic)
        ),
        further=tuple(dict.fromkeys(c.term for c in unanchored if c.slot == "also")),
        limits=tuple(sorted({c.limit for c in unanchored if c.limit is not None})),
        period_forms=style_learning.commonest(
            form for _, d in derivations for form in d.period_forms
        ),
    )
    interpreter = interpreter.knowing(repertoire=repertoire)

    derived = []
    for question, (clauses, _) in derivations:
        if derived_pair := _with_options(interpreter, question, clauses):
            derived.append(derived_pair)
        else:
            obstacles["clauses that do not fit together"] += 1
    return Derived(interpreter, derived, obstacles)


def with_words(
    interpreter: Interpreter, pairs: Sequence[DerivedPair]
) -> tuple[Interpreter, list[DerivedPair]]:
    """Learns what words stand for, which of them may stand for nothing, and the features' names."""
    words = [word for pair in pairs for word in pair.question.words]
    spellings = {word.key: word.plain for word in words if naming.is_content(word)}
    counts = lexicon.align([_to_align(interpreter, pair) for pair in pairs])
    pairs = [dataclasses.replace(pair, counts=own) for pair, own in zip(pairs, counts, strict=True)]
    interpreter = interpreter.knowing(lexicon=WordLexicon.total(counts), spellings=spellings)

    left_out, names = collections.Counter[str](), set[str]()
    contexts, features = [], []
    for pair in pairs:
        likeness = interpreter.naming.of(pair.question, WordLexicon())
        places = unexplained.positions(pair.options, likeness, interpreter.naming.places)
        left_out.update(
            {pair.question.words[at].key for at in places if pair.question.words[at].plain}
        )
        named = zip(pair.question.words, likeness, strict=True)
        names |= {word.key for word, measures in named if naming.names_outright(measures).any()}
        contexts += rows.contexts(pair.question, likeness)
        features += [pair.whole.features, *(option.features for option in pair.options)]
        features += [[rows.unsaid(tag) for option in pair.options for tag in option.tags]]
    least = {key: _IDLE_SHARE_OF_A_NAME if key in names else _IDLE_SHARE for key in left_out}
    seen = interpreter.knowledge.lexicon.counts
    interpreter = interpreter.knowing(
        idle=frozenset(key for key, count in left_out.items() if count >= least[key] * seen[key]),
        contexts=Vocabulary.of([priors.CONTEXTS, *contexts]),
        features=Vocabulary.of([priors.FEATURES, *features]),
    )
    return interpreter, pairs


def _repertoire(queries: Iterable[ClauseQuery]) -> Repertoire:
    terms, subqueries = [], []
    for gold in queries:
        conditions = [condition for group in gold.conditions for condition in group]
        terms += [*gold.selected, *gold.groups, *(term for term, _ in gold.order)]
        terms += [condition.term for condition in conditions]
        compared = (
            c for c in conditions if c.operand and c.operator not in ("holds", "absent", "present")
        )
        subqueries += [dataclasses.replace(condition, values=()) for condition in compared]
    computed = (term for term in terms if term.expression and not term.path)
    return Repertoire(tuple(dict.fromkeys(computed)), tuple(dict.fromkeys(subqueries)))


def _names(queries: Iterable[ClauseQuery], schema: DatabaseSchema) -> dict[str, tuple[str, ...]]:
    names: dict[str, set[str]] = collections.defaultdict(set)
    for condition in (c for gold in queries for group in gold.conditions for c in group):
        column = schema.columns.get(condition.term.path or "")
        if (
            column
            and column.kind == "text"
            and condition.operator in ("=", "!=")
            and not condition.operand
        ):
            names[column.stored].update(
                value for value in condition.values if isinstance(value, str)
            )
    return {column: tuple(sorted(texts)) for column, texts in names.items()}


def _with_options(
    interpreter: Interpreter, question: ReadQuestion, clauses: Sequence[Clause]
) -> DerivedPair | None:
    by_clause = {option.clause: option for option in interpreter.options(question)}
    whole = interpreter.structures.whole(clauses, question)
    if not whole or not by_clause.keys() >= set(clauses):
        return None
    through = (
        o for c, o in by_clause.items() if c.slot == "through" and c.term.relation in whole.through
    )
    anchored_first = sorted(dict.fromkeys(clauses), key=lambda clause: clause.anchor is None)
    return DerivedPair(question, [*map(by_clause.__getitem__, anchored_first), *through], whole)


def _to_align(interpreter: Interpreter, pair: DerivedPair) -> PairToAlign:
    """A filter's column is implied by its cell, and a table by its column, so they need no word."""
    words, needs_word = pair.question.words, dict[str, bool]()
    for clause, tags, _ in pair.options:
        is_cell = clause.anchor is not None and bool(pair.question.values[clause.anchor].cells)
        for role, symbol in tags:
            is_implied = role in ("owner", "value") or (
                is_cell and role == "filter" and not symbol.startswith("role ")
            )
            is_optional = symbol in ("distinct", "sorted", "amount") and not (
                symbol == "distinct" and "DISTINCT" in clause.term.function
            )
            needs_word[symbol] = needs_word.get(symbol, False) or not (is_implied or is_optional)
    needs_word.pop("value", None)
    places = [interpreter.naming.places[symbol] for symbol in needs_word]
    likeness = interpreter.naming.of(pair.question, WordLexicon())[:, places]
    is_named = naming.names_outright(likeness)
    is_open = np.array(
        [bool(w.plain) and not (w.value and w.value.match != "partial") for w in words]
    )
    is_willing = np.array([not word.is_filler for word in words]) & ~is_named.any(axis=1)
    prior = np.where(is_willing, 1.0, _RELUCTANCE)[:, None] * (
        1 + 10 * likeness[..., naming.COSINE]
    )
    prior += 3 * likeness[..., [naming.SUBJECT, naming.WEAK_SENSE]].sum(axis=-1)
    is_linked = is_named.any(axis=0) | ~np.array(list(needs_word.values()), bool)
    return PairToAlign(
        [word.key for word in words], list(needs_word), prior * is_open[:, None], is_linked
    )
