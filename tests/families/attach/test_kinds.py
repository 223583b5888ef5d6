from data_pipeline.formalisms import Terms
from semtag_jax.families.attach import kinds


def test_vertices_that_share_a_role_are_of_one_kind_whatever_their_labels():
    terms = Terms(keywords=True)
    meanings = ["say(who=owl, that=fly(who=fly(near=elm(near=oak))))", "hum"]
    (say, owl, flies, fly, elm, oak), [hum] = kinds.inferred(
        [terms.graph(terms.parse(meaning)) for meaning in meanings]
    )
    assert say == flies != owl == fly == elm == oak
    assert hum not in (say, owl)
