"""Prints clauses as SQL, in the user's style and dialect."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Mapping, Sequence

from data_pipeline.formalisms import Leaf, Sql
from data_pipeline.formalisms.sql.keywords import KEYWORDS, RESERVED_WORDS
from semtag_jax.families.clauses import joins, query
from semtag_jax.families.clauses.joins import JoinTree
from semtag_jax.families.clauses.query import ClauseQuery, Criterion, SqlTerm
from semtag_jax.families.clauses.schema import DatabaseSchema, ForeignKey
from semtag_jax.families.clauses.style import QueryStyle

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z_0-9]*")
# SQLite reserves these too, and tables and columns are often named so.
_RESERVED = frozenset(
    """ADD ALTER AUTOINCREMENT CHECK COLLATE COMMIT CONSTRAINT CREATE DEFAULT DEFERRABLE DROP ESCAPE
    FOREIGN INDEX ISNULL NOTHING NOTNULL PRIMARY REFERENCES RETURNING TABLE TO TRANSACTION UNIQUE
    VALUES""".split()  # noqa: SIM905
)
_ROW_NUMBERS = ("rowid", "oid", "_rowid_")
_Groups = Sequence[Sequence[Criterion]]


@functools.cache
def needs_quotes(name: str) -> bool:
    """Returns whether the name of a table or a column cannot be written bare."""
    is_reserved = any(name.upper() in words for words in (KEYWORDS, RESERVED_WORDS, _RESERVED))
    return is_reserved or not _PLAIN_NAME.fullmatch(name)


@dataclasses.dataclass(frozen=True, eq=False)
class SqlPrinter:
    """Turns a `ClauseQuery` into the tokens of its SQL."""

    schema: DatabaseSchema
    style: QueryStyle
    formalism: Sql

    def tokens(self, clauses: ClauseQuery) -> list[str]:
        sql = _Statement(self, clauses).text()
        tokens = self.formalism.tokenize(sql + (";" if self.formalism.semicolon else ""))
        return [
            self._spellings.get(token, token) if token == "!=" or following == "(" else token
            for token, following in itertools.pairwise([*tokens, ""])
        ]

    def name(self, name: str, kind: str) -> str:
        """Returns the name of one of the "tables" or "columns", with any quotes."""
        if not (needs_quotes(name) or self.style.does(f"quote {kind}")):
            return name
        opening, closing = self.style.name_marks[0], self.style.name_marks[1]
        return opening + name.replace(closing, 2 * closing) + closing

    def literal(self, value: object) -> str:
        """Returns a number or a text. In double quotes, SQLite would take a name for its column."""
        if not isinstance(value, str):
            return str(value)
        is_plain = value.isascii() and '"' not in value and value.lower() not in self._names
        mark = '"' if self.formalism.quote_mark == '"' and is_plain else "'"
        return self.formalism.constant(value, like=Leaf(2 * mark))

    @functools.cached_property
    def _names(self) -> frozenset[str]:
        columns = (column.name for column in self.schema.columns.values())
        aliases = (alias.strip('"`[]') for alias in self.style.aliases.values())
        return frozenset(map(str.lower, (*columns, *aliases, *_ROW_NUMBERS)))

    @functools.cached_property
    def aliases(self) -> Mapping[str, str]:
        """An alias for each relation: the one in training if it is free, or else the initial."""
        aliases: dict[str, str] = {}
        for name in sorted(self.schema.relations, key=lambda name: name not in self.style.aliases):
            initial = next((c for c in name.lower() if c.isascii() and c.isalpha()), "t")
            numbered = (f"{initial}{number}" for number in itertools.count(2))
            options = itertools.chain([self.style.aliases.get(name, initial), initial], numbered)
            aliases[name] = next(alias for alias in options if alias not in aliases.values())
        return aliases

    @functools.cached_property
    def _spellings(self) -> dict[str, str]:
        """The user's spelling of each function, and of "!="."""
        words = self.formalism.words.splitlines()
        return {
            "!=" if word == "<>" else word.upper(): word
            for word in words
            if word.upper() not in KEYWORDS
        }


class _Statement:
    """One query while it is printed. It knows how each of its relations is referred to."""

    def __init__(self, printer: SqlPrinter, clauses: ClauseQuery) -> None:
        self._printer, self._schema, self._style = printer, printer.schema, printer.style
        self._clauses, relations = clauses, clauses.relations
        self._tree = JoinTree(clauses.root, clauses.joins)
        conditions = [condition for group in clauses.conditions for condition in group]
        is_correlated = any(self._is_correlated(condition) for condition in conditions)
        # Conditions on a relation that is not joined belong to the subquery that it is absent from.
        self._outer = [g for g in clauses.conditions if g[0].term.relation in relations]
        keys = *clauses.joins, *clauses.nested_joins
        size = "joined" if keys else "single"
        has_roles = any(self._schema.relations[key.parent].role for key in keys)
        self._is_aliased = (
            is_correlated
            or has_roles
            or self._style.does(f"alias {size} tables", default=size == "joined")
        )
        self._is_qualified = (
            self._is_aliased or bool(keys) or self._style.does("qualify single tables")
        )

    def text(self) -> str:
        clauses, outer = self._clauses, self._outer
        ascending = " ASC" if self._style.does("write ASC", default=True) else ""
        order = [
            self._term(term) + (" DESC" if descends else ascending)
            for term, descends in clauses.order
        ]
        limits = {} if clauses.limit is None else {self._style.limit_keyword: clauses.limit}
        selection = ", ".join(map(self._selected, clauses.selected))
        if "TOP" in limits:
            selection = f"TOP {clauses.limit} {selection}"
        parts = {
            "SELECT DISTINCT" if clauses.distinct else "SELECT": selection,
            "FROM": self._sources(self._tree),
            "WHERE": self._all_of([group for group in outer if not group[0].term.is_aggregate]),
            "GROUP BY": ", ".join(map(self._term, clauses.groups)),
            "HAVING": self._all_of([group for group in outer if group[0].term.is_aggregate]),
            "ORDER BY": ", ".join(order),
            "LIMIT": str(limits.get("LIMIT", "")),
            "FETCH": f"FIRST {clauses.limit} ROWS ONLY" if "FETCH" in limits else "",
        }
        return " ".join(f"{keyword} {part}" for keyword, part in parts.items() if part)

    def _is_correlated(self, condition: Criterion) -> bool:
        if condition.operator in ("present", "absent"):
            return self._style.does("write EXISTS")
        _, _, subquery = condition.operand.partition("SELECT")
        return any(hole in self._schema.columns for hole in query.HOLE.findall(subquery))

    def _sources(self, tree: JoinTree) -> str:
        keyword = "INNER JOIN" if self._style.does("write INNER") else "JOIN"
        keyword = "LEFT JOIN" if self._clauses.is_outer else keyword
        sources, reached = [self._source(tree.root)], {tree.root}
        for key in tree.keys:
            relation = key.parent if key.child in reached else key.child
            reached.add(relation)
            sources.append(f"{keyword} {self._source(relation)} ON {self._equality(key)}")
        return " ".join(sources)

    def _source(self, relation: str) -> str:
        table = self._printer.name(self._schema.relations[relation].table, "tables")
        separator = " AS " if self._style.does("write AS") else " "
        return table + separator + self._printer.aliases[relation] if self._is_aliased else table

    def _equality(self, key: ForeignKey) -> str:
        ends = [
            self._column(f"{key.child}.{key.column}"),
            self._column(f"{key.parent}.{key.target}"),
        ]
        return " = ".join(ends if self._style.does("put child first", default=True) else ends[::-1])

    def _qualifier(self, relation: str) -> str:
        if self._is_aliased:
            return self._printer.aliases[relation] + "."
        table = self._schema.relations[relation].table
        return self._printer.name(table, "tables") + "." if self._is_qualified else ""

    def _column(self, path: str) -> str:
        column = self._schema.columns[path]
        return self._qualifier(column.relation) + self._printer.name(column.name, "columns")

    def _filled(self, template: str, others: Mapping[str, str] = {}) -> str:
        """Fills all holes in one pass, so that nothing in a value is taken for a hole."""
        return query.HOLE.sub(lambda h: others.get(h[0]) or self._column(h[1]), template)

    def _selected(self, term: SqlTerm) -> str:
        wrapper = self._style.wrappers.get(term.function, query.SUBJECT)
        text = self._filled(wrapper, {query.SUBJECT: self._term(term)})
        name = self._style.aliases.get(f"term {term}")
        return f"{text} AS {name}" if name else text

    def _term(self, term: SqlTerm) -> str:
        if term.expression == "*":
            return self._qualifier(term.relation) + "*" if self._clauses.joins else "*"
        if term.function == "COUNT":
            is_repeated = self._tree.repeats(term.relation)
            if not (is_repeated or self._clauses.is_outer):
                return "COUNT(*)"
            key = self._printer.name(
                self._schema.relations[term.relation].key or "rowid", "columns"
            )
            return (
                f"COUNT({'DISTINCT ' if is_repeated else ''}{self._qualifier(term.relation)}{key})"
            )
        expression = self._filled(term.expression)
        if term.function == "COUNT DISTINCT":
            return f"COUNT(DISTINCT {expression})"
        return expression if term.function in ("", "FORMULA") else f"{term.function}({expression})"

    def _all_of(self, groups: _Groups) -> str:
        tests = (" OR ".join(map(self._test, group)) for group in groups)
        return " AND ".join(
            f"({test})"
            if len(groups) > 1 and (len(group) > 1 or " OR " in group[0].operand)
            else test
            for group, test in zip(groups, tests, strict=True)
        )

    def _test(self, condition: Criterion) -> str:
        operator, term = condition.operator, self._term(condition.term)
        values = self._literals(condition)
        plain = operator.removeprefix("not ")
        negation = "" if plain == operator else "NOT "
        if operator in ("present", "absent"):
            return self._reference(condition)
        if condition.operand:
            operand = self._filled(condition.operand, self._own_holes(condition, values))
            return operand if operator == "holds" else f"{term} {operator} {operand}"
        if plain == "null":
            return f"{term} IS {negation}NULL"
        if plain == "between":
            return f"{term} {negation}BETWEEN {values[0]} AND {values[1]}"
        if plain in query.WILDCARDS:
            keyword = "ILIKE" if self._style.does("write ILIKE") else "LIKE"
            return f"{term} {negation}{keyword} {self._pattern(plain, condition.values[0])}"
        if len(values) > 1:
            return f"{term} {'IN' if operator == '=' else 'NOT IN'} ({', '.join(values)})"
        return f"{term} {operator} {values[0]}"

    def _literals(self, condition: Criterion) -> list[str]:
        column = self._schema.columns.get(condition.term.path or "")
        if column and column.flags == (1, 0) and self._style.does("write TRUE"):
            return ["TRUE" if value else "FALSE" for value in condition.values]
        return list(map(self._printer.literal, condition.values))

    def _own_holes(self, condition: Criterion, values: Sequence[str]) -> dict[str, str]:
        holes = {query.VALUE: values[0]} if values else {}
        if column := self._schema.columns.get(condition.term.path or ""):
            holes[query.OWN_COLUMN] = self._printer.name(column.name, "columns")
            holes[query.OWN_TABLE] = self._printer.name(column.table, "tables")
            others = [
                group
                for group in self._outer
                if not any(c.term.is_aggregate or query.OWN_TABLE in c.operand for c in group)
            ]
            is_extreme = query.OWN_TABLE in condition.operand and re.search(
                r"\b(MAX|MIN)\(", condition.operand
            )
            # "The largest city in Peru" is the largest among those in Peru.
            if is_extreme and others and column.relation in self._clauses.relations:
                holes[query.OWN_COLUMN] = self._column(column.path)
                holes[query.OWN_TABLE] = f"{self._sources(self._tree)} WHERE {self._all_of(others)}"
        return holes

    def _pattern(self, operator: str, text: str) -> str:
        """A user's own % and _ match only themselves."""
        before, after = query.WILDCARDS[operator]
        if not re.search("[%_]", text):
            return self._printer.literal(before + text + after)
        escaped = re.sub("[%_!]", r"!\g<0>", text)
        return self._printer.literal(before + escaped + after) + " ESCAPE '!'"

    def _reference(self, condition: Criterion) -> str:
        """Returns a subquery of the referring rows, which holds any conditions on those rows."""
        child = self._schema.columns[condition.operand]
        parent = self._schema.columns[condition.term.path or ""]
        tree = JoinTree(child.relation, joins.in_order(child.relation, self._clauses.nested_joins))
        nested = tree.relations - self._tree.relations
        inner = [group for group in self._clauses.conditions if group[0].term.relation in nested]
        negation, source = "NOT " if condition.operator == "absent" else "", self._sources(tree)
        if self._style.does("write EXISTS"):
            link = Criterion(
                SqlTerm.of(child), "holds", operand=f"⟦{child.path}⟧ = ⟦{parent.path}⟧"
            )
            return (
                f"{negation}EXISTS (SELECT 1 FROM {source} WHERE {self._all_of([(link,), *inner])})"
            )
        if child.nullable and negation:  # One NULL would make NOT IN false for every row.
            inner.append((Criterion(SqlTerm.of(child), "not null"),))
        where = f" WHERE {self._all_of(inner)}" if inner else ""
        subquery = f"SELECT {self._column(child.path)} FROM {source}{where}"
        return f"{self._column(parent.path)} {negation}IN ({subquery})"
