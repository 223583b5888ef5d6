from data_pipeline.corpora import demo
from data_pipeline.formalisms import tree
from tests.settings import frozen


def test_every_entity_of_a_meaning_is_spoken():
    for example in demo.generate(200):
        for entity in tree.entities(demo.FORMALISM.parse(example.meaning)):
            assert entity.phrase in example.utterance.lower()


def test_no_test_template_is_in_training():
    splits = demo.DEMO.read(frozen("demo", {"data.demo_size": "300"}).data).splits
    train, test = ({e.template for e in splits[side]} for side in ("train", "test"))
    assert test
    assert train.isdisjoint(test)
