"""GeoQuery in FunQL, on the length split of Herzig and Berant 2021.

python run.py --config=configs/geo_length.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    return config.build(
        presets,
        {
            "data.corpus": "geo_length",
            "data.link_spans": False,
            "data.split": "length",
            "data.corpus_lexicon": True,
            "tagger.steps": 1500,
            "tagger.buckets": 1,
            "parser.steps": 2000,
            "parser.buckets": 2,
        },
        per_preset={
            "lstm,best": {
                "parser.size": 128,
                "parser.dropout": 0.4,
                "parser.dropout_masks": "position",
            },
        },
        defaults=("attach", "best"),
    )
