"""First turns of the Schema-Guided Dialogue set (Rastogi et al. 2020), as calls with schemas.

python run.py --config=configs/sgd.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    # All but the corpus is as in `custom`, so that the scores are those of a user's first run.
    return config.load(f"custom:{presets}", {"name": "sgd", "data.corpus": "sgd"})
