from semtag_jax.evaluation import printing

NAME, SHOWN = "a\tb\x1b[2J", r"a\tb\x1b[2J"


def test_sides_and_categories_are_escaped_and_stay_in_line():
    side = {"examples": 1, "categories": {NAME: {"exact_match": 1.0}}}
    table = printing.scores({NAME: side})
    assert table.count(SHOWN) == 2
    assert len(set(map(len, table.splitlines()))) == 1


def test_samples_are_escaped():
    line = {"words": [NAME], "tags": [None], "prediction": NAME, "gold": NAME}
    text = printing.samples([line | {"exact_match": False, "normalized_match": False}])
    assert text.count(SHOWN) == 3
