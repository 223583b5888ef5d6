"""Your own pairs. The family, its sizes and its steps are chosen to suit them.

semtag --config=custom --config.data.path=pairs.tsv
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    # Copying is on where nothing is linked or dev needs it, and cells are read where there are any.
    # The family decides whether it reads a pretrained encoder.
    chosen = {"parser.copying": None, "decode.read_cells": None, "parser.pretrained": None}
    unstemmed = {"data.stem": False}
    per_preset = {"roberta": unstemmed, "bsp": unstemmed}
    return config.build(
        presets, chosen, per_preset=per_preset, defaults=("best",), choose_family=True
    )
