"""A user's words stay one value, in every notation."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_pipeline import formalisms
from data_pipeline.formalisms import tree
from data_pipeline.formalisms.frames import Frame, Value

MARKS = [*"\"'`\\\n\t\0 {}()[],;=&#$\u2028a1", "--", "/*", "&#93;", "') OR ('", "x"]
TEXT = st.lists(st.sampled_from(MARKS) | st.characters(codec="utf-8"), min_size=1).map("".join)
FRAMED = [
    (formalisms.Json(), '{"name": "ring", "arguments": {"who": "Ana", "at": "noon"}}'),
    (formalisms.Calls(), "ring(who='Ana', at='noon')"),
    (formalisms.LabelledBrackets(), "[IN:RING ring [SL:WHO Ana ] [SL:AT noon ] ]"),
    (formalisms.LabelledBrackets(), "(RING (WHO Ana) (AT noon))"),
]
OTHERS = [
    *(
        (formalisms.Sql(dialect), "SELECT desk FROM staff WHERE who = 'Ana' AND shift = 'noon'")
        for dialect in ("sqlite", "postgres", "mysql")
    ),
    (formalisms.Terms(), "ring('Ana', 'noon')"),
    (formalisms.LambdaCalculus(), '( ring "Ana" "noon" )'),
    (formalisms.Tokens(), 'RING "Ana" AT "noon"'),
]


@pytest.mark.parametrize(("formalism", "meaning"), FRAMED + OTHERS)
@settings(max_examples=40)
@given(text=TEXT)
def test_a_constant_never_changes_the_structure(formalism, meaning, text):
    formalism = formalism.fit([meaning])
    before = formalism.parse(meaning)
    first, second = tree.entities(before)
    new = tree.respell(before, lambda x: formalism.constant(text, x) if x == first else x.token)
    after = formalism.parse(formalism.write(tree.tokens(new)))
    assert [leaf.role for leaf in tree.leaves(after)] == [leaf.role for leaf in tree.leaves(before)]
    assert tree.entities(after)[1].token == second.token


@pytest.mark.parametrize(("formalism", "meaning"), FRAMED)
@settings(max_examples=40)
@given(text=TEXT)
def test_a_frame_gives_any_text_back_from_one_line(formalism, meaning, text):
    formalism = formalism.fit([meaning])
    label, arguments = formalism.frame(formalism.parse(meaning))
    frame = Frame(label, (*arguments[:-1], (arguments[-1][0], Value(text))))
    (line,) = formalism.write(formalism.unframe(frame)).splitlines()
    assert formalism.frame(formalism.parse(line)) == frame
