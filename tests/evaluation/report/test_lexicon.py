from semtag_jax.evaluation.report import lexicon


def test_tagged_words_are_counted_commonest_first():
    tagged = [
        {"words": ["the", "red", "ship"], "tags": [None, "colour", "vessel"]},
        {"words": ["boat", "by", "boat"], "tags": ["vessel", None, "vessel"]},
    ]
    assert lexicon.learned(tagged)["entries"] == [
        lexicon.Usage("vessel", 3, [("boat", 2), ("ship", 1)], cut=0),
        lexicon.Usage("colour", 1, [("red", 1)], cut=0),
    ]
