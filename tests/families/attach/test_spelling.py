import hypothesis
import pytest
from hypothesis import strategies as st

from data_pipeline.formalisms.graphs import Anchored, Arc, Graph, Vertex
from semtag_jax.families.attach import spelling
from semtag_jax.families.attach.spelling import PLACEHOLDER, Spelling


def pair(word, label):
    return Anchored(("the", word), Graph((Vertex(label, 1),)))


def labels(graph):
    return [vertex.label for vertex in graph.vertices]


# Enough labels to make an open class.
NOUNS = [pair(f"noun{number}", f"noun{number}()") for number in range(90)]


@hypothesis.given(st.text("ab.( ", max_size=8), st.sampled_from(["a", "ab", "ba"]))
def test_a_pattern_spells_its_label_again(label, word):
    speller = Spelling({"ba": "b"})
    assert speller.spell(speller.abstract(label, word), word) == label


def test_another_word_fills_a_pattern_with_its_stem():
    speller = Spelling({"froze": "freeze"})
    pattern = speller.abstract("freeze.agent", "froze")
    assert pattern == f"{PLACEHOLDER}.agent"
    assert speller.spell(pattern, "hum") == "hum.agent"


@pytest.mark.parametrize("label", ["fowl()", "owlet()", "bird()"])
def test_a_word_spells_only_a_whole_word_of_a_label(label):
    assert Spelling({}).abstract(label, "owl") == label


def test_a_bare_label_keeps_its_inner_marks():
    assert spelling.bare("* ice.cream()") == "ice.cream"


def test_a_closed_class_keeps_its_labels_and_only_markers_become_patterns():
    pairs = [pair("owl", "owl()"), pair("froze", "freeze()"), pair("city0", "'city0'")]
    speller, graphs = spelling.abstracted(pairs, {"city0"})
    assert list(map(labels, graphs)) == [["owl()"], ["freeze()"], [f"'{PLACEHOLDER}'"]]
    assert not speller.stems


def test_many_symbols_that_no_word_spells_are_no_open_class():
    pairs = [pair(f"word{number}", f"symbol{number}") for number in range(500)]
    assert spelling.abstracted(pairs, ()) == (Spelling({}, False), [graph for _, graph in pairs])


def test_an_open_class_shares_one_pattern_which_spells_every_label():
    pairs = [*NOUNS, pair("froze", "freeze()")]
    speller, graphs = spelling.abstracted(pairs, ())
    assert {label for graph in graphs for label in labels(graph)} == {f"{PLACEHOLDER}()"}
    assert speller.stems == {"froze": "freeze"}
    for words, graph in pairs:
        assert [speller.spell(f"{PLACEHOLDER}()", words[1])] == labels(graph)


def test_a_word_has_its_commonest_stem_and_a_marker_has_none():
    saws = [pair("saw", "see()"), pair("saw", "see()"), pair("saw", "cut()")]
    speller, graphs = spelling.abstracted([*NOUNS, *saws, pair("city0", "town()")], {"city0"})
    assert speller.stems == {"saw": "see"}
    assert list(map(labels, graphs[-3:])) == [[f"{PLACEHOLDER}()"], ["cut()"], ["town()"]]


def test_a_silent_vertex_is_spelled_by_the_word_of_its_head():
    graph = Graph((Vertex("city0", 1), Vertex("name(city0)")), (Arc(0, "1", 1),))
    _, [abstract] = spelling.abstracted([Anchored(("to", "city0"), graph)], {"city0"})
    assert abstract == Graph((Vertex(PLACEHOLDER, 1), Vertex(f"name({PLACEHOLDER})")), graph.arcs)


def test_a_pattern_that_every_vertex_has_is_split_by_roles_and_capitals():
    def clause(*words):
        return Anchored(words, Graph(tuple(map(Vertex, words, (0, 1))), (Arc(0, "who=", 1),)))

    pairs = [clause("hum", f"noun{number}") for number in range(250)] + [clause("hum", "Ana")]
    speller, graphs = spelling.abstracted(pairs, ())
    patterns = {label for graph in graphs for label in labels(graph)}
    assert len(patterns) == 3
    assert {speller.spell(pattern, "wren") for pattern in patterns} == {"wren"}
