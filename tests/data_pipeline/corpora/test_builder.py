import pytest

from data_pipeline.corpora import CORPORA


@pytest.mark.parametrize("name", ["geo_lambda", "geo_sql", "sgd"])
def test_tfds_returns_the_readers_examples_in_order(corpora, tmp_path, name):
    pytest.importorskip("tensorflow_datasets")
    from data_pipeline.corpora.builder import CorpusBuilder

    corpus, split = CORPORA[name], CORPORA[name].splits[0]
    assert CorpusBuilder(corpus, split, data_dir=tmp_path).load() == corpus.load(split, 0)
