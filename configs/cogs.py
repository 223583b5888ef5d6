"""COGS (Kim and Linzen 2020). Its generalisation set is the side `test_gen`.

python run.py --config=configs/cogs.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    settings = {"data.corpus": "cogs", "data.link_spans": False, "decode.max_length": 600}
    per_preset = {"lstm": {"tagger.steps": 600, "parser.steps": 2000, "parser.size": 128}}
    return config.build(presets, settings, per_preset=per_preset, defaults=("attach", "best"))
