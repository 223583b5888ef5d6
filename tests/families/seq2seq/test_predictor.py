from semtag_jax.families.predictor import Candidate
from semtag_jax.families.seq2seq.predictor import single


def test_the_separator_of_concatenated_samples_never_reaches_a_prediction():
    joined, plain = Candidate(("a", "¶", "b"), -1.0, finished=False), Candidate(("c",), -2.0)
    assert single([joined, plain]) == [plain]
    assert single([joined]) == [Candidate(("a",), -1.0)]
