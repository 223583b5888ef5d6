import dataclasses

import numpy as np
import pytest

from data_pipeline.batches.encoding import Instance
from semtag_jax.evaluation.report import maps
from semtag_jax.runs.folder import RunFolder


@pytest.fixture
def instances(demo_run):
    return maps.choose([Instance(**line) for line in RunFolder(demo_run).read("tagged/test.jsonl")])


def test_each_symbol_is_shared_out_among_the_words_and_links_hold(parser, instances):
    for instance, heat_map in zip(instances, maps.alignments(parser, instances), strict=True):
        weights = np.array(heat_map.weights)
        assert weights.shape == (len(instance.words), len(instance.symbols))
        linked = {instance.symbols.index(symbol) for _, symbol in instance.links}
        assert np.delete(weights.sum(axis=0), list(linked)) == pytest.approx(1, abs=1e-5)
        assert all(weights[word, instance.symbols.index(s)] == 1 for word, s in instance.links)


def test_a_long_meaning_is_cut_without_changing_its_attention(parser, instances):
    longer = [dataclasses.replace(i, tokens=i.tokens * 20) for i in instances]
    whole, cut = (maps.attention(parser, pairs)[0][0] for pairs in (instances, longer))
    assert np.sum(whole.weights, axis=0) == pytest.approx(1, abs=1e-5)
    assert cut.cut == len(longer[0].tokens) - len(cut.columns) > 0
    np.testing.assert_allclose(np.array(cut.weights)[:, : len(whole.columns)], whole.weights)


def test_very_long_utterances_get_no_maps(parser):
    chosen = maps.choose([Instance(("boat",) * 100, ("boat",), ("boat",))])
    assert maps.alignments(parser, chosen) == maps.attention(parser, chosen)[0] == []
