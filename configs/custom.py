"""Your own pairs. Sizes and steps are chosen to suit how many there are.

semtag --config=custom --config.data.path=pairs.tsv
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    chosen = {"parser.copying": None}  # On where nothing is linked, or dev needs it.
    unstemmed = {"data.stem": False}
    per_preset = {"roberta": unstemmed, "bsp": unstemmed}
    return config.build(presets, chosen, per_preset=per_preset, defaults=("best",))
