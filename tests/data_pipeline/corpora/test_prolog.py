from data_pipeline.corpora.geo_terms import GEO_PROLOG


def test_the_seed_chooses_dev_from_the_standard_training_pairs(corpora):
    first, second = (GEO_PROLOG.load("question", seed) for seed in (0, 1))
    for splits in first, second:
        assert [len(splits[side]) for side in ("train", "dev", "test")] == [540, 60, 280]
    assert first["dev"] != second["dev"]
    assert first["test"] == second["test"]


def test_every_meaning_is_written_as_the_corpus_writes_it(corpora):
    formalism = GEO_PROLOG.formalism
    for side in GEO_PROLOG.load("question", 0).values():
        for pair in side:
            assert formalism.write(formalism.tokenize(pair.meaning)) == pair.meaning
