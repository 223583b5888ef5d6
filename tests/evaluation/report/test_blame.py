import pytest

from data_pipeline import MeaningError
from data_pipeline.formalisms import Calls, ClauseLists, LambdaCalculus, Sql, TableSql, detect
from semtag_jax.evaluation.report import blame, elements
from semtag_jax.evaluation.report.elements import Element

TABLES = {"ships": ["name", "tons", "crew", "port_id"], "ports": ["id", "city"]}
JOIN = "FROM ships s JOIN ports p ON s.port_id = p.id"


def analyser(formalism):
    def analyse(meaning):
        try:
            return elements.uses(formalism.parse(meaning), formalism, TABLES)
        except MeaningError:
            return []

    return analyse


@pytest.mark.parametrize(
    ("formalism", "gold", "guess", "faults"),
    [
        (Calls(), "pay(to='Bo')", "ring(who='Bo')", ["pay taken for ring"]),
        (Calls(), "[]", "pay(to='Bo')", ["no call taken for pay"]),
        (Calls(), "pay(to='Bo')", "pay(memo='Bo')", ["pay.to taken for pay.memo"]),
        (Calls(), "pay(to='Bo')", "pay(sum=2)", ["pay.to left out", "pay.sum added"]),
        (Calls(), "pay(to='Bo Li')", "pay(to='Bo')", ["pay.to value cut short"]),
        (Calls(), "pay(sum=25)", "pay(sum=2)", ["pay.sum wrong value"]),
        (Calls(), "[pay(sum=2), ring(who='Al')]", "[pay(sum=2)]", ["ring left out"]),
        (Calls(), "pay(sum=2)", "pay(sum=", []),
        (
            Sql(),
            f"SELECT s.name {JOIN} WHERE tons > 5 AND city = 'Oban'",
            f"SELECT name {JOIN} WHERE p.city = 'Oban' AND s.crew > 5",
            ["ships.tons taken for ships.crew"],
        ),
        (
            Sql(),
            "SELECT name FROM ships WHERE tons BETWEEN 1 AND 5 ORDER BY crew",
            "SELECT name FROM ships WHERE tons BETWEEN 1 AND 6",
            ["ships.tons wrong in WHERE", "ships.crew left out of ORDER BY"],
        ),
        (
            Sql(),
            "SELECT name FROM ships WHERE port_id IN (SELECT id FROM ports) AND crew = 1",
            "SELECT name FROM ships WHERE port_id IN (SELECT id FROM ports)",
            ["ships.crew left out of WHERE"],
        ),
        (
            TableSql(),
            'SELECT "Boat" FROM "table"',
            'SELECT "Home port" FROM "table"',
            ["Boat taken for Home port"],
        ),
        (ClauseLists(), "SEND", "GET", ["SEND taken for GET"]),
        (LambdaCalculus(), "( boat $0 )", "( raft $0 )", ["boat taken for raft"]),
    ],
)
def test_a_fault_names_what_differs(record, formalism, gold, guess, faults):
    found = blame.faults(record(gold=gold, prediction=guess), analyser(formalism))
    assert [f"{f.element.name} {f.what} {f.other}".strip() for f in found] == faults


def test_tools_are_ranked_by_errors_and_then_by_how_few_pairs_they_have(record):
    lines = [
        *[record(gold="pay(to='Bo')", prediction="ring(who='Bo')")] * 2,
        record(gold="pay(to='Bo')"),
        record(gold="pay(to='Bo')", prediction="pay()"),
        record(gold="ring(who='Al')", answered=False),
        record(gold="[]", prediction="pay(to='France')", answered=False),  # Declining was right.
    ]
    training = ["pay(to='Bo')", "[pay(to='Al'), pay(to='Cy')]", "ring(who='Al')", "[]"]
    unused = [Element("mute", is_head=True)]
    rows = blame.ranking(lines, training, analyser(Calls()), unused, "wrong arguments")
    assert [
        (r.element.name, r.errors, r.judged, r.training_pairs, [(*f[1:], n) for f, n in r.faults])
        for r in rows
        if r.element.is_head
    ] == [
        ("pay", 3, 4, 2, [("taken for", "ring", 2), ("wrong arguments", "", 1)]),
        ("ring", 1, 1, 1, [("right, but declined", "", 1)]),
        ("mute", 0, 0, 0, []),
        ("no call", 0, 1, 1, []),
    ]


@pytest.mark.parametrize(
    ("meaning", "nouns"),
    [
        ('{"name": "%s", "arguments": {"to": "Bo"}}', ("call", "tool", "argument")),
        ('{"intent": "%s", "slots": {"to": "Bo"}}', ("meaning", "intent", "slot")),
        ("[IN:%s [SL:TO Bo ] ]", ("meaning", "intent", "slot")),
        ("SELECT %s FROM ships", ("query", "table", "column")),
        ("( lambda $0 e ( %s $0 ) )", ("meaning", "", "symbol")),
    ],
)
def test_the_words_fit_the_formalism(meaning, nouns):
    assert elements.nouns(detect([meaning % name for name in ("pay", "ring") * 3])) == nouns
