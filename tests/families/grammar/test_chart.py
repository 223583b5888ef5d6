import pytest

from semtag_jax.families.grammar import chart
from semtag_jax.families.grammar.rules import Production
from semtag_jax.families.grammar.work import OutOfWorkError, Work

RULES = [
    Production("h", "H"),
    Production("s", "S"),
    Production("_a", "00"),
    Production("_t_", "10"),
]


def derivations(source, target, rules=RULES, most=100):
    return chart.derivations(rules, Production(source, target), Work(10_000), most)


def test_only_the_derivations_with_the_given_meaning_are_found():
    (narrow,), (wide,) = derivations("htsa", "SSH"), derivations("htsa", "SHSH")
    assert [(node.rule.source, node.start, node.end) for node in narrow.nodes()] == [
        ("_t_", 0, 4),
        ("h", 0, 1),
        ("_a", 2, 4),
        ("s", 2, 3),
    ]
    assert wide.rule.source == "_a"
    assert not derivations("htsa", "HSS")


def test_every_bracketing_is_found_once_up_to_the_limit():
    rules = [Production("h", "H"), Production("__", "01")]
    assert len(set(derivations("hhhhh", "HHHHH", rules))) == 14  # The fourth Catalan number.
    assert len(derivations("hhhhh", "HHHHH", rules, most=3)) == 3


def test_a_rule_with_gaps_is_derived_only_if_they_are_linked_alike():
    assert derivations("_t_a", "110")
    assert not derivations("_t_a", "001")


def test_parsing_stops_when_the_work_runs_out():
    with pytest.raises(OutOfWorkError):
        derivations("h" * 100, "H" * 100, [Production("h", "H"), Production("__", "01")])
