import pytest

from data_pipeline.errors import InputError
from data_pipeline.formalisms import tree
from data_pipeline.formalisms.tree import Leaf, Node, Role

ORBITS = Leaf("orbits", Role.SYMBOL)
MOON = Leaf("moon", Role.SYMBOL)
MARS = Leaf("mars", Role.ENTITY, kind="planet", phrase="mars", implies="orbits")


def variable(name):
    return Leaf(name, Role.VARIABLE, binding=name)


def conjunction(*goals):
    return Node(tuple(map(Node, goals)), "&", commutative=True)


X, Y, Z = map(variable, "xyz")
TREE = conjunction((ORBITS, Y, MARS), (MOON, Y), (MOON, X))


def test_tokens_include_separators():
    assert " ".join(tree.tokens(TREE)) == "orbits y mars & moon y & moon x"


def test_symbols_are_a_set_in_order_of_first_occurrence():
    assert tree.symbols(TREE) == ["orbits", "moon"]


def test_variables_are_numbered_as_they_first_occur():
    renamed = tree.rename_variables(TREE, str)
    assert " ".join(tree.tokens(renamed)) == "orbits 0 mars & moon 0 & moon 1"


def test_normal_form_ignores_order_and_names_together():
    other = conjunction((MOON, Y), (MOON, Z), (ORBITS, Z, MARS))
    assert tree.normal_form(other) == tree.normal_form(TREE)


def test_normal_form_keeps_which_variable_is_where():
    chain = conjunction((ORBITS, X, Y), (ORBITS, Y, Z))
    fork = conjunction((ORBITS, X, Y), (ORBITS, X, Z))
    assert tree.normal_form(chain) != tree.normal_form(fork)


def test_normal_form_keeps_the_order_of_other_nodes():
    assert tree.normal_form(Node((MOON, MARS))) != tree.normal_form(Node((MARS, MOON)))


def test_template_has_types_in_place_of_entities():
    assert tree.template(Node((ORBITS, MARS))) == "orbits planet"


def test_a_pattern_sets_the_symbols_and_drops_links_to_others():
    changed = tree.with_symbols(Node((Leaf("more"), TREE)), "m.*")
    assert tree.symbols(changed) == ["more", "moon"]
    assert [(leaf.token, leaf.implies) for leaf in tree.entities(changed)] == [("mars", "")]
    assert tree.entities(tree.with_symbols(TREE, "orbits")) == [MARS]


def test_a_broken_pattern_is_the_users_error():
    with pytest.raises(InputError, match="regular expression"):
        tree.with_symbols(TREE, "(")


def test_depth_is_not_limited_by_the_stack():
    deep = X
    for _ in range(5000):
        deep = Node((deep,))
    assert tree.normal_form(tree.respell(deep, lambda leaf: "y")) == "?0"
