"""Reads a training query as clauses, or says what in it they cannot express."""

import dataclasses
from collections.abc import Iterator, Mapping

import sqlglot
from sqlglot import exp

from semtag_jax.families.clauses import joins, query
from semtag_jax.families.clauses.query import ClauseQuery, Criterion, InexpressibleError, SqlTerm
from semtag_jax.families.clauses.schema import ColumnName, DatabaseSchema, ForeignKey, SchemaColumn

_OPERATORS: dict[type, str] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.LT: "<",
    exp.LTE: "<=",
}
_FUNCTIONS: dict[type, str] = {exp.Sum: "SUM", exp.Avg: "AVG", exp.Min: "MIN", exp.Max: "MAX"}
_CLAUSES = {
    "expressions",
    "from_",
    "joins",
    "where",
    "group",
    "having",
    "order",
    "limit",
    "distinct",
}
_Alternatives = tuple[Criterion, ...]


def parse(sql: str, dialect: str) -> exp.Expr | None:
    """Returns sqlglot's tree of a query, or None if it has none."""
    try:
        tree = sqlglot.parse_one(sql, dialect=dialect)
    except sqlglot.errors.SqlglotError:
        return None
    for name in tree.find_all(exp.Identifier):
        if name.quoted and "start" in name.meta:
            name.meta["typed"] = sql[name.meta["start"] : name.meta["end"] + 1]
    return tree


def written(node: exp.Expr, dialect: str) -> str:
    """Returns the SQL of a part of a query, with its names in the user's own sort of quotes."""

    def as_typed(part: exp.Expr) -> exp.Expr:
        return exp.var(part.meta["typed"]) if "typed" in part.meta else part

    return node.transform(as_typed).sql(dialect, comments=False)


def table_names(tree: exp.Expr) -> set[str]:
    """Returns the names of the tables and views that a query reads, in lower case."""
    return {table.name.lower() for table in tree.find_all(exp.Table)}


def joined_columns(tree: exp.Expr) -> Iterator[tuple[ColumnName, ColumnName]]:
    """Yields each two columns that a query joins, with their tables and in lower case."""
    tables = {table.alias_or_name.lower(): table.name.lower() for table in tree.find_all(exp.Table)}
    for test in tree.find_all(exp.EQ):
        left, right = test.this, test.expression
        if isinstance(left, exp.Column) and isinstance(right, exp.Column):
            first, second = (tables.get(side.table.lower()) for side in (left, right))
            if first and second and left.table != right.table:
                yield (first, left.name.lower()), (second, right.name.lower())


def core(selected: exp.Expr) -> exp.Expr:
    """Returns the aggregate in such as `ROUND(AVG(x), 2) AS mean`, or else the bare expression."""
    inner = selected.unalias()
    while isinstance(inner, exp.Round | exp.Coalesce):
        inner = inner.this
    return inner if isinstance(inner, exp.AggFunc) else selected.unalias()


@dataclasses.dataclass
class SelectReader:
    """Reads one SELECT. A subquery that follows a key becomes a join or an "absent" condition.

    Attributes:
        relations: The relation that each alias stands for.
        keys: The joins.
        tests: The parts of WHERE and HAVING that are no joins.
    """

    select: exp.Select
    schema: DatabaseSchema
    dialect: str
    relations: dict[str, str]
    keys: list[ForeignKey]
    tests: list[exp.Expr]

    @classmethod
    def of(
        cls,
        select: exp.Expr | None,
        schema: DatabaseSchema,
        dialect: str,
        outer: Mapping[str, str] = {},
    ) -> "SelectReader":
        """Resolves the tables and joins. `outer` has the aliases of a query around this one."""
        if not isinstance(select, exp.Select) or not select.args.get("from_"):
            raise InexpressibleError("a query that is no single SELECT")
        if any(value for name, value in select.args.items() if name not in _CLAUSES):
            raise InexpressibleError("WITH, OFFSET or another such clause")
        if select.find(exp.Window):
            raise InexpressibleError("a window function")
        joined = select.args.get("joins") or []
        relations = {}
        for source in (select.args["from_"].this, *(join.this for join in joined)):
            if not (isinstance(source, exp.Table) and (table := schema.table(source.name))):
                raise InexpressibleError("a subquery or an unknown table in FROM")
            relations[source.alias_or_name.lower()] = table
        reader = cls(
            select,
            schema,
            dialect,
            relations | {a: r for a, r in outer.items() if a not in relations},
            [],
            [],
        )
        clauses = [select.args.get(name) for name in ("where", "having")]
        tests = [join.args.get("on") for join in joined] + [c.this for c in clauses if c]
        for test in (part for whole in tests if whole for part in _parts(whole, exp.And)):
            if key := reader._key(test):
                reader.keys.append(key)
            else:
                reader.tests.append(test)
        return reader

    def read(self) -> ClauseQuery:
        """Returns the clauses. Raises `InexpressibleError` if they would not say the same."""
        arguments, root = self.select.args, next(iter(self.relations.values()))
        if len(joins.in_order(root, self.keys)) != len(self.relations) - 1:
            raise InexpressibleError("a join that follows no key")
        selected = tuple(map(self.term, self.select.expressions))
        groups = arguments["group"].expressions if arguments.get("group") else []
        order = arguments["order"].expressions if arguments.get("order") else []
        grouped = tuple(self.term(self._referent(key)) for key in groups)
        ordered = tuple(
            (self.term(self._referent(k.this)), bool(k.args.get("desc"))) for k in order
        )
        conditions, joined = self._absent_by_outer_joins(), len(self.keys)
        conditions += [group for test in self.tests for group in self._conditions(test)]
        keys = joins.in_order(root, self.keys)
        if len(keys) != len(self.keys):
            raise InexpressibleError("a table that is read twice in one role")
        distinct = bool(arguments.get("distinct")) or len(keys) > joined
        return ClauseQuery(
            selected,
            tuple(conditions),
            grouped,
            ordered,
            _most_rows(arguments["limit"]) if arguments.get("limit") else None,
            distinct,
            root,
            keys,
            is_outer=bool(keys) and any(join.side for join in arguments.get("joins") or []),
        )

    def term(self, selected: exp.Expr) -> SqlTerm:
        """Returns the term for a selected, grouped, ordered or compared expression."""
        node = core(selected).unnest()
        if isinstance(node, exp.Star) or (isinstance(node, exp.Column) and node.is_star):
            alias = node.table.lower() if isinstance(node, exp.Column) else ""
            return SqlTerm(
                "", "*", self.relations.get(alias) or next(iter(self.relations.values()))
            )
        if node.find(exp.Select):
            raise InexpressibleError("a subquery outside WHERE and HAVING")
        if isinstance(node, exp.Count):
            return self._count(node)
        function = _FUNCTIONS.get(type(node), "FORMULA" if node.find(exp.AggFunc) else "")
        inner = node.this if type(node) in _FUNCTIONS else node
        columns = [self.column(column) for column in inner.find_all(exp.Column)]
        relation = next((column.relation for column in columns if column), None)
        return SqlTerm(function, self._template(inner), relation or self._finest())

    def _count(self, count: exp.Count) -> SqlTerm:
        counted = count.this
        is_distinct = isinstance(counted, exp.Distinct)
        column = self.column(counted.expressions[0] if is_distinct else counted)
        if isinstance(counted, exp.Star | exp.Literal):
            return SqlTerm("COUNT", "", self._finest())
        if not column:
            return SqlTerm("FORMULA", self._template(count), self._finest())
        if not is_distinct:
            is_row = column.kind == "key" or not column.nullable
            return (
                SqlTerm("COUNT", "", self._finest())
                if is_row
                else SqlTerm("FORMULA", self._template(count), column.relation)
            )
        if column.name == self.schema.relations[column.relation].key:
            return SqlTerm("COUNT", "", column.relation)
        for key in self.schema.keys:
            if (key.child, key.column) == (column.relation, column.name):
                if key not in self.keys:
                    self.keys.append(key)
                return SqlTerm("COUNT", "", key.parent)
        return SqlTerm.of(column, "COUNT DISTINCT")

    def _finest(self) -> str:
        """Returns the relation that has one row for each row of the joins."""
        parents = {key.parent for key in self.keys}
        relations = list(self.relations.values())
        return next((relation for relation in relations if relation not in parents), relations[0])

    def _referent(self, key: exp.Expr) -> exp.Expr:
        """Returns the selected expression that an alias or a number stands for."""
        selected = self.select.expressions
        if key.is_int and 1 <= int(key.name) <= len(selected):
            return selected[int(key.name) - 1]
        is_bare = isinstance(key, exp.Column) and not key.table
        named = (item for item in selected if is_bare and item.alias.lower() == key.name.lower())
        return next(named, key)

    def column(self, node: exp.Expr) -> SchemaColumn | None:
        """Returns the column of this query's tables that a node is, if it is one."""
        alias = self._alias(node)
        return self.schema.column(self.relations[alias], node.name) if alias else None

    def _alias(self, node: exp.Expr) -> str | None:
        if not isinstance(node, exp.Column):
            return None
        aliases = [node.table.lower()] if node.table else self.relations
        return next(
            (a for a in aliases if self.schema.column(self.relations.get(a, ""), node.name)), None
        )

    def _key(self, test: exp.Expr) -> ForeignKey | None:
        """Returns the key that a test joins by, and gives its parent any role that it has."""
        if isinstance(test, exp.EQ):
            for child, parent in ((test.this, test.expression), (test.expression, test.this)):
                key = self._key_between(self.column(child), self.column(parent))
                if key and (alias := self._alias(parent)) and alias != self._alias(child):
                    self.relations[alias] = key.parent
                    return key
        return None

    def _key_between(
        self, child: SchemaColumn | None, parent: SchemaColumn | None
    ) -> ForeignKey | None:
        if child and parent:
            for key in self.schema.keys:
                ends = key.child, key.column, self.schema.relations[key.parent].table, key.target
                if ends == (child.relation, child.name, parent.table, parent.name):
                    return key
        return None

    def _template(self, node: exp.Expr, subject: SchemaColumn | None = None) -> str:
        """Returns SQL with holes for this query's columns. Those of a subquery stay as they are.

        But a subquery's namesake of the `subject` becomes a hole, so that it fits other columns.
        """
        inner = {table.alias_or_name.lower(): table for table in node.find_all(exp.Table)}
        is_own = subject and [t.name.lower() for t in inner.values()] == [subject.table.lower()]
        is_whole_table = is_own and not node.find(exp.Where, exp.Group, exp.Order)

        def with_hole(part: exp.Expr) -> exp.Expr:
            if isinstance(part, exp.Table) and is_whole_table:
                return exp.var(query.OWN_TABLE)
            if not isinstance(part, exp.Column):
                return part
            if part.find_ancestor(exp.Select) and (not part.table or part.table.lower() in inner):
                is_namesake = is_own and subject and part.name.lower() == subject.name.lower()
                return exp.var(query.OWN_COLUMN) if is_namesake else part
            if column := self.column(part):
                return exp.var(f"⟦{column.path}⟧")
            raise InexpressibleError("a column that the database lacks")

        if any("⟦" in literal.name for literal in node.find_all(exp.Literal)):
            raise InexpressibleError("the character ⟦ in an expression")
        return written(node.transform(with_hole), self.dialect)

    def _absent_by_outer_joins(self) -> list[_Alternatives]:
        """Takes each LEFT JOIN of a child that is tested for NULL as an "absent" condition."""
        conditions: list[_Alternatives] = []
        for join in self.select.args.get("joins") or []:
            relation = self.relations[join.this.alias_or_name.lower()]
            if not join.side:
                continue
            key = next((key for key in self.keys if key.child == relation), None)
            nulls = [test for test in self.tests if isinstance(test, exp.Is)]
            tested = [t for t in nulls if (c := self.column(t.this)) and c.relation == relation]
            if join.side != "LEFT" or (not tested and isinstance(join.args.get("on"), exp.And)):
                raise InexpressibleError("a RIGHT or FULL join, or a LEFT JOIN with a condition")
            if not (key and tested):
                continue
            self.keys.remove(key)
            self.tests.remove(tested[0])
            conditions.append((query.reference(key, "absent"),))
        return conditions

    def _conditions(self, test: exp.Expr) -> list[_Alternatives]:
        is_negated = isinstance(test, exp.Not)
        nested = self._along_a_key(test.this.unnest() if is_negated else test, is_negated)
        return nested or [tuple(map(self._condition, _parts(test, exp.Or)))]

    def _along_a_key(self, test: exp.Expr, is_negated: bool) -> list[_Alternatives]:
        """Returns the conditions of a subquery that only follows a key, or else none."""
        select = test.find(exp.Select) if isinstance(test, exp.In | exp.Exists | exp.EQ) else None
        if not select or any(map(select.args.get, ("group", "limit", "joins"))):
            return []
        inner = SelectReader.of(select, self.schema, self.dialect, self.relations)
        if isinstance(test, exp.Exists):
            key = inner.keys[0] if len(inner.keys) == 1 else None
        else:
            ends = self.column(test.this), inner.column(select.expressions[0])
            key = self._key_between(*ends) or self._key_between(*ends[::-1])
        alias = next(iter(inner.relations))
        if not key or key.child == self.schema.relations[key.parent].table:
            return []
        is_child = inner.relations[alias] == key.child
        if not is_child:
            inner.relations[alias] = key.parent
        elif key.parent not in self.relations.values():
            return []
        if is_negated and not is_child:
            return []
        inner.keys = []
        referring = SqlTerm.of(self.schema.columns[f"{key.child}.{key.column}"])
        conditions = [group for part in inner.tests for group in inner._conditions(part)]
        conditions = [group for group in conditions if group != (Criterion(referring, "not null"),)]
        if is_child and (is_negated or not conditions):
            if inner.keys:
                raise InexpressibleError("a join inside a negated subquery")
            return [(query.reference(key, "absent" if is_negated else "present"),), *conditions]
        self.keys += [key, *inner.keys]
        return conditions

    def _condition(self, test: exp.Expr) -> Criterion:
        is_negated = isinstance(test, exp.Not)
        plain = test.this.unnest() if is_negated else test
        is_negated ^= bool(plain.args.get("negate"))
        condition = self._comparison(plain)
        if condition and not is_negated:
            return condition
        if condition and condition.operator in query.OPPOSITES:
            return dataclasses.replace(condition, operator=query.OPPOSITES[condition.operator])
        outer = [c for c in test.find_all(exp.Column) if c.parent_select is self.select]
        column = next(filter(None, map(self.column, outer)), None)
        if not column or any(a.parent_select is self.select for a in test.find_all(exp.AggFunc)):
            raise InexpressibleError("a condition of no known form")
        return Criterion(
            SqlTerm.of(column),
            "holds",
            operand=f"({self._template(test)})"
            if isinstance(test, exp.And)
            else self._template(test),
        )

    def _comparison(self, test: exp.Expr) -> Criterion | None:
        """Returns a test of one term, or None if it has another form or is about dates."""
        if not isinstance(test, (*_OPERATORS, exp.In, exp.Between, exp.Like, exp.ILike, exp.Is)):
            return None
        left = test.this.this if isinstance(test.this, exp.Lower | exp.Upper) else test.this
        left = left if test.find_ancestor(exp.Where) else self._referent(left)
        if left.find(exp.Select) or not left.find(exp.Column, exp.AggFunc):
            return None
        term, right = self.term(left), test.args.get("expression")
        if isinstance(right, exp.Null) and isinstance(test, exp.Is):
            return Criterion(term, "null")
        if right and isinstance(right, exp.Subquery) and type(test) in _OPERATORS:
            return self._with_subquery(term, _OPERATORS[type(test)], right, self.column(left))
        columns = list(map(self.column, left.find_all(exp.Column)))
        if len(columns) == 1 and columns[0] and columns[0].is_dated and not term.is_aggregate:
            return None
        operands = [right] if right else test.expressions
        if isinstance(test, exp.Between):
            operands = [test.args["low"], test.args["high"]]
        values = tuple(map(self._value, operands))
        if not values or None in values:
            return None
        if isinstance(test, exp.Like | exp.ILike):
            return _pattern(term, str(values[0]))
        operator = "between" if isinstance(test, exp.Between) else _OPERATORS.get(type(test), "=")
        return Criterion(term, operator, values)

    def _with_subquery(
        self, term: SqlTerm, operator: str, subquery: exp.Expr, subject: SchemaColumn | None
    ) -> Criterion:
        subquery = subquery.copy()
        inner = subquery.unnest().args.get("where")
        if inner and subquery.find(exp.Max, exp.Min):
            # The printer repeats a query's own conditions in the subquery for its largest value.
            own = set(map(_unqualified, self.tests))
            if all(_unqualified(test) in own for test in _parts(inner.this, exp.And)):
                inner.pop()
        texts = [
            node
            for node in subquery.walk()
            if isinstance(self._value(node), str) and not is_column_of(node, self.schema)
        ]
        if not texts:
            return Criterion(term, operator, operand=self._template(subquery, subject))
        test, tables = texts[0].parent, list(subquery.find_all(exp.Table))
        table = self.schema.table(tables[0].name) if len(tables) == 1 else None
        source = isinstance(test, exp.EQ) and table and self.schema.column(table, test.this.name)
        if len(texts) > 1 or not source:
            raise InexpressibleError("a subquery with several values or tables")
        texts[0].replace(exp.var(query.VALUE))
        operand = self._template(subquery, subject)
        return Criterion(term, operator, (texts[0].name,), operand, source.stored)

    def _value(self, node: exp.Expr) -> str | int | float | None:
        """SQLite reads a name in double quotes as a text, if no column has that name."""
        if isinstance(node, exp.Lower | exp.Upper):
            node = node.this
        if isinstance(node, exp.Boolean):
            return int(node.this)
        if node.is_number:
            return query.number(node.sql())
        is_quoted = isinstance(node, exp.Column) and not node.table and node.this.args.get("quoted")
        return node.name if node.is_string or (is_quoted and not self.column(node)) else None


def _most_rows(limit: exp.Expr) -> int:
    """Returns the number of a LIMIT, a TOP or a FETCH."""
    options = limit.args.get("limit_options")
    if options and (options.args.get("percent") or options.args.get("with_ties")):
        raise InexpressibleError("a limit in percent or with ties")
    count = limit.args.get("count" if isinstance(limit, exp.Fetch) else "expression")
    if count is None:  # FETCH FIRST ROW ONLY
        return 1
    if not count.unnest().is_int:
        raise InexpressibleError("a LIMIT that is no number")
    return int(count.unnest().name)


def _unqualified(test: exp.Expr) -> str:
    bare = test.transform(lambda n: exp.column(n.this) if isinstance(n, exp.Column) else n)
    return bare.sql().lower()


def is_column_of(node: exp.Expr, schema: DatabaseSchema) -> bool:
    """Returns whether a node has the name of a column in any table."""
    return isinstance(node, exp.Column) and any(
        schema.column(r, node.name) for r in schema.relations
    )


def _pattern(term: SqlTerm, pattern: str) -> Criterion | None:
    bare = pattern.strip("%")
    if "%" in bare:
        return None
    operators = {before + bare + after: name for name, (before, after) in query.WILDCARDS.items()}
    return Criterion(term, operators.get(pattern, "="), (bare,))


def _parts(test: exp.Expr, connective: type[exp.Connector]) -> list[exp.Expr]:
    test = test.unnest() if isinstance(test, exp.Paren) else test
    if not isinstance(test, connective):
        return [test]
    return _parts(test.this, connective) + _parts(test.expression, connective)
