"""SLURP's requests (Bastianelli et al. 2020) as calls, with ten examples a tool.

python run.py --config=configs/slurp.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    # All but the corpus is as in `custom`, so that the scores are those of a user's first run.
    chosen = {
        "data.corpus": "slurp",
        "parser.copying": None,
        "decode.read_cells": None,
        "parser.pretrained": None,
    }
    unstemmed = {"data.stem": False}
    per_preset = {"roberta": unstemmed, "bsp": unstemmed}
    return config.build(
        presets, chosen, per_preset=per_preset, defaults=("best",), choose_family=True
    )
