"""GeoQuery in λ-calculus, on this project's query split: the paper's Table 3, first column.

python run.py --config=configs/geo_lambda.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    return config.build(
        presets,
        {
            "data.corpus": "geo_lambda",
            "data.link_spans": False,
            "data.split": "query",
            "data.joint_symbols": (("elevation:i", "place:t"),),
            "tagger.steps": 1500,
            "tagger.buckets": 1,
            "parser.steps": 2000,
            "parser.buckets": 3,
            "parser.dropout": 0.5,
        },
        per_preset={
            "transformer": {
                "parser.size": 120,
                "parser.feedforward_size": 120,
                "parser.learning_rate": 3e-3,
                "parser.dropout_masks": "position",
            },
            "geca": {"augment.geca_share": 0.5},
        },
    )
