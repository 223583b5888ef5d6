from data_pipeline import text
from semtag_jax.families.spans import endings
from semtag_jax.families.spans.parts import Aligned, Part, Slot


def ending_in_a_value(utterance, role, end):
    """Returns a pair whose value runs from its second piece to `end`, and how many are read."""
    pieces = text.pieces(utterance)
    value = Part(Slot(role, "span", "typed", "string"), 1, end)
    root = Part(Slot("", "frame", "call"), 0, len(pieces), (value,))
    return Aligned(pieces, root), len(pieces) - len(text.final_marks(utterance))


def test_a_value_takes_in_only_the_marks_that_its_role_did_in_training():
    pairs = [
        ending_in_a_value("ask are you in?", "text", 5),
        ending_in_a_value("say hello.", "text", 2),
        ending_in_a_value("ring Bo?", "who", 2),
    ]
    learned = endings.learn(pairs)
    assert learned == (("text", "?"),)
    for aligned, length in pairs:
        cut = endings.removed(aligned, length)
        assert "".join(cut.pieces)[-1].isalpha()
        assert endings.restored(Aligned(aligned.pieces, cut.root), learned) == aligned
