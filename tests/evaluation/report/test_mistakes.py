from semtag_jax.evaluation.report import mistakes


def marked(spans):
    return [text.strip() for text, differs in spans if differs]


def test_only_the_difference_is_marked_and_the_notation_is_kept(record):
    wrong = record(gold="boat(red,  old)", prediction="boat(blue, old)")
    (mistake,) = mistakes.listing({"test": [wrong]})["shown"]
    assert (marked(mistake.gold), marked(mistake.prediction)) == (["red"], ["blue"])
    assert "".join(text for text, _ in mistake.gold) == wrong["gold"]
    assert not mistake.cut


def test_cutting_a_long_meaning_keeps_its_first_difference(record):
    start = " ".join(map(str, range(900)))
    wrong = record(gold=f"{start} red", prediction=f"{start} blue")
    (mistake,) = mistakes.listing({"test": [wrong]})["shown"]
    assert mistake.cut
    assert marked(mistake.prediction) == ["blue"]


def test_a_sample_covers_every_side(record):
    wrong = [record(prediction="( raft )")] * 50_000
    listing = mistakes.listing({"test": wrong, "dev": wrong})
    assert [mistake.group for mistake in listing["shown"]] == ["test"] * 500 + ["dev"] * 500
    assert listing["totals"] == {"test": 50_000, "dev": 50_000}
