"""CLINC150's intents (Larson et al. 2019) as calls, with ten examples each.

python run.py --config=configs/clinc.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    # All but the corpus is as in `custom`, so that the scores are those of a user's first run.
    return config.load(f"custom:{presets}", {"name": "clinc", "data.corpus": "clinc"})
