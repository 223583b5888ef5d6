import pytest

from data_pipeline import MeaningError
from data_pipeline.formalisms import Conjunctions, detect, graphs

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
