"""ATIS in SQL, on Finegan-Dollak's query split: the paper's Table 3, fourth column.

python run.py --config=configs/atis_sql.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    unjoined = {"data.join_aliases": False, "decode.max_length": 1024}
    return config.build(
        presets,
        {
            "data.corpus": "atis_sql",
            "data.link_spans": False,
            "data.split": "query",
            "data.symbol_groups": (("DAY_NUMBER", "MONTH_NUMBER", "YEAR"),),
            "data.join_aliases": True,
            "tagger.steps": 2000,
            "parser.size": 160,
            "parser.steps": 8000,
            "parser.eval_every": 8000,  # Two templates are half of dev, so it picks badly.
            "parser.buckets": 5,
            "parser.learning_rate": 7e-3,
            "parser.weight_decay": 0.1,
            "parser.dropout": 0.2,
            "parser.dropout_masks": "position",
            "parser.word_dropout": 0.0,
            "decode.max_length": 500,  # The longest training query has 456 joined tokens.
        },
        per_preset={
            "attach": {"parser.dropout_masks": "sequence"},
            "transformer": {
                "parser.size": 120,
                "parser.feedforward_size": 120,
                "parser.learning_rate": 4e-3,
                "parser.dropout": 0.1,
                "parser.steps": 4000,
            },
            "roberta": {"parser.steps": 4000, "finetune.steps": 100},
            "geca": {"augment.geca_spans": 3, "augment.geca_pairs": 2000},
            "best": {**unjoined, "parser.steps": 4000},  # Compact targets have no aliases.
            "paper": unjoined,
        },
    )
