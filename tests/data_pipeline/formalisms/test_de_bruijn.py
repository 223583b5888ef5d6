import random

import pytest

from data_pipeline.errors import MeaningError
from data_pipeline.formalisms import LambdaCalculus, Sql, Terms, Tokens
from data_pipeline.formalisms.codec import Codec
from data_pipeline.formalisms.de_bruijn import de_bruijn_tokens, learn_de_bruijn

TERMS = Terms(style="")
CODEC = learn_de_bruijn([["A"]], TERMS)


@pytest.mark.parametrize(
    ("formalism", "meaning", "indexed"),
    [
        (TERMS, "f ( A , g ( B , A , B , C , A ) )", "f ( NV , g ( NV , V1 , V0 , NV , V2 ) )"),
        (LambdaCalculus(), "( lambda $0 e ( f $0 $1 $0 ) )", "( lambda NV e ( f V0 NV V1 ) )"),
    ],
)
def test_indices_count_back_from_the_newest_variable(formalism, meaning, indexed):
    codec = learn_de_bruijn([meaning.split()], formalism)
    assert codec.encode(meaning.split()) == indexed.split()
    assert codec.decode(indexed.split()) == meaning.split()


@pytest.mark.parametrize(
    ("formalism", "meaning"), [(TERMS, "f ( all )"), (Tokens(), "A B"), (Sql(), "SELECT A FROM T1")]
)
def test_without_variables_the_codec_is_the_identity(formalism, meaning):
    assert learn_de_bruijn([meaning.split()], formalism) == Codec()


def test_any_tokens_are_restored_even_those_that_look_like_indices():
    rng = random.Random(0)
    for _ in range(300):
        tokens = rng.choices(["A", "B", "C", "NV", "V0", "V1", "\\NV", "\\", "(", ""], k=8)
        assert CODEC.decode(CODEC.encode(tokens)) == tokens


def test_a_meaning_may_have_any_number_of_variables():
    meaning = TERMS.canonical(TERMS.parse(f"f({','.join(f'X{i}' for i in [*range(99), 47])})"))
    tokens = [leaf.token for leaf in meaning.children[2].children]
    assert CODEC.decode(CODEC.encode(tokens)) == tokens


@pytest.mark.parametrize("indexed", ["f ( V0 )", "f ( NV , V1 )", "f ( NV , NV , V3 )"])
def test_an_index_past_the_first_variable_decodes_to_no_term(indexed):
    with pytest.raises(MeaningError):
        TERMS.parse(TERMS.write(CODEC.decode(indexed.split())))


@pytest.mark.parametrize(
    ("meaning", "indexed"),
    [("f ( Y , X , Y )", "f ( NV , NV , V1 )"), ("f ( A , ) ) A", "f ( NV , ) ) V0"), ("", "")],
)
def test_any_meaning_has_de_bruijn_tokens(meaning, indexed):
    assert de_bruijn_tokens(meaning.split(), TERMS) == indexed.split()
