"""Coarse2Fine on WikiSQL's questions with more than one condition: the paper's Table 4.

python run.py --config=configs/wikisql.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    return config.build(
        presets,
        {
            "data.corpus": "wikisql",
            "data.link_spans": False,
            "data.stem": False,
            "data.link_entities": False,
            "data.word_vectors": "google-bert/bert-base-uncased",
            "data.word_vector_size": 160,
            "tagger.size": 128,
            "tagger.steps": 1500,
            "tagger.eval_every": 750,
            "tagger.batch_size": 32,
            "tagger.buckets": 3,
            "parser.size": 160,
            "parser.steps": 3000,
            "parser.eval_every": 1500,
            "parser.buckets": 3,
            "parser.learning_rate": 3e-3,
            "decode.beam_size": 1,
        },
        per_preset={
            "paper": {
                "data.word_vector_size": 300,
                "parser.size": 250,
                "parser.batch_size": 200,
                "parser.steps": 3400,
                "parser.eval_every": 340,
                "parser.learning_rate": 2e-3,
                "parser.warmup_steps": 0,
                "parser.schedule": "constant",
            },
            "smoke": {"data.word_vectors": "", "data.word_vector_size": 16},
        },
        unsupported=("transformer", "roberta", "tsp", "bsp", "large", "geca", "best"),
    )
