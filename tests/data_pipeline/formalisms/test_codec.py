import json

from data_pipeline.formalisms import Terms, codecs
from data_pipeline.formalisms.codec import Codec, chain
from data_pipeline.formalisms.de_bruijn import learn_de_bruijn
from data_pipeline.formalisms.spelled_names import SpelledNames

INDICES = learn_de_bruijn([["A"]], Terms())
BOTH = chain([INDICES, Codec(), SpelledNames()])


def test_a_chain_encodes_in_order_and_decodes_in_reverse():
    tokens = ["A", "'NV A'", "A"]
    encoded = BOTH.encode(tokens)
    assert encoded == ["NV", "<single quote>", "NV", "A", "<end quote>", "V0"]
    assert BOTH.decode(encoded) == tokens


def test_identities_are_dropped():
    assert chain([Codec(), INDICES]) is INDICES
    assert chain([Codec()]) == chain([]) == Codec()


def test_a_chain_survives_json():
    assert codecs.from_json(json.loads(json.dumps(BOTH.to_json()))) == BOTH
