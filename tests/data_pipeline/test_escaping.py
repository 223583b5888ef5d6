import json
import unicodedata

import hypothesis
from hypothesis import strategies

from data_pipeline import escaping

TEXTS = strategies.text(strategies.characters(categories=["Cc", "Zl", "Zp", "Ll", "Po"]))


@hypothesis.given(TEXTS)
def test_no_control_or_line_break_is_left_and_json_keeps_its_value(text):
    for escape in (escaping.for_terminal, escaping.json_for_terminal, escaping.for_tex):
        assert not {"Cc", "Zl", "Zp"} & set(map(unicodedata.category, escape(text)))
    assert json.loads(escaping.json_for_terminal(text)) == text


def test_writing_stays_as_it_is_but_cannot_be_reversed():
    text = "東京 Zoë می\u200cروم \\+ 'a\\'b'"
    assert escaping.for_terminal(f"{text}\u202e") == rf"{text}\u202e"


def test_every_special_of_tex_is_escaped_once():
    expected = r"\&\%\$\#\_\{\}\textasciitilde{}\textasciicircum{}\textbackslash{}"
    assert escaping.for_tex("&%$#_{}~^\\") == expected
