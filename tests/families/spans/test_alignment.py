import pytest

from data_pipeline import text
from data_pipeline.formalisms import detection
from semtag_jax.families.spans import alignment, synthetic
from semtag_jax.families.spans.catalogue import Catalogue


def aligned(*pairs):
    formalism = detection.detect([meaning for _, meaning in pairs])
    frames = [formalism.frame(formalism.parse(meaning)) for _, meaning in pairs]
    said = [text.pieces(utterance) for utterance, _ in pairs]
    found, _, catalogue, _ = alignment.align(
        list(map(alignment.Pair, said, frames)), keep_words=formalism.keeps_words
    )
    if len(found) == len(pairs):
        assert [catalogue.frame(a, keep_words=formalism.keeps_words) for a in found] == frames
    return found, catalogue


def spans(each):
    return [(span.role, span.text) for span in each.spans()]


@pytest.mark.parametrize(
    ("utterance", "value", "said"),
    [
        ("book for Ana's  son", '"Ana\'s  son"', "Ana's  son"),
        ("book for Ana Li", '"ana li"', "Ana Li"),
        ("book for twenty one", "21", "twenty one"),
        ("book for $2.5 million", "2500000", "$2.5 million"),
        ("book for 7:30 pm", '"19:30"', "7:30 pm"),
        ("book for 15 Jan 2032", '"2032-01-15"', "15 Jan 2032"),
    ],
)
def test_a_value_lies_on_the_words_that_say_it(utterance, value, said):
    (found,), _ = aligned((utterance, f"book(what={value})"))
    assert spans(found) == [("what", said)]


def test_a_closed_set_with_synonyms_is_learned_as_constants():
    words = {"large": "L", "big": "L", "small": "S"}
    found, catalogue = aligned(
        *((f"a {w} tea", f'tea(size="{v}")') for w, v in [*words.items()] * 2)
    )
    assert [slot.name for slot in catalogue.signatures["tea"].constants] == ["L", "S"]
    assert not any(map(spans, found))


def test_equal_values_take_different_words():
    (found,), _ = aligned(("from Oslo to Oslo", 'trip(start="Oslo", end="Oslo")'))
    assert [(span.role, span.start) for span in found.spans()] == [("start", 5), ("end", 13)]


def test_calls_whose_words_interleave_are_left_out():
    found, _ = aligned(
        ("a b c", 'f(x=g(p="a", q="c"), y="b")'), ("a c b", 'f(x=g(p="a", q="c"), y="b")')
    )
    assert [each.pieces for each in found] == [["a", " c", " b"]]


def test_the_catalogue_survives_json():
    _, catalogue = aligned(("ring at 7 pm", 'ring(at="19:00", loud=True)'))
    assert Catalogue.from_json(catalogue.to_json()) == catalogue


def test_swapping_moves_values_between_pairs_and_keeps_nested_frames_around_them():
    found, catalogue = aligned(
        ("tell Bo Li 's mum hi", "[IN:SEND tell [SL:TO [IN:KIN [SL:OF Bo Li ] 's mum ] ] hi ]"),
        ("tell Al 's dad so", "[IN:SEND tell [SL:TO [IN:KIN [SL:OF Al ] 's dad ] ] so ]"),
    )
    varied = synthetic.Synthesizer.of(found, catalogue, seed=0).varied(40, reshape=False)
    made = {"".join(new.pieces): new for new in varied}
    assert {"tell Al 's mum hi", "tell Bo Li 's dad so"} < made.keys()
    assert spans(made["tell Al 's mum hi"]) == [("SL:OF", "Al")]
    inner = catalogue.frame(made["tell Al 's mum hi"], keep_words=True).arguments[1][1]
    assert [value.text for _, value in inner.arguments] == ["Al", "'s mum"]


def test_several_calls_are_separated_only_where_each_request_stands_alone(tea_and_ports):
    assert [("".join(pieces), cuts) for pieces, cuts in tea_and_ports.joined] == [
        ("brew 5 cups and then sail to Rye", (5,))
    ]
    requests = {"".join(pair.pieces).strip(): spans(pair) for pair in tea_and_ports.pairs}
    assert (requests["brew 5 cups"], requests["sail to Rye"]) == (
        [("cups", "5")],
        [("port", "Rye")],
    )
    assert [port for _, port in requests["sail to Kesh and Tull"]] == ["Kesh", "Tull"]
