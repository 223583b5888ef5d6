"""ATIS in λ-calculus, on this project's query split: the paper's Table 3, second column.

python run.py --config=configs/geo_funql.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    return config.build(
        presets,
        {
            "data.corpus": "geo_funql",
            "data.split": "query",
            "tagger.steps": 3000,
            "parser.steps": 3000,
        },
    )
