from semtag_jax.evaluation.report import mistakes


def marked(spans):
    return [text.strip() for text, differs in spans if differs]


def test_only_the_difference_is_marked_and_the_notation_is_kept(record):
    wrong = record(gold="boat(red,  old)", prediction="boat(blue, old)")
    (mistake,) = mistakes.listing([wrong]).shown
    assert (marked(mistake.gold), marked(mistake.prediction)) == (["red"], ["blue"])
    assert "".join(text for text, _ in mistake.gold) == wrong["gold"]
    assert not mistake.cut


def test_cutting_a_long_meaning_keeps_its_first_difference(record):
    start = " ".join(map(str, range(900)))
    wrong = record(gold=f"{start} red", prediction=f"{start} blue")
    (mistake,) = mistakes.listing([wrong]).shown
    assert mistake.cut
    assert marked(mistake.prediction) == ["blue"]


def test_the_most_confident_come_first_and_outlast_a_cut(record):
    wrong = [record(prediction="( raft )", confidence=k / 1000) for k in range(1000)]
    shown, total = mistakes.listing(wrong)
    assert [m.line["confidence"] for m in shown] == [k / 1000 for k in range(999, 499, -1)]
    assert total == 1000
