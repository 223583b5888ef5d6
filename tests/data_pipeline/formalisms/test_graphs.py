import itertools
import json

import pytest

from data_pipeline import MeaningError
from data_pipeline.formalisms import Conjunctions, Terms, detect, detection, graphs, tree

OWL = "* owl ( x _ 1 ) ; greet . agent ( x _ 2 , x _ 1 ) AND greet . theme ( x _ 2 , x _ 4 ) AND "
OWL += "vole ( x _ 4 )"


@pytest.mark.parametrize(
    "meaning",
    [
        OWL,
        "answer(exclude(moon(all), near(planetid('mars'))))",
        "answer(A, (moon(A), \\+ orbits(A, B)))",
        "( lambda $0 e ( and ( moon $0 ) ( orbits $0 mars:pl ) ) )",
        'brew(tea="sweet mint", cups=2, then=ring(who="Ana"))',
        "[IN:BREW [SL:TEA sweet mint ] ]",
    ],
)
def test_a_graph_gives_its_meaning_back(meaning):
    formalism = detect([meaning])
    notation = graphs.graphed(formalism)
    assert formalism.write(notation.ungraph(notation.graph(formalism.parse(meaning)))) == meaning


def test_a_variable_is_a_vertex_on_its_word():
    vertices, arcs = Conjunctions().graph(Conjunctions().parse(OWL))
    assert {(vertices[h], role, vertices[d]) for h, role, d in arcs} == {
        (("greet.", 2), "agent", ("owl()", 1)),
        (("greet.", 2), "theme", ("vole()", 4)),
        (("owl()", 1), "*", ("*", None)),
    }


def test_a_cut_conjunction_is_malformed():
    with pytest.raises(MeaningError, match="expected a conjunct"):
        Conjunctions().parse("owl ( x _ 1 ) AND")


def labelled_arcs(graph):
    return [(graph.vertices[h].label, role, graph.vertices[d].label) for h, role, d in graph.arcs]


def marked(mark):
    """Returns meanings in which three names stand with a mark and without it."""
    names = itertools.permutations(["owl", "vole", "newt"])
    return [f"greet(agent={mark}{a}, theme={b}(near={mark}{c}))" for a, b, c in names]


def test_a_keyword_is_a_role_and_another_argument_has_its_place():
    meaning = "greet(owl, next to = vole)"
    terms = Terms().fit([meaning])
    graph = terms.graph(terms.parse(meaning))
    assert labelled_arcs(graph) == [("greet", "1", "owl"), ("greet", "next to=", "vole")]
    assert terms.write(terms.ungraph(graph)) == meaning


def test_a_variable_is_no_keyword():
    assert not Terms().fit(["answer(A, (moon(B), A = B))"]).keywords


@pytest.mark.parametrize("mark", ["* ", "*", "@", "+ "])
def test_a_mark_is_a_vertex_of_its_own_even_on_a_new_name(mark):
    terms = detection.from_json(json.loads(json.dumps(Terms().fit(marked(mark)).to_json())))
    meaning = f"greet(agent={mark}wren(near=owl))"
    graph = terms.graph(terms.parse(meaning))
    assert labelled_arcs(graph) == [
        ("greet", "agent=", "wren"),
        ("wren", graphs.MARK, mark.strip()),
        ("wren", "near=", "owl"),
    ]
    assert terms.write(terms.ungraph(graph)) == meaning


def test_a_sign_that_names_never_lack_is_part_of_them():
    assert Terms().fit(["greet(@owl, @vole, @newt)"]).marks == ()


def test_atoms_are_entities_unless_many_are_functors_too():
    def entities(meanings):
        return [leaf.token for leaf in tree.entities(Terms().fit(meanings).parse(meanings[0]))]

    assert entities(marked("*")) == []
    assert entities(["greet(agent=owl, theme=vole)"]) == ["owl", "vole"]


@pytest.mark.parametrize("constant", ["?", "??", "-2.5", "<me>", "10:30", '"old, elm"', "'a b'"])
@pytest.mark.parametrize("form", ["greet . theme ( x _ 2 , {} )", "greet.theme(x_2, {})"])
def test_an_argument_may_be_any_constant(form, constant):
    meaning = form.format(constant)
    formalism = detect([meaning])
    graph = formalism.graph(formalism.parse(meaning))
    assert labelled_arcs(graph) == [("greet.", "theme", constant)]
    assert formalism.write(formalism.ungraph(graph)) == meaning


def test_the_root_of_a_cycle_is_its_first_word():
    meaning = "* vole ( x _ 4 ) ; owl ( x _ 1 ) AND owl . nmod ( x _ 1 , x _ 5 ) AND "
    meaning += "see . agent ( x _ 5 , x _ 4 ) AND see . theme ( x _ 5 , x _ 1 )"
    assert Conjunctions().graph(Conjunctions().parse(meaning)).vertices[0] == ("owl()", 1)


@pytest.mark.parametrize("order", ["oatv", "otav", "ovat", "aotv", "tvao", "atov"])
def test_the_order_of_conjuncts_is_learned(order):
    def meaning(owl, greet, vole):
        conjuncts = {
            "o": f"owl ( x _ {owl} )",
            "a": f"greet . agent ( x _ {greet} , x _ {owl} )",
            "t": f"greet . theme ( x _ {greet} , x _ {vole} )",
            "v": f"vole ( x _ {vole} )",
        }
        return Conjunctions().parse(" AND ".join(map(conjuncts.get, order)))

    seen, new = meaning(1, 2, 4), meaning(0, 3, 7)
    fitted = Conjunctions().fit_to_graphs([(Conjunctions().graph(seen), seen)])
    assert fitted.ungraph(fitted.graph(new)) == tree.tokens(new)
