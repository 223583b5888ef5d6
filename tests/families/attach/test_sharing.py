import pytest

from data_pipeline.formalisms import Terms, tree
from semtag_jax.families.attach import sharing

TERMS = Terms(keywords=True, marks=("*",))


def shared(utterance, meaning):
    """Returns the roles of each vertex that fills several, and checks that no token is lost."""
    parsed = TERMS.parse(meaning)
    graph = sharing.merged(TERMS.graph(parsed), parsed, utterance.split())
    assert TERMS.ungraph(graph) == tree.tokens(parsed)
    filled = [[role for _, role, d in graph.arcs if d == n] for n in range(len(graph.vertices))]
    return [roles for number, roles in enumerate(filled) if len(roles) > (1 if number else 0)]


def test_a_name_that_is_said_once_is_one_vertex():
    assert shared("Ana wants to hum", "want(who=Ana, what=hum(by=Ana))") == [["who=", "by="]]


def test_a_repeat_has_its_mark_and_not_its_arguments():
    assert shared("the owl that hums", "*owl(that=hum(by=*owl))") == [["by="]]


def test_a_repeat_is_the_nearest_vertex_with_its_label():
    meaning = "see(who=owl, what=owl(that=hum(by=owl)))"
    assert shared("an owl saw an owl that hums", meaning) == [["what=", "by="]]


@pytest.mark.parametrize(
    ("utterance", "meaning"),
    [
        ("an owl saw an owl", "see(who=owl, what=owl)"),
        ("the owl saw one", "see(who=*owl, what=owl)"),
        ("all moons and rings", "both(moon(all), ring(all))"),
        ("moons and rings of mars", "both(moon(planetid(mars)), ring(planetid(mars)))"),
        ("owl twice", "and(owl, owl)"),
    ],
)
def test_other_vertices_with_one_label_stay_apart(utterance, meaning):
    assert shared(utterance, meaning) == []
