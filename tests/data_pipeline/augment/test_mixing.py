from data_pipeline.augment import mixing
from data_pipeline.batches.encoding import Instance
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.formalisms import LambdaCalculus
from semtag_jax import config


def test_synthetic_pairs_make_up_their_share():
    pairs = [("count", "ferry"), ("count", "barge"), ("list", "ferry")]
    train = [Instance((verb, noun), ("(", verb.upper(), noun.upper(), ")")) for verb, noun in pairs]
    settings = config.load("demo:geca", {"augment.geca_share": "0.5"}).augment
    new = Instance(("list", "barge"), ("(", "LIST", "BARGE", ")"))
    assert mixing.synthesize(train, Preprocessor(LambdaCalculus()), settings, seed=0) == [new] * 3
