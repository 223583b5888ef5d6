"""Lists the roles that each value of a question may have: a filter on some column, or a limit."""

import dataclasses
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from data_pipeline import text
from data_pipeline.values import query_words
from semtag_jax.families.clauses import options
from semtag_jax.families.clauses.inventory import ClauseInventory
from semtag_jax.families.clauses.options import Clause, ClauseOption, WordTag
from semtag_jax.families.clauses.query import MEASURE, OPPOSITES, Criterion, SqlTerm
from semtag_jax.families.clauses.question import ReadQuestion, SaidValue, stems_of
from semtag_jax.families.clauses.schema import DatabaseSchema, SchemaColumn

_INEQUALITIES = (">=", "<=", ">", "<")
_SIDES = ("since", "until", "before", "after")
_VALUE_TAG = WordTag("value", "value")
_LARGEST_LIMIT = 10**9
# No query can hold a null character or half of a surrogate pair.
_UNWRITABLE = re.compile(r"[\0\ud800-\udfff]")


@dataclasses.dataclass(frozen=True, eq=False)
class ValueRoles:
    """Makes the options of a value. English says its operator, and the model chooses its column.

    Attributes:
        inventory: Has the schema, and the expressions and subqueries of training.
        ranges: The least and the greatest number that each column holds now.
    """

    inventory: ClauseInventory
    ranges: Mapping[str, tuple[float, float]]

    def options(self, question: ReadQuestion, at: int) -> list[ClauseOption]:
        """Returns the options of the value at a position. The last of them skips it."""
        value, key = question.values[at], question.words[at].key
        roles = [
            *self._of_cells(question, at, value),
            *self._of_text(question, at, value),
            *self._of_numbers(question, at, value),
            *self._of_a_period(question, at, value),
        ]
        features = f"skip {value.kind} {value.match}", f"skip {key}"
        return [*roles, ClauseOption(Clause("skip", anchor=at), (), features)]

    @property
    def _schema(self) -> DatabaseSchema:
        return self.inventory.schema

    @functools.cached_property
    def _subqueries(self) -> list[Criterion]:
        return [condition for condition in self.inventory.subqueries() if condition.source]

    @functools.cached_property
    def _computed(self) -> list[SqlTerm]:
        """The expressions that training compares with a number, or else aggregates."""
        terms = (term for term in self.inventory.repertoire.terms if term.function != "FORMULA")
        return list(
            dict.fromkeys(
                SqlTerm("", t.expression, t.relation)
                for t in terms
                if not t.path and t.expression != "*"
            )
        )

    def _filters(
        self, question: ReadQuestion, at: int, condition: Criterion, features: Sequence[str]
    ) -> Iterator[ClauseOption]:
        """Yields a condition, and its opposite too if a word before it negates."""
        term, negation = condition.term, question.negation(at)
        tags = _VALUE_TAG, *options.naming_tags(term, "filter", self._schema)
        if condition.operator not in ("=", "between", "within"):
            tags += (WordTag("operator", condition.operator),)
        if condition.operator in _SIDES and (said := _compared_age(question, at)):
            tags += (WordTag("operator", said),)
        if condition.operand:
            tags += tuple(options.subquery_tags(condition, self._schema))
        before = [word.key for word in question.words[max(at - 2, 0) : at]]
        features = (
            *features,
            f"filter {term}",
            *(f"filter {term} after {key}" for key in before),
            *(f"filter {term.relation} after {key}" for key in before),
        )
        if negation:
            opposite = dataclasses.replace(condition, operator=OPPOSITES[condition.operator])
            clause = Clause("filter", conditions=(opposite,), anchor=at)
            yield ClauseOption(
                clause,
                (*tags, WordTag("operator", "not")),
                (*features, f"follows {negation} negation"),
            )
            features += (f"ignores {negation} negation",)
        yield ClauseOption(Clause("filter", conditions=(condition,), anchor=at), tags, features)

    def _of_cells(
        self, question: ReadQuestion, at: int, value: SaidValue
    ) -> Iterator[ClauseOption]:
        for column in self._schema.columns.values() if value.cells else ():
            if cells := value.cells.get(column.stored):
                is_label = column.name == self._schema.relations[column.relation].label
                features = [
                    f"cell {value.match}",
                    f"cell label={is_label}",
                    f"cell {value.match} label={is_label}",
                ]
                features += ["cell in place of a pattern"] if value.pattern else []
                yield from self._filters(
                    question,
                    at,
                    Criterion(SqlTerm.of(column), "=", tuple(dict.fromkeys(cells))),
                    features,
                )
        said = question.comparison(at, _INEQUALITIES, reach=4)
        for condition in self._subqueries:
            cells = value.cells.get(condition.source, ())
            if len(cells) == 1 and condition.operator in (said, "=", "!="):
                yield from self._filters(
                    question,
                    at,
                    dataclasses.replace(condition, values=cells),
                    ["cell in a subquery"],
                )

    def _of_text(self, question: ReadQuestion, at: int, value: SaidValue) -> Iterator[ClauseOption]:
        if not value.text or _UNWRITABLE.search(value.text):
            return
        for column in self._schema.columns.values():
            is_held = column.stored in value.holders or column.stored in value.cells
            if column.kind == "text" and (value.pattern or is_held):
                term = SqlTerm.of(column)
                features = [
                    f"pattern said={bool(value.pattern)}",
                    f"pattern held={is_held}",
                    f"pattern {term}",
                ]
                yield from self._filters(
                    question,
                    at,
                    Criterion(term, value.pattern or "contains", (value.text,)),
                    features,
                )

    def _of_numbers(
        self, question: ReadQuestion, at: int, value: SaidValue
    ) -> Iterator[ClauseOption]:
        if not value.numbers:
            return
        said = question.comparison(at, _INEQUALITIES, reach=4) if len(value.numbers) == 1 else None
        operator = "between" if value.is_range else said or "="
        compared = f"compared={operator != '='}"
        is_aggregated = question.follows(at, ("average", "sum"))
        setting = compared, self._counted(question, at), f"aggregated={is_aggregated}"

        def features_of(role: str) -> list[str]:
            return [
                f"number that is a period={bool(value.period)}",
                *(f"{role} {fact}" for fact in setting),
            ]

        for column in self._schema.columns.values():
            is_comparable = column.kind == "key" and (operator == "=" or self._is_primary(column))
            if column.kind == "number" or is_comparable:
                numbers = self._in_unit_of(column, value)
                is_named = self._is_named(question, at, column)
                features = features_of(column.kind)
                features += [
                    f"{column.kind} {compared} named={is_named}",
                    f"number {self._fit(column, numbers)}",
                ]
                if question.noun_before(at) in stems_of(column.table):
                    features.append("follows its table")
                condition = Criterion(SqlTerm.of(column), operator, numbers)
                yield from self._filters(question, at, condition, features)
        counts = (SqlTerm("COUNT", "", relation) for relation in self._schema.relations)
        for term in (*self._computed, MEASURE, *counts):
            condition = Criterion(term, operator, value.numbers)
            yield from self._filters(
                question, at, condition, features_of(term.function or "expression")
            )
        limit, *others = value.numbers
        if isinstance(limit, int) and 0 < limit < _LARGEST_LIMIT and not others:
            features = [
                *features_of("limit"),
                f"limit after {question.words[at - 1].key if at else ''}",
            ]
            beside = question.words[max(at - 1, 0) : at + 2]
            if any(word.all_senses & query_words.EXTREMES for word in beside):
                features.append("limit beside a superlative")
            clause = Clause("limit", limit=limit, anchor=at)
            yield ClauseOption(clause, (_VALUE_TAG,), tuple(features))

    def _is_primary(self, column: SchemaColumn) -> bool:
        return column.name == self._schema.relations[column.relation].key

    def _is_named(self, question: ReadQuestion, at: int, column: SchemaColumn) -> bool:
        """Returns whether a word near a number names a column, or for a primary key its table."""
        stems = {"year"} if question.values[at].period else set()
        for word in question.words[max(at - 3, 0) : at + 3]:
            stems.update(word.key.split(), query_words.subjects(word.plain))
        name = f"{column.table} {column.name}" if self._is_primary(column) else column.name
        return not stems.isdisjoint(stems_of(name))

    def _counted(self, question: ReadQuestion, at: int) -> str:
        """Returns what the noun after a number names: a table in "5 open orders"."""
        nouns = (w for w in question.words[at + 1 : at + 4] if not (w.value or w.senses))
        noun = next((word.key for word in nouns), "")
        if any(
            noun in stems_of(column.name) - stems_of(column.table)
            for column in self._schema.columns.values()
            if column.kind == "number"
        ):
            return "before a column"
        is_table = any(
            noun in stems_of(relation.table) for relation in self._schema.relations.values()
        )
        return "before a table" if is_table else "before no name"

    def _in_unit_of(self, column: SchemaColumn, value: SaidValue) -> tuple[Any, ...]:
        """Returns 120 for "2 hours" if the column is in minutes, and 0.5 for "50%" of a share."""
        units = text.name_words(column.name)
        if self.ranges.get(column.stored, (0, 2))[1] <= 1:
            units.append("fraction")
        return next((value.conversions[u] for u in units if u in value.conversions), value.numbers)

    def _fit(self, column: SchemaColumn, numbers: Sequence[float]) -> str:
        if column.stored not in self.ranges:
            return "of unknown range"
        least, most = self.ranges[column.stored]
        if any(least <= number <= most for number in numbers):
            return "in range"
        is_near = any(least - abs(least) / 2 <= number <= most + abs(most) for number in numbers)
        return "near range" if is_near else "out of range"

    def _of_a_period(
        self, question: ReadQuestion, at: int, value: SaidValue
    ) -> Iterator[ClauseOption]:
        if not (period := value.period):
            return
        if value.is_age and not _compared_age(question, at):
            return
        side = period_operator(question, at)
        for column in self._schema.columns.values():
            if column.is_dated:
                features = ["period", *self._date_features(question, at, column)]
                yield from self._filters(
                    question, at, Criterion(SqlTerm.of(column), side), features
                )
            elif (
                period.unit == "year"
                and not value.numbers
                and "year" in text.name_words(column.name)
            ):
                operator = dict(zip(_SIDES, (">=", "<=", "<", ">"), strict=True)).get(side, "=")
                condition = Criterion(SqlTerm.of(column), operator, (period.first.year,))
                yield from self._filters(question, at, condition, ["period"])

    def _date_features(self, question: ReadQuestion, at: int, column: SchemaColumn) -> list[str]:
        """A trip is known by its date. A ship that is "seen in May" was not launched then."""
        features = options.date_features(column, self._schema)
        if not self._schema.relations[column.relation].label:
            is_following = question.noun_before(at) in stems_of(column.table)
            return [*features, "follows its table"] if is_following else features
        is_met = any(word.text in query_words.MEETING for word in question.words)
        is_unnamed = question.topics.isdisjoint(stems_of(column.name))
        if is_met and is_unnamed and self._schema.has_dated_children(column.relation):
            features.append("own date of a row that is met")
        return features


def period_operator(question: ReadQuestion, at: int) -> str:
    """Returns "within", or the side of a period that is asked for."""
    if said := _compared_age(question, at):
        return {">": "before", ">=": "until", "<": "after", "<=": "since"}[said]
    period = question.values[at].period
    is_range = period is not None and period.unit == "range"
    return (not is_range and question.comparison(at, _SIDES, reach=2)) or "within"


def _compared_age(question: ReadQuestion, at: int) -> str | None:
    """Returns ">" for "over 3 days ago" and "older than 3 days", which mean an earlier date."""
    counts_back = question.values[at].is_age or question.words[at].text.endswith(" ago")
    return question.comparison(at, _INEQUALITIES) if counts_back else None
