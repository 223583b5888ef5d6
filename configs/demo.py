"""A synthetic corpus of flight questions. It works offline, and reproduces nothing.

python run.py --config=configs/demo.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    return config.build(
        presets,
        {
            "data.corpus": "demo",
            "data.link_spans": False,
            "data.split": "query",
            "tagger.size": 64,
            "tagger.steps": 800,
            "tagger.buckets": 1,
            "parser.size": 80,
            "parser.steps": 1200,
            "parser.buckets": 2,
            "parser.dropout": 0.1,
            "parser.learning_rate": 8e-3,
        },
    )
