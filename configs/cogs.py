"""COGS (Kim and Linzen 2020). Its generalisation set is the side `test_gen`.

python run.py --config=configs/cogs.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    return config.build(
        presets,
        {
            "data.corpus": "cogs",
            "decode.max_length": 600,
        },
    )
