"""ATIS in λ-calculus, on this project's query split: the paper's Table 3, second column.

python run.py --config=configs/atis_lambda.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    return config.build(
        presets,
        {
            "data.corpus": "atis_lambda",
            "data.link_spans": False,
            "data.split": "query",
            "tagger.steps": 2200,
            "parser.steps": 2200,
            "parser.size": 160,
            "parser.weight_decay": 0.1,
        },
        per_preset={"geca": {"augment.geca_share": 0.5}},
    )
