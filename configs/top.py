"""Assistant requests as intents and slots, in TOP's brackets.

python run.py --config=configs/top.py
python run.py --config=configs/top.py:minilm
python run.py --config=configs/top.py --config.data.corpus=top_hinglish --config.name=top_hinglish
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    return config.build(presets, {"data.corpus": "top"}, defaults=("best",), choose_family=True)
