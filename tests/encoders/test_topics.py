import dataclasses
import json

import numpy as np

from semtag_jax.encoders.topics import Topics

TEA, TRAIN, OTHER = np.eye(3)
TOPICS = Topics.learn([("tea", TEA), ("tea", 2 * TEA + 0.3 * OTHER), ("train", TRAIN)])


def test_a_sentence_is_on_the_topic_that_it_is_near_even_if_that_has_one_example():
    assert TOPICS.log_odds("tea", 5 * TEA) > 0 > TOPICS.log_odds("tea", TRAIN)
    assert TOPICS.log_odds("train", TRAIN + 0.2 * TEA) > 0 > TOPICS.log_odds("train", OTHER)


def test_a_label_without_a_topic_takes_any_sentence():
    assert TOPICS.log_odds("[]", OTHER) == np.inf


def test_topics_survive_json():
    assert Topics(**json.loads(json.dumps(dataclasses.asdict(TOPICS)))) == TOPICS
