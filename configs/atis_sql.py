"""ATIS in SQL, on Finegan-Dollak's query split: the paper's Table 3, fourth column.

python run.py --config=configs/atis_sql.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    return config.build(
        presets,
        {
            "data.corpus": "atis_sql",
            "data.split": "query",
            "data.symbol_groups": (("DAY_NUMBER", "MONTH_NUMBER", "YEAR"),),
            "tagger.steps": 3000,
            "parser.steps": 3000,
        },
    )
