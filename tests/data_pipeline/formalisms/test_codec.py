import json

from data_pipeline.formalisms import Terms, codecs

INDICES = codecs.learn_de_bruijn([["A"]], Terms())
BOTH = codecs.chain([INDICES, codecs.Codec(), codecs.SpelledNames()])


def test_a_chain_encodes_in_order_and_decodes_in_reverse():
    tokens = ["A", "'NV A'", "A"]
    encoded = BOTH.encode(tokens)
    assert encoded == ["NV", "<single quote>", "NV", "A", "<end quote>", "V0"]
    assert BOTH.decode(encoded) == tokens


def test_identities_are_dropped():
    assert codecs.chain([codecs.Codec(), INDICES]) is INDICES
    assert codecs.chain([codecs.Codec()]) == codecs.chain([]) == codecs.Codec()


def test_a_chain_survives_json():
    assert codecs.from_json(json.loads(json.dumps(BOTH.to_json()))) == BOTH
