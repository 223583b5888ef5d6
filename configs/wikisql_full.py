"""Coarse2Fine on all of WikiSQL: the model for questions about your own table.

python run.py --config=configs/wikisql_full.py
"""

from ml_collections import ConfigDict

from semtag_jax import config

_LONGER = {
    "short": {
        "tagger.steps": 1000,
        "tagger.eval_every": 1000,
        "parser.steps": 5000,
        "parser.eval_every": 5000,
    },
    "paper": {"parser.steps": 11_300, "parser.eval_every": 1130},  # 40 epochs.
}


def get_config(presets: str = "") -> ConfigDict:
    settings = config.load(f"wikisql:{presets}")
    settings.name = settings.data.corpus = "wikisql_full"
    settings.update_from_flattened_dict(_LONGER.get(settings.presets[-1], {}))
    settings.data.link_entities = settings.decode.read_cells = True
    settings.decode.beam_size = 5
    return settings
