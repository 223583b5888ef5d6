from semtag_jax.families import Guess
from semtag_jax.families.sequential import single


def test_the_separator_of_concatenated_samples_never_reaches_a_prediction():
    joined, plain = Guess(("a", "¶", "b"), -1.0, finished=False), Guess(("c",), -2.0)
    assert single([joined, plain]) == [plain]
    assert single([joined]) == [Guess(("a",), -1.0)]
