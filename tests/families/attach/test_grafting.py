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


def chain(*words):
    """Each word is its own label, and takes the next as its argument."""
    arcs = tuple(Arc(head, "1", head + 1) for head in range(len(words) - 1))
    return Anchored(words, Graph(tuple(map(Vertex, words, itertools.count())), arcs))


def test_a_word_of_a_labels_name_beats_one_that_is_as_often_beside_it():
    tree = Terms().parse("oldest_one(all)")
    words = ("oldest", "has"), ("has", "oldest")
    pairs = anchoring.anchor([anchoring.problem(w, tree, Terms().graph(tree)) for w in words])
    assert [pair.graph.vertices[0].word for pair in pairs] == [0, 1]


def test_a_phrase_reaches_the_slots_of_those_that_it_shares_a_slot_with():
    pairs = [chain("age", "Ana"), chain("home", "Ana"), chain("home", "cook"), chain("sum", "7")]
    said = {pair.words for pair in grafting.grafted(pairs, 300, seed=0)}
    assert said == {pair.words for pair in pairs} | {("age", "cook")}


def test_a_rare_graph_is_grafted_as_often_as_a_common_one():
    pairs = [chain("age", "Ana")] * 99 + [chain("sum", "7")]
    rare = [pair for pair in grafting.grafted(pairs, 400, seed=0) if "sum" in pair.words]
    assert 150 < len(rare) < 250


def test_the_only_phrase_of_a_pair_is_not_replaced():
    graph = Graph((Vertex("answer"), Vertex("lake", 1)), (Arc(0, "1", 1),))
    assert grafting.grafted([Anchored(("list", "lakes"), graph)], 10, seed=0) == []
