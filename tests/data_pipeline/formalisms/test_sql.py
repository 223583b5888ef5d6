import sys

import pytest

from data_pipeline.errors import InputError, MeaningError
from data_pipeline.formalisms import Sql, tree
from data_pipeline.formalisms.de_bruijn import variable_names

SQL = Sql(marker_pattern=r"(planet|year)\d")
NUMBERED = (
    'SELECT MAX( MOONalias0.MASS ) FROM MOON AS MOONalias0 WHERE MOONalias0.HOST = "planet0" '
    "AND MOONalias0.FOUND < year0 ;"
)


def entities(query, sql=SQL):
    return [(e.kind, e.phrase, e.implies) for e in tree.entities(sql.parse(query))]


def normal_form(query):
    return SQL.normal_form(SQL.parse(query))


def canonical(query):
    return SQL.write(tree.tokens(SQL.canonical(SQL.parse(query))))


def test_a_qualified_column_is_cut_into_its_parts():
    assert SQL.tokenize("MOONalias0.MASS") == ["MOON", "alias0", ".", "MASS"]


def test_keywords_ignore_case_strings_are_whole_and_comments_are_no_tokens():
    assert SQL.tokenize("select 'Select  me' -- why") == ["SELECT", "'Select  me'"]


def test_symbols_are_columns_and_not_tables_aliases_or_markers():
    assert tree.symbols(SQL.parse(NUMBERED)) == ["MASS", "HOST", "FOUND"]
    query = "SELECT host, count(*) AS n FROM moon m JOIN ring USING (id) ORDER BY n"
    assert tree.symbols(SQL.parse(query)) == ["host", "id"]


def test_an_alias_that_repeats_its_column_stays_a_symbol():
    assert tree.symbols(SQL.parse("SELECT sum(mass) AS mass FROM moon")) == ["mass"]


def test_a_marker_is_its_own_phrase():
    assert entities(NUMBERED) == [("planet", "planet0", "HOST"), ("year", "year0", "FOUND")]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("m.Name = 'O''Neill crater'", [("name", "O'Neill crater", "Name")]),
        ("'io' <> lower(name)", [("name", "io", "name")]),
        ("name NOT IN ('io', 'pan')", [("name", "io", "name"), ("name", "pan", "name")]),
        ("tilt BETWEEN -5 AND 2.5", [("number", "-5", "tilt"), ("number", "2.5", "tilt")]),
        ("name LIKE '%tit%'", [("name_part", "tit", "name")]),
        ("mass / size > 3 LIMIT 1", [("number", "3", ""), ("number", "1", "")]),
        ("line1 = line2", []),
    ],
)
def test_a_filter_links_its_value_to_its_column(condition, expected):
    assert entities(f"SELECT * FROM moon m WHERE {condition}") == expected


@pytest.mark.parametrize("dialect", ["sqlite", "mysql", "postgres"])
@pytest.mark.parametrize(
    "condition", ['name = "mass"', '"mass" = name', 'name IN ("mass")', 'name = lower("mass")']
)
def test_a_double_quoted_value_is_never_a_column(dialect, condition):
    parsed = Sql(dialect).parse(f"SELECT * FROM moon WHERE {condition}")
    assert tree.symbols(parsed) == ["name"]
    assert [leaf.implies for leaf in tree.entities(parsed)] == ["name"]


def test_a_double_quoted_name_is_a_column_where_no_value_can_stand():
    parsed = SQL.parse('SELECT max("Mean size") FROM moon WHERE "Host" = "Mars"')
    assert tree.symbols(parsed) == ['"Mean size"', '"Host"']


@pytest.mark.parametrize(
    "query",
    [
        NUMBERED,
        "select count(*), m.name from moon m where host in ('a', 'b') and mass >= 3;",
        "SELECT count(*) FROM moon WHERE mass>3 AND size=(SELECT max(size) FROM moon)",
        "select max ( m . mass ) , name from moon m ;",
    ],
)
def test_a_fitted_formalism_writes_the_users_notation(query):
    fitted = SQL.fit([query])
    assert fitted.write(fitted.tokenize(query)) == query


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("SELECT a.x FROM p a, q b WHERE a.x = b.y", "select M.x from q n, p m where m.x = n.y"),
        ("SELECT x FROM p WHERE a AND b OR c", "SELECT x FROM p WHERE c OR b AND a"),
        ("SELECT x WHERE a BETWEEN 1 AND 2 AND b", "SELECT x WHERE b AND a BETWEEN 1 AND 2"),
        ("SELECT x FROM p JOIN q ON a AND b JOIN r", "SELECT x FROM p JOIN q ON b AND a JOIN r"),
        ("SELECT max(x) AS a FROM p ORDER BY a", "SELECT max(x) AS b FROM p ORDER BY b"),
        (
            "SELECT a.x FROM p a UNION SELECT a.x FROM q a",
            "SELECT a.x FROM p a UNION SELECT b.x FROM q b",
        ),
    ],
)
def test_normal_form_ignores_aliases_and_commutative_order(first, second):
    assert normal_form(first) == normal_form(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("SELECT x, y FROM p", "SELECT y, x FROM p"),
        ("SELECT a.x FROM p a, q b", "SELECT b.x FROM p a, q b"),
        ("SELECT x WHERE a AND b OR c", "SELECT x WHERE a AND c OR b"),
        ("SELECT x WHERE NOT a AND b", "SELECT x WHERE NOT b AND a"),
        ("SELECT x WHERE a BETWEEN b AND c AND d", "SELECT x WHERE a BETWEEN b AND d AND c"),
        ("SELECT x WHERE a AND b IS DISTINCT FROM c", "SELECT x WHERE b AND a IS DISTINCT FROM c"),
    ],
)
def test_normal_form_tells_different_queries_apart(first, second):
    assert normal_form(first) != normal_form(second)


def test_table_aliases_are_numbered_as_they_are_defined():
    query = "SELECT r.size AS s FROM moon m JOIN ring r ON m.id = r.id JOIN T2"
    assert (
        canonical(query) == "SELECT T3.size AS s FROM moon T1 JOIN ring T3 ON T1.id = T3.id JOIN T2"
    )


def test_the_order_of_a_union_follows_a_renamed_alias():
    query = "SELECT {0}.id FROM moon {0} UNION SELECT id FROM ring ORDER BY {0}.id"
    assert canonical(query.format("m")) == query.format("T1")


def test_numbered_aliases_are_canonical_already():
    assert SQL.tokenize(canonical(NUMBERED)) == SQL.tokenize(NUMBERED)


@pytest.mark.parametrize(
    ("dialect", "like", "value", "token"),
    [
        ("sqlite", "'io'", "O'Neill", "'O''Neill'"),
        ("sqlite", '"%io%"', "pan", '"%pan%"'),
        ("sqlite", "'7'", "8", "'8'"),
        ("sqlite", "7", "8", "8"),
        ("sqlite", "7", "1 OR 1", "'1 OR 1'"),
        ("mysql", "'io'", "a\\", "'a\\\\'"),
    ],
)
def test_a_constant_is_quoted_like_its_model_and_escaped(dialect, like, value, token):
    assert Sql(dialect).constant(value, tree.Leaf(like)) == token


@pytest.mark.parametrize(
    "query",
    [
        "moon",
        "SELECT",
        "SELECT FROM t",
        "SELECT a FROM",
        "SELECT 'a",
        "SELECT 1; SELECT 2",
        "DROP TABLE t",
    ],
)
def test_what_is_not_one_query_is_refused(query):
    with pytest.raises(MeaningError):
        SQL.parse(query)


@pytest.mark.parametrize("loop", [" JOIN t", " NOT"])
def test_a_decoders_endless_loop_is_refused(loop):
    with pytest.raises(MeaningError):
        SQL.parse("SELECT a FROM t" + loop * 1000)


def test_an_unknown_dialect_lists_the_known_ones():
    with pytest.raises(InputError, match="postgres"):
        Sql("sequel").parse("SELECT 1")


def test_parsing_leaves_the_recursion_limit_as_it_was():
    limit = sys.getrecursionlimit()
    SQL.parse("SELECT depth FROM stack")
    assert sys.getrecursionlimit() == limit


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ('SELECT a FROM t JOIN u WHERE b <> "x" ORDER BY a', True),
        ("SELECT A FROM T JOIN `u` WHERE [B] != 'x' ORDER BY a;", True),
        ("SELECT a FROM t INNER JOIN u WHERE b <> 'x' ORDER BY a ASC", True),
        ("SELECT a FROM t JOIN u WHERE b <> 'X' ORDER BY a", False),
        ("SELECT a FROM t JOIN u WHERE b <> x ORDER BY a", False),
        ("SELECT a FROM t LEFT JOIN u WHERE b <> 'x' ORDER BY a", False),
    ],
)
def test_spellings_that_mean_the_same_have_one_normal_form(other, same):
    query = "SELECT a FROM t JOIN u WHERE b <> 'x' ORDER BY a"
    assert (normal_form(other) == normal_form(query)) == same
    assert SQL.tokenize(other) != SQL.tokenize(query)


@pytest.mark.parametrize(
    "query",
    [
        """SELECT a FROM t WHERE LOWER("full name") = 'x';""",
        """SELECT "b c" FROM "ORDER" WHERE a = "b c" AND a = 'x' ORDER BY a;""",
        "SELECT CITYalias0.a FROM city, city AS CITYalias0, city;",
    ],
)
def test_the_usual_spelling_is_not_taken_where_it_would_change_the_meaning(query):
    fitted = SQL.fit([query])
    assert fitted.write(tree.tokens(fitted.canonical(fitted.parse(query)))) == query
    assert variable_names(fitted) == ()


@pytest.mark.parametrize(
    "query",
    [
        "SELECT name, FROM boat",
        "SELECT name FROM boat,",
        "SELECT name FROM boat AS",
        "SELECT name FROM boat GROUP BY",
        "SELECT name FROM boat ORDER;",
        "SELECT name FROM boat JOIN port ON",
        "SELECT name FROM boat JOIN port ON WHERE a",
        "SELECT name FROM (SELECT name FROM boat WHERE id IN)",
        "UPDATE boat SET name",
        "INSERT INTO boat (name)",
    ],
)
def test_a_query_that_is_cut_off_is_refused(query):
    with pytest.raises(MeaningError):
        SQL.parse(query)


def test_a_dialect_may_allow_a_trailing_comma():
    assert Sql("bigquery").parse("SELECT name, FROM boat")


@pytest.mark.parametrize(
    ("dialect", "token"),
    [
        *(("postgres", operator) for operator in ("@>", "<@", "&&", "#>>", "?|", "@@")),
        *(("postgres", string) for string in (r"E'it\'s'", "$$x  y$$", "$q$ $$; $q$")),
        *(("bigquery", string) for string in (r"r'\d  x'", "'''it's'''")),
        ("sqlite", "<@"),
        ("tsql", "@@version"),
    ],
)
def test_a_dialects_operators_and_strings_are_kept(dialect, token):
    sql = Sql(dialect)
    query = "SELECT a FROM t WHERE a " + (f"{token} b" if len(token) < 4 else f"= {token}")
    assert token in tree.tokens(sql.parse(query))
    assert sql.write(sql.tokenize(query)) == query
