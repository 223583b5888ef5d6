"""Coarse2Fine on all of WikiSQL: the model for questions about your own table.

python run.py --config=configs/wikisql_full.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    settings = config.load(f"wikisql:{presets}")
    settings.name = settings.data.corpus = "wikisql_full"
    if "smoke" not in settings.presets:
        for model in (settings.tagger, settings.parser):
            model.steps *= 2
            model.eval_every *= 2
    return settings
