from semtag_jax.families.clauses.joins import Joiner, JoinTree
from semtag_jax.families.clauses.schema import ForeignKey

# A loan reaches a town through its reader, and through its branch.
BY_READER = (
    ForeignKey("loans", "reader", "readers", "id"),
    ForeignKey("readers", "town", "towns", "id"),
)
BY_BRANCH = (
    ForeignKey("loans", "branch", "branches", "id"),
    ForeignKey("branches", "town", "towns", "id"),
)
FINES = ForeignKey("fines", "loan", "loans", "id")
KEYS = *BY_READER, *BY_BRANCH, FINES


def test_the_training_queries_decide_between_two_paths():
    for path in (BY_READER, BY_BRANCH):
        joiner = Joiner(KEYS, [JoinTree("loans", path)])
        assert joiner.tree(frozenset({"loans", "towns"})) == JoinTree("loans", path)
        assert joiner.tree(frozenset({"fines", "towns"})) == JoinTree("fines", (FINES, *path))


def test_relations_that_no_keys_connect_have_no_joins():
    assert Joiner(KEYS, []).tree(frozenset({"loans", "moons"})) is None


def test_a_parents_rows_repeat_and_a_childs_do_not():
    tree = JoinTree("loans", BY_READER)
    assert [tree.repeats(name) for name in ("loans", "readers", "towns")] == [False, True, True]
