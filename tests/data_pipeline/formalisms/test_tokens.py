from data_pipeline.formalisms import Tokens, tree

PARSED = Tokens(marker_pattern=r"(m)\d").parse('AIM [ "red spot" ] ZOOM 3 AIM m0')


def test_words_are_symbols_and_punctuation_is_not():
    assert tree.symbols(PARSED) == ["AIM", "ZOOM"]


def test_strings_numbers_and_markers_are_entities():
    assert [leaf.phrase for leaf in tree.entities(PARSED)] == ["red spot", "3", "m0"]
    assert tree.template(PARSED) == "AIM [ string ] ZOOM number AIM m"
