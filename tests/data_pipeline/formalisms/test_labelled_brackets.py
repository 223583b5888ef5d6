import pytest

from data_pipeline import MeaningError
from data_pipeline.formalisms import LabelledBrackets, detect, tree
from data_pipeline.formalisms.frames import Value

GO = "[IN:GO drive to [SL:TO [IN:FIND the [SL:KIND tea room ] ] ] [SL:AT now ] ]"


@pytest.mark.parametrize(
    ("meaning", "keeps_words"),
    [
        (GO, True),
        ("[ IN:RING ring [ SL:WHO Ana Bo ] ]", True),
        ("(ORDER (DRINK (SIZE small) (KIND mint tea)) (AT noon))", False),
    ],
)
def test_brackets_are_detected_and_written_back(meaning, keeps_words):
    fitted = detect([meaning])
    assert (fitted.name, fitted.keeps_words) == ("brackets", keeps_words)
    assert fitted.write(fitted.unframe(fitted.frame(fitted.parse(meaning)))) == meaning
    assert fitted.assemble(fitted.unframe(fitted.frame(fitted.parse(meaning)))) == fitted.parse(
        meaning
    )


def test_slots_are_values_and_other_words_are_not():
    fitted = detect([GO])
    assert list(fitted.frame(fitted.parse(GO)).slots()) == [
        ("SL:TO", "IN:FIND", "SL:KIND", Value("tea room")),
        ("SL:AT", Value("now")),
    ]
    other = GO.replace("drive to", "off we go").replace("tea room", "pier")
    assert tree.template(fitted.parse(other)) == tree.template(fitted.parse(GO))


@pytest.mark.parametrize("meaning", ["", "[IN:GO go", "[IN:GO go ] ]", "[ ]", "go [IN:GO ]"])
def test_malformed_brackets_are_refused(meaning):
    with pytest.raises(MeaningError):
        LabelledBrackets().parse(meaning)
