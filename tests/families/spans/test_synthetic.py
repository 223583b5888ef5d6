import pytest

from data_pipeline import text
from data_pipeline.formalisms.frames import Frame
from data_pipeline.schemas import Tool, Tools
from semtag_jax.families.spans import alignment, synthetic
from semtag_jax.families.spans.parts import joins, said


@pytest.fixture(params=range(3))
def synthesizer(tea_and_ports, request):
    return synthetic.Synthesizer.of(tea_and_ports.pairs, tea_and_ports.catalogue, request.param)


def test_every_synthetic_pair_still_says_its_values(synthesizer):
    catalogue = synthesizer.catalogue
    ports = {"port", "ellen", "oban", "vik", "rye", "kesh", "tull"}
    for pair in [*synthesizer.varied(150), *synthesizer.additions()]:
        whole, utterance = "".join(pair.pieces), catalogue.utterance(pair.pieces, pair.now)
        assert catalogue.has(pair), whole
        assert (pair.root.start, pair.root.end) == (0, len(pair.pieces)), whole
        for part in (part for part in pair.root.walk() if part.slot.source != "frame"):
            words = said(pair.pieces, part.start, part.end).lower()
            assert catalogue.value(part, pair.root.slot.name, utterance), (whole, words)
            assert part.slot.role != "port" or ports.issuperset(words.split()), whole
            assert part.slot.source != "constant" or words == part.slot.name, whole
        for slot in pair.root.constants:
            name = slot.name if slot.truth is None else slot.role
            assert " ".join(text.name_words(name)) in whole, whole


def test_what_only_the_schema_has_gets_pairs(synthesizer):
    roots = [pair.root for pair in [*synthesizer.varied(150), *synthesizer.additions()]]
    slots = {slot for root in roots for slot in (*root.constants, *(p.slot for p in root.parts))}
    assert {"earl_grey", "lemon", "True", "False"} <= {slot.name for slot in slots}
    assert "number" in {slot.role for slot in slots}


def test_joined_requests_are_cut_just_after_a_joining_word(synthesizer):
    joined = list(synthesizer.joined(50))
    assert {len(cuts) for _, cuts in joined} == {0, 1}
    for pieces, cuts in joined:
        assert set(cuts) <= {end for _, end in joins(pieces)}, pieces


def test_a_tools_name_and_description_are_requests_for_it(tea_and_ports):
    pairs = synthetic.descriptions(tea_and_ports.catalogue)
    requests = ["".join(pair.pieces) for pair in pairs if pair.root.slot.name == "cancel_trip"]
    assert requests == ["cancel trip", "Cancel a trip"]


def test_a_list_of_values_that_no_word_spells_gets_no_pairs():
    flags = {"type": "array", "items": {"type": "boolean"}}
    grades = {"type": "array", "items": {"enum": ["good", "*"]}}
    tools = Tools((Tool.of("mark", "", {"properties": {"flags": flags, "grades": grades}}),))
    pair = alignment.Pair(text.pieces("mark it"), Frame("mark"))
    pairs, _, catalogue, _ = alignment.align([pair], keep_words=False, tools=tools)
    additions = synthetic.Synthesizer.of(pairs, catalogue, 0).additions()
    assert {part.slot.name for new in additions for part in new.root.parts} == {"good"}
