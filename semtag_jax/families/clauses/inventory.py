"""The clauses that need no value from the question: those of the schema, and those of training."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from semtag_jax.families.clauses import options, query
from semtag_jax.families.clauses.options import Clause, ClauseOption, WordTag
from semtag_jax.families.clauses.query import GROUP_KEY, MEASURE, Criterion, SqlTerm
from semtag_jax.families.clauses.schema import DatabaseSchema
from semtag_jax.families.clauses.style import QueryStyle, terms_of

_CALENDAR_UNITS = ("'%Y-%m'", "'%Y'")
_AVERAGE = f"(SELECT AVG({query.OWN_COLUMN}) FROM {query.OWN_TABLE})"


@dataclasses.dataclass(frozen=True)
class Repertoire:
    """What the training queries show, beyond what the schema allows any query.

    Attributes:
        terms: The terms that are no plain column, such as `SUM(price * quantity)`.
        subqueries: The conditions that compare with a subquery, without their values.
        tests: Conditions that a word stands for, as "overdue" may stand for two.
        further: The terms that are selected after another, perhaps with no word to ask for it.
        limits: The numbers after LIMIT that no word says.
        period_forms: The form of a period, by the keys of `period_forms.scopes`.
    """

    terms: tuple[SqlTerm, ...] = ()
    subqueries: tuple[Criterion, ...] = ()
    tests: tuple[tuple[Criterion, ...], ...] = ()
    further: tuple[SqlTerm, ...] = ()
    limits: tuple[int, ...] = ()
    period_forms: Mapping[str, str] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True, eq=False)
class ClauseInventory:
    """Lists the options that are the same for every question."""

    schema: DatabaseSchema
    style: QueryStyle
    repertoire: Repertoire
    dialect: str

    def options(self) -> list[ClauseOption]:
        heads = list(self._selections())
        further = (
            ClauseOption(Clause("also", head.term), tags, ("also", f"also {head.term.action}"))
            for head, tags, _ in heads
        )
        slots = heads, further, self._groups(), self._orders(), self._limits(), self._tests()
        through = (
            ClauseOption(
                Clause("through", rows), tuple(options.naming_tags(rows, "owner", self.schema))
            )
            for rows in self._rows("ROWS")
        )
        return list({o.clause: o for o in itertools.chain(*slots, through)}.values())

    def subqueries(self) -> list[Criterion]:
        """Returns each subquery of training for all the columns and comparisons that it fits.

        If training compares with no average, each number may still be compared with its own.
        """
        conditions = []
        if not any("AVG(" in shown.operand for shown in self.repertoire.subqueries):
            conditions += [
                Criterion(term, operator, operand=_AVERAGE)
                for term, operator in itertools.product(self._columns("number"), "><")
            ]
        for shown in self.repertoire.subqueries:
            terms, kind = [shown.term], options.kind_of(shown.term, self.schema)
            if query.OWN_COLUMN in shown.operand and kind != "text":
                has_dates = kind == "number" and "AVG(" not in shown.operand
                terms += [
                    term
                    for term in (self._columns(kind, "date") if has_dates else self._columns(kind))
                    if query.OWN_TABLE in shown.operand or term.relation == shown.term.relation
                ]
            operators = (
                [shown.operator] if shown.operator in ("=", "!=") else [shown.operator, ">", "<"]
            )
            ends = (shown.operand.replace(*pair) for pair in (("MAX(", "MIN("), ("MIN(", "MAX(")))
            conditions += [
                dataclasses.replace(shown, term=term, operator=operator, operand=operand)
                for term, operator, operand in itertools.product(
                    terms, operators, [shown.operand, *ends]
                )
            ]
        return list(dict.fromkeys(conditions))

    def expressions(self) -> list[SqlTerm]:
        """Returns the expressions of training. One of a date also applies to every other date."""
        terms = [
            SqlTerm("", t.expression, t.relation)
            for t in self.repertoire.terms
            if t.function != "FORMULA" and t.expression != "*" and not t.path
        ]
        of_dates = [
            term.expression.replace(f"⟦{paths[0]}⟧", query.SUBJECT)
            for term in terms
            if len(paths := list(set(query.HOLE.findall(term.expression)))) == 1
            if self.schema.columns[paths[0]].is_dated
        ]
        for unit in _CALENDAR_UNITS if self.dialect == "sqlite" else ():
            if not any(unit in expression for expression in of_dates):
                of_dates.append(f"STRFTIME({unit}, {query.SUBJECT})")
        for expression, date in itertools.product(of_dates, self._columns("date")):
            terms.append(
                SqlTerm("", expression.replace(query.SUBJECT, date.expression), date.relation)
            )
        return list(dict.fromkeys(terms))

    def generic_tests(self) -> Iterator[ClauseOption]:
        """Yields the conditions without values that follow from the schema or from a subquery."""
        for column in self.schema.columns.values():
            term = SqlTerm.of(column)
            if column.has_zero_for_none:
                yield self._test(Criterion(term, "=", (0,)), "null", kind="null")
                yield self._test(Criterion(term, ">", (0,)), "present", kind="not null")
            elif column.nullable:
                yield self._test(Criterion(term, "null"), "null")
                yield self._test(Criterion(term, "not null"), "present")
            if column.flags:
                yes, no = (Criterion(term, "=", (flag,)) for flag in column.flags)
                yield self._test(yes, kind="yes")
                yield self._test(no, "not", kind="no")
        for key, operator in itertools.product(self.schema.keys, ("absent", "present")):
            if key.child != self.schema.relations[key.parent].table:
                yield self._reference(query.reference(key, operator))
        for condition in self.subqueries():
            if not condition.source:
                option = self._test(condition, *{condition.operator} - {"="}, kind="subquery")
                yield option._replace(
                    tags=(*option.tags, *options.subquery_tags(condition, self.schema))
                )

    def _columns(self, *kinds: str) -> list[SqlTerm]:
        terms = map(SqlTerm.of, self.schema.columns.values())
        return [term for term in terms if not kinds or options.kind_of(term, self.schema) in kinds]

    def _rows(self, function: str) -> list[SqlTerm]:
        return [SqlTerm(function, "", relation) for relation in self.schema.relations]

    def _listed(self, listings: Mapping[str, Sequence[str]], relation: str) -> list[SqlTerm]:
        return terms_of(listings[self.schema.relations[relation].table], relation)

    def _option(self, clause: Clause, role: str, tags: Iterable[WordTag]) -> ClauseOption:
        term, slot = clause.term, clause.slot
        kind = options.kind_of(term, self.schema)
        column = self.schema.columns.get(term.path or "")
        features = [slot, f"{slot} {term.action} {kind}", f"{slot} {term}"]
        for path in query.HOLE.findall(term.expression) if slot != "select" else ():
            if self.schema.columns[path].is_dated:
                features += options.date_features(self.schema.columns[path], self.schema)
        if slot == "group" and column and column.kind == "text" and not column.is_closed:
            features.append("group by free text")
        return ClauseOption(
            clause, (*options.naming_tags(term, role, self.schema), *tags), tuple(features)
        )

    def _listing_tags(self, listings: Mapping[str, Sequence[str]], relation: str) -> list[WordTag]:
        columns = (self.schema.columns[t.path] for t in self._listed(listings, relation) if t.path)
        return [WordTag("owner", f"column {column.stored}") for column in columns]

    def _selections(self) -> Iterator[ClauseOption]:
        for rows in self._rows("ROWS"):
            tags = self._listing_tags(self.style.listings, rows.relation)
            yield self._option(Clause("select", rows), "rows", tags)
        functions = {
            "number": ("SUM", "AVG", "MIN", "MAX"),
            "date": ("MIN", "MAX"),
            "key": ("DISTINCT",),
            "text": ("DISTINCT", "COUNT DISTINCT"),
        }
        terms = [*self._rows("COUNT"), *self.repertoire.terms]
        for term in self._columns():
            if [term] != self._listed(self.style.listings, term.relation):
                terms.append(term)
            terms += [
                SqlTerm(f, term.expression, term.relation)
                for f in functions.get(options.kind_of(term, self.schema), ())
            ]
        for term in self.repertoire.terms:
            if term.function in functions["number"]:
                terms += [dataclasses.replace(term, function=f) for f in functions["number"]]
        for term in terms:
            role = "aggregate" if term.is_aggregate else "select"
            role = "count" if "COUNT" in term.function else role
            yield self._option(
                Clause("select", term), role, options.function_tags(term, self.schema)
            )

    def _groups(self) -> Iterator[ClauseOption]:
        cue = WordTag("grouping", "group")
        for rows in self._rows("ROWS"):
            if all(term.path for term in self._listed(self.style.group_keys, rows.relation)):
                tags = self._listing_tags(self.style.headings, rows.relation)
                yield self._option(Clause("group", rows), "group", [cue, *tags])
        for term in (*self._columns(), *self.expressions()):
            relation = self.schema.relations[term.relation]
            if term not in terms_of((relation.key, relation.label), relation.name):
                yield self._option(Clause("group", term), "group", [cue])

    def _orders(self) -> Iterator[ClauseOption]:
        terms = [
            MEASURE,
            GROUP_KEY,
            *self._columns("number", "date", "text", "key"),
            *self.expressions(),
        ]
        for term, descends in itertools.product(terms, (True, False)):
            direction = WordTag("direction", options.extreme(term, descends, self.schema))
            option = self._option(
                Clause("order", term, descends=descends),
                "order",
                [
                    direction,
                    WordTag("modifier", "sorted"),
                    *options.function_tags(term, self.schema),
                ],
            )
            kind = options.kind_of(term, self.schema)
            yield option._replace(
                features=(*option.features, f"order {term.action} {kind} descends={descends}")
            )

    def _limits(self) -> Iterator[ClauseOption]:
        for limit in sorted({1, *self.repertoire.limits}):
            yield ClauseOption(
                Clause("limit", limit=limit), (), ("unsaid limit", f"unsaid limit {limit}")
            )

    def _tests(self) -> Iterator[ClauseOption]:
        yield from self.generic_tests()
        for conditions in self.repertoire.tests:
            name = " AND ".join(map(str, conditions))
            tags = [
                t for c in conditions for t in options.naming_tags(c.term, "owner", self.schema)
            ]
            tags.append(WordTag("test", f"expression {name}"))
            yield ClauseOption(
                Clause("test", conditions=conditions),
                tuple(dict.fromkeys(tags)),
                ("test", "test learned", f"test {name}"),
            )

    def _test(self, condition: Criterion, *senses: str, kind: str = "") -> ClauseOption:
        tags = [*options.naming_tags(condition.term, "test", self.schema)]
        tags += [WordTag("modifier", sense) for sense in senses]
        features = "test", f"test {kind or condition.operator}", f"test {condition}"
        return ClauseOption(Clause("test", conditions=(condition,)), tuple(tags), features)

    def _reference(self, condition: Criterion) -> ClauseOption:
        child = SqlTerm("ROWS", "", self.schema.columns[condition.operand].relation)
        tags = (
            *options.naming_tags(child, "test", self.schema),
            WordTag("modifier", condition.operator),
        )
        features = "test", f"test {condition.operator}", f"test {condition}"
        return ClauseOption(Clause("test", conditions=(condition,)), tags, features)
