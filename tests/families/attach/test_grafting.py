import itertools

from data_pipeline.formalisms import Terms
from data_pipeline.formalisms.graphs import Anchored, Arc, Graph, Vertex
from semtag_jax.families.attach import anchoring, grafting

SYMBOLS = {"mum": "mother", "foe": "rival", "cook": "chef", "bard": "poet", "tar": "sailor"}


def anchored():
    problems = []
    for kin, person in itertools.product(("mum", "foe"), ("cook", "bard", "tar")):
        for said in ((person,), (kin, person), (kin, "mum", person)):
            tree = Terms().parse("(".join(map(SYMBOLS.get, said)) + "(all" + ")" * len(said))
            words = tuple(("show the " + " of the ".join(said)).split())
            problems.append(anchoring.problem(words, tree, Terms().graph(tree)))
    return anchoring.anchor(problems)


def is_right(pair):
    """Each symbol lies on its own word, and takes the next as its argument."""
    words, (vertices, arcs) = pair
    said = [SYMBOLS[word] for word in words if word in SYMBOLS]
    placed = sorted((word, label) for label, word in vertices if word is not None)
    steps = {(vertices[h].word, vertices[d].word) for h, _, d in arcs}
    places = [place for place, _ in placed]
    return [label for _, label in placed] == said and steps == {
        *itertools.pairwise([*places, None])
    }


def test_em_puts_each_symbol_on_its_word():
    assert all(map(is_right, anchored()))


def test_grafts_are_right_and_some_are_deeper_than_any_pair():
    made = grafting.grafted(anchored(), 100, seed=0)
    assert all(map(is_right, made))
    assert max(len(pair.graph.vertices) for pair in made) > 4


def test_a_clause_that_leads_back_to_its_noun_is_no_phrase():
    vertices = Vertex("owl", 0), Vertex("hum", 2)
    graph = Graph(vertices, (Arc(0, "that", 1), Arc(1, "who", 0)))
    (phrase,) = grafting.phrases(Anchored(("owl", "that", "hums"), graph))
    assert (phrase.label, phrase.slot) == ("owl", ("", ""))
