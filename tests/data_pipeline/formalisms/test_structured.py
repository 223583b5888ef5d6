"""JSON and calls: what is learned from examples, and what holds for any data."""

import ast
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_pipeline import MeaningError
from data_pipeline.formalisms import Calls, Json, Leaf, detect, detection, tree
from data_pipeline.formalisms.frames import Frame, Value


def frame(label, *arguments):
    """Takes roles and fillers in turn. A plain text is a string."""
    fillers = (Value(each) if isinstance(each, str) else each for each in arguments[1::2])
    return Frame(label, tuple(zip(arguments[::2], fillers, strict=True)))


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


def slots(intent, **values):
    return {"intent": intent, "slots": [{"name": k, "value": v} for k, v in values.items()]}


TWO, TRUE = Value("2", "number"), Value("true", "literal")
# The frame of the first meaning of each corpus.
JSON = {
    "tool calls": (
        [call("brew", name="mint", cups=2, hot=True), call("stop")],
        frame("brew", "name", "mint", "cups", TWO, "hot", TRUE),
    ),
    "an empty wrapper": ([call("stop"), call("brew", cups=2)], frame("stop")),
    "a wrapper left out": ([{"name": "stop"}, call("brew", cups=2)], frame("stop")),
    "the head last": (
        [{"slots": {"cups": 2}, "intent": "brew", "v": 2}, {"slots": {}, "intent": "stop", "v": 2}],
        frame("brew", "cups", TWO, "/v", TWO),
    ),
    "an envelope": (
        [{"type": "function", "function": each} for each in (call("brew", cups=2), call("stop"))],
        frame("brew", "/type", "function", "cups", TWO),
    ),
    "a head that only the keys reveal": (
        [{"room": "den", "do": "brew", "tea": f"t{i}"} for i in range(4)]
        + [{"room": "den", "do": "dim", "level": i} for i in range(4)],
        frame("brew", "room", "den", "tea", "t0"),
    ),
    "no head": ([{"tea": "mint", "a/b": {" ": 2}}], frame("{}", "tea", "mint", "a~1b/~ ", TWO)),
    "paths": (
        [call("ring", who={"name": "Ana", "at": {"desk": 2}})],
        frame("ring", "who/name", "Ana", "who/at/desk", TWO),
    ),
    "nested calls": (
        [call("go", to=call("find", near=call("home")))],
        frame("go", "to", frame("find", "near", frame("home"))),
    ),
    "lists": (
        [call("mail", to=["Ana"], cc=["Bo", "Cy"], bcc=[]), call("go", to="Rye", cc=None)],
        frame("mail", "to", "Ana", "cc", "Bo", "cc", "Cy", "bcc", Value("[]", "literal")),
    ),
    "lists in lists": (
        [call("plot", at=[[2], []])],
        frame("plot", "at", frame("[]", "at", TWO), "at", frame("[]")),
    ),
    "a list of slots": (
        [slots("brew", tea=f"t{i}") for i in range(4)] + [slots("stop")],
        frame("brew", "slots", frame("tea", "value", "t0")),
    ),
    "no slots": ([slots("stop"), slots("brew", tea="mint")], frame("stop")),
    "one call in a list": ([[call("stop")], [call("stop"), call("go")], []], frame("stop")),
    "no call": ([[], call("stop")], frame("[]")),
    "several calls": (
        [[call("stop"), call("go")], call("go")],
        frame("", "", frame("stop"), "", frame("go")),
    ),
}
CALLS = {
    'brew(tea="mint", cups=2)': frame("brew", "tea", "mint", "cups", TWO),
    "pot.brew('mint', 2, size = BIG)": frame(
        "pot.brew", "0", "mint", "1", TWO, "size", Value("BIG", "literal")
    ),
    "brew(\"Ana's\",'mint')": frame("brew", "0", "Ana's", "1", "mint"),
    'go(find(near=home()), by=["bus"], at={"h": 2})': frame(
        "go", "0", frame("find", "near", frame("home")), "by", "bus", "at/h", TWO
    ),
    "[stop()]": frame("stop"),
    **dict.fromkeys(
        ["stop(); go()", "stop(),go()", "stop ( ) go ( )", "[stop(), go()]"],
        frame("", "", frame("stop"), "", frame("go")),
    ),
}


def rewritten(formalism, meaning):
    return formalism.write(formalism.unframe(formalism.frame(formalism.parse(meaning))))


@pytest.mark.parametrize("case", JSON)
def test_json_is_framed_and_written_back(case):
    corpus, expected = JSON[case]
    meanings = list(map(json.dumps, corpus))
    fitted = detect(meanings)
    saved = detection.from_json(json.loads(json.dumps(fitted.to_json())))
    assert saved == fitted
    assert saved.frame(saved.parse(meanings[0])) == expected
    assert [rewritten(saved, meaning) for meaning in meanings] == meanings
    assert [saved.data(saved.parse(meaning)) for meaning in meanings] == corpus


@pytest.mark.parametrize("meaning", CALLS)
def test_calls_are_framed_and_written_back(meaning):
    fitted = detect([meaning])
    assert fitted.frame(fitted.parse(meaning)) == CALLS[meaning]
    assert rewritten(fitted, meaning) == meaning


@pytest.mark.parametrize("style", [{}, {"separators": (",", ":")}, {"ensure_ascii": False}])
def test_json_is_written_as_the_training_pairs_were(style):
    fitted = Json().fit([json.dumps(call("brew", tea="thé", cups=[1, 2]), **style)])
    written = fitted.write(fitted.unframe(frame("brew", "tea", "抹茶", "cups", TWO)))
    assert written == json.dumps(call("brew", tea="抹茶", cups=[2]), **style)


def test_indented_json_is_written_on_one_line():
    meaning = json.dumps(call("brew", cups=[1, 2]), indent=2)
    assert rewritten(Json().fit([meaning]), meaning) == json.dumps(call("brew", cups=[1, 2]))


def test_an_open_set_of_names_is_no_label():
    meanings = [json.dumps({"name": f"guest {i}", "seats": i % 3}) for i in range(60)]
    fitted = Json().fit(meanings)
    assert fitted.frame(fitted.parse(meanings[2])) == frame("{}", "name", "guest 2", "seats", TWO)


def test_values_are_entities_of_their_role():
    meaning = json.dumps(call("brew", name="mint", cups=[2], hot=True))
    parsed = Json().fit([meaning]).parse(meaning)
    assert tree.symbols(parsed) == ['"brew"', '"name"', '"cups"', '"hot"', "true"]
    assert [(e.kind, e.phrase, e.implies) for e in tree.entities(parsed)] == [
        ("name", "mint", '"name"'),
        ("cups", "2", '"cups"'),
    ]


@pytest.mark.parametrize(
    ("formalism", "meaning", "same", "different"),
    [
        (Json(), '{"a": "é", "b": [1, 2]}', '{"b":[1,2],"a":"\\u00e9"}', '{"a":"é","b":[2,1]}'),
        (Calls(), 'f(1, 2, a="x", b=3)', "f(1,2,b=3,a='x')", 'f(2, 1, a="x", b=3)'),
    ],
)
def test_only_the_order_of_keys_does_not_count(formalism, meaning, same, different):
    forms = [formalism.normal_form(formalism.parse(each)) for each in (meaning, same, different)]
    assert forms[0] == forms[1] != forms[2]


@pytest.mark.parametrize(
    ("formalism", "meaning"),
    [
        *((Json(), m) for m in ["", "2", '{"a": 1', '{"a": 1,}', '{"a": 1, "a": 2}', '{"a": b}']),
        *((Json(), m) for m in ['["\\q"]', '["\n"]', "[01]", "[] []", "[NaN]", 999 * "["]),
        *((Calls(), m) for m in ["f", "f(a=1, 2)", "f(a=1, a=2)", "f(1 2)", 'f("a)', "[1]"]),
    ],
)
def test_malformed_meanings_are_refused(formalism, meaning):
    with pytest.raises(MeaningError):
        formalism.parse(meaning)


@pytest.mark.parametrize(("kind", "meaning"), [(Json, '{"tea": tea0}'), (Calls, "f(tea=tea0)")])
def test_a_bare_marker_is_a_literal(kind, meaning):
    formalism = kind(marker_pattern=r"(tea)\d")
    parsed = formalism.parse(meaning)
    assert [leaf.is_marker for leaf in tree.entities(parsed)] == [True]
    assert formalism.frame(parsed).arguments == (("tea", Value("tea0", "literal")),)
    assert rewritten(formalism, meaning) == meaning


@pytest.mark.parametrize(
    ("value", "like", "token"),
    [("7", '"x"', '"7"'), ("07", "2", "7"), ("1, 2", "2", '"1, 2"'), ("true", "2", '"true"')],
)
def test_a_constant_is_bare_only_if_it_is_a_number(value, like, token):
    assert Json().constant(value, Leaf(like)) == Calls().constant(value, Leaf(like)) == token


def test_positional_arguments_are_written_first():
    written = Calls().write(Calls().unframe(frame("f", "a", TWO, "1", "y", "0", "x")))
    assert written == 'f("x", "y", a=2)'
    assert Calls().data(Calls().parse("f(None, a=[1.5])")) == call("f", **{"0": None, "a": [1.5]})


TEXT = st.text(st.sampled_from("\"'\\\n\0 {}(),u\u2028é😀") | st.characters(codec="utf-8"))
KEYS = st.sampled_from(["name", "arguments", "a", "a/b", "~", "~1", "", " ", "0"])
DATA = st.recursive(
    st.booleans() | st.integers() | st.sampled_from(["go", "", "{}"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(TEXT, st.booleans(), st.sampled_from("'\""), st.booleans())
def test_json_and_python_read_any_text_back(text, escapes, mark, switches):
    as_json = Json(escapes_unicode=escapes)
    as_call = Calls(escapes_unicode=escapes, mark=mark, switches_mark=switches)
    assert json.loads(as_json.write(as_json.unframe(frame("{}", "a", text)))) == {"a": text}
    parsed = ast.parse(as_call.write(as_call.unframe(frame("f", "0", text))), mode="eval")
    assert [argument.value for argument in parsed.body.args] == [text]


@given(st.lists(st.dictionaries(KEYS, DATA, max_size=3), min_size=1, max_size=3))
def test_any_arguments_survive_as_a_frame(arguments):
    corpus = [call("f", **each) for each in arguments]
    fitted = Json().fit(list(map(json.dumps, corpus)))
    assert [json.loads(rewritten(fitted, json.dumps(each))) for each in corpus] == corpus


@given(st.data(), st.lists(st.sampled_from(list(JSON)), min_size=1, max_size=2))
def test_any_recombined_frame_is_valid_json(data, cases):
    meanings = [json.dumps(each) for case in cases for each in JSON[case][0]]
    fitted = Json().fit(meanings)
    seen = [inner for meaning in meanings for inner in fitted.frame(fitted.parse(meaning)).walk()]
    pairs = [pair for each in seen for pair in each.arguments] or [("a", TWO)]
    labels = st.sampled_from([each.label for each in seen])
    roles, fillers = map(st.sampled_from, zip(*pairs, strict=True))

    def frames(inner):
        return st.builds(Frame, labels, st.lists(st.tuples(roles, inner), max_size=4).map(tuple))

    written = fitted.write(fitted.unframe(data.draw(frames(fillers | frames(fillers)))))
    assert fitted.data(fitted.parse(written)) == json.loads(written)  # `parse` takes no key twice.
