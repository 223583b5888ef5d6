import hypothesis
from hypothesis import strategies as st

from data_pipeline.formalisms.graphs import Anchored, Arc, Graph, Vertex
from semtag_jax.families.attach import gaps
from semtag_jax.families.attach.walks import NOWHERE, NULL, ROOT, STOP, Inventory, Step

WORDS = tuple("abcdefgh")
# The owl is the agent of both verbs.
WANTS = Anchored(
    ("owl", "wants", "to", "sleep"),
    Graph(
        (Vertex("want", 1), Vertex("owl", 0), Vertex("sleep", 3)),
        (Arc(0, "agent", 1), Arc(0, "xcomp", 2), Arc(2, "agent", 1)),
    ),
)
# No word says `in`.
LAKES = Anchored(
    ("peru", "lakes"),
    Graph((Vertex("lake", 1), Vertex("in"), Vertex("peru", 0)), (Arc(0, "1", 1), Arc(1, "1", 2))),
)


@st.composite
def pairs(draw):
    """Draws a forest with distinct labels and some silent vertices, and adds arcs to its trees."""
    size = draw(st.integers(1, len(WORDS)))
    places = draw(st.permutations(range(len(WORDS))))
    vertices = [Vertex(f"v{n}", draw(st.sampled_from([places[n], None]))) for n in range(size)]
    heads = {n: draw(st.integers(-1, n - 1)) for n in range(1, size)}
    roles = st.sampled_from(["agent", "theme"])
    arcs = [Arc(head, draw(roles), n) for n, head in heads.items() if head >= 0]
    # Only a vertex with a word can be pointed at a second time.
    shareable = [n for n in (0, *(arc.dependent for arc in arcs)) if vertices[n].word is not None]
    if shareable:
        extra = st.builds(Arc, st.integers(0, size - 1), roles, st.sampled_from(shareable))
        arcs += draw(st.lists(extra, max_size=3))
    return Anchored(WORDS, Graph(tuple(vertices), tuple(arcs)))


def walk(inventory, pair):
    """Returns the steps that a search would record, if it chose as the training row says."""
    row = inventory.row(pair)
    stop_times = row["stops"][:, 0].tolist()
    steps, open_steps = [Step(0, STOP, NOWHERE, NULL, NOWHERE)], [0]
    for time, role, place, label, standing, *_ in row["target"].tolist():
        del open_steps[len(open_steps) - stop_times.count(time) :]
        steps.append(Step(open_steps[-1], role, place, label, place or standing))
        if label != NULL:
            open_steps.append(time)
    return steps


def labelled_arcs(graph):
    labels = [vertex.label for vertex in graph.vertices]
    return sorted((labels[head], role, labels[dependent]) for head, role, dependent in graph.arcs)


@hypothesis.given(pairs())
@hypothesis.example(WANTS)
@hypothesis.example(LAKES)
def test_a_walk_builds_its_graph_again(pair):
    inventory = Inventory.of([pair.graph])
    built = inventory.graph(walk(inventory, pair))
    assert labelled_arcs(built) == labelled_arcs(pair.graph)
    assert built.vertices[0].label == pair.graph.vertices[0].label
    assert sorted(v.label for v in built.vertices) == sorted(v.label for v in pair.graph.vertices)
    assert {vertex for vertex in pair.graph.vertices if vertex.word is not None} <= {
        *built.vertices
    }


@hypothesis.given(pairs())
def test_a_word_is_tagged_with_its_label_at_the_step_that_first_reaches_it(pair):
    inventory = Inventory.of([pair.graph])
    row = inventory.row(pair)
    labels = {word + 1: label for label, word in pair.graph.vertices if word is not None}
    assert {p: inventory.labels[tag - 1] for p, tag in enumerate(row["tags"]) if tag} == labels
    places = row["target"][:, 2].tolist()
    assert all(row["times"][place] == places.index(place) + 1 for place in labels)


@hypothesis.given(pairs())
def test_every_vertex_stops_once_and_so_does_the_walk(pair):
    assert len(Inventory.of([pair.graph]).row(pair)["stops"]) == len(pair.graph.vertices) + 1


def test_a_silent_vertex_stands_at_the_word_of_its_head():
    inventory = Inventory.of([LAKES.graph])
    assert Vertex("in", 1) in inventory.graph(walk(inventory, LAKES)).vertices


def test_arcs_between_words_are_named_by_their_role_or_by_the_silent_vertex_that_they_pass():
    inventory = Inventory.of([WANTS.graph, LAKES.graph])
    assert list(inventory.word_arcs(walk(inventory, LAKES))) == [(None, "root", 1), (1, "in", 0)]
    assert list(inventory.word_arcs(walk(inventory, WANTS))) == [
        (None, "root", 1),
        (1, "agent", 0),
        (1, "xcomp", 3),
        (3, "agent", 0),
    ]


def test_the_inventory_knows_which_roles_share_a_filler_and_whether_there_are_several_roots():
    inventory = Inventory.of([WANTS.graph])
    assert (inventory.shared, inventory.forest, inventory.arities) == (["agent"], False, {})
    assert Inventory.of([Graph((Vertex("owl", 0), Vertex("cat", 1)))]).forest


def test_a_label_has_an_arity_only_if_training_shows_just_one():
    bare_lake = Graph((Vertex("lake", 0),))
    assert Inventory.of([LAKES.graph]).arities == {"lake": 1, "in": 1, "peru": 0}
    assert Inventory.of([LAKES.graph, bare_lake]).arities == {"in": 1, "peru": 0}


def test_the_rules_allow_one_root_and_each_argument_in_its_turn():
    inventory = Inventory.of([LAKES.graph])
    root, first = (inventory.roles.index(role) + 1 for role in (ROOT, "1"))
    lake, within, peru = (inventory.labels.index(label) + 1 for label in ("lake", "in", "peru"))
    assert set(inventory.rules()) == {
        *((NULL, STOP, root), (NULL, root, STOP)),
        *((lake, STOP, first), (lake, first, STOP)),
        *((within, STOP, first), (within, first, STOP)),
        (peru, STOP, STOP),
    }


def nested(depth):
    """Returns "n0 that n1 that n2 v1 v0", in which each verb's theme is the noun it hangs from."""
    nouns = [Vertex(f"n{n}", n) for n in range(depth + 1)]
    verbs = [Vertex(f"v{n}", 2 * depth - n) for n in range(depth)]
    arcs = []
    for noun, verb in enumerate(range(depth + 1, 2 * depth + 1)):
        arcs += [Arc(noun, "nmod", verb), Arc(verb, "agent", noun + 1), Arc(verb, "theme", noun)]
    return Anchored(("word",) * (2 * depth + 1), Graph((*nouns, *verbs), tuple(arcs)))


def test_one_gap_serves_at_every_depth():
    graph = gaps.opened(nested(4).graph)
    assert len({graph.vertices[d] for _, role, d in graph.arcs if role == "theme"}) == 1


def test_a_vertex_that_is_shared_and_not_above_needs_no_gap():
    assert gaps.opened(WANTS.graph) == WANTS.graph


@hypothesis.settings(max_examples=30)
@hypothesis.given(pairs())
@hypothesis.example(nested(4))
def test_closing_the_gaps_gives_the_graph_back(pair):
    opened = pair._replace(graph=gaps.opened(pair.graph))
    inventory = Inventory.of([opened.graph])
    built = inventory.graph(gaps.closed(walk(inventory, opened), inventory))
    assert labelled_arcs(built) == labelled_arcs(pair.graph)
