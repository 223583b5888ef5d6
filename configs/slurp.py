"""SLURP's requests (Bastianelli et al. 2020) as calls, with ten examples a tool.

python run.py --config=configs/slurp.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    # All but the corpus is as in `custom`, so that the scores are those of a user's first run.
    return config.load(f"custom:{presets}", {"name": "slurp", "data.corpus": "slurp"})
