"""GeoQuery in SQL, on Finegan-Dollak's query split: the paper's Table 3, third column.

python run.py --config=configs/geo_sql.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    geca = {"augment.geca_spans": 3, "augment.geca_pairs": 2000}
    return config.build(
        presets,
        {
            "data.corpus": "geo_sql",
            "data.link_spans": False,
            "data.split": "query",
            "data.train_on": "train+dev",
            "data.symbol_groups": (("STATE_NAME", "TRAVERSE"),),
            "tagger.steps": 1500,
            "tagger.buckets": 1,
            "parser.size": 128,
            "parser.steps": 2000,
            "parser.batch_size": 16,
            "parser.buckets": 3,
            "parser.dropout": 0.5,
            "parser.dropout_masks": "position",
            "parser.word_dropout": 0.0,
        },
        per_preset={
            "transformer": {
                "parser.size": 120,
                "parser.feedforward_size": 120,
                "parser.learning_rate": 3e-3,
            },
            "attach": {"parser.dropout_masks": "sequence"},
            "geca": geca,
            "best": {**geca, "parser.label_smoothing": 0.1},
        },
    )
