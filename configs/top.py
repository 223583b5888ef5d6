"""Assistant requests as intents and slots, in TOP's brackets.

python run.py --config=configs/top.py
python run.py --config=configs/top.py:minilm
python run.py --config=configs/top.py --config.data.corpus=top_hinglish --config.name=top_hinglish
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    # With this many pairs, a final "?" is evidence of the intent and no distraction.
    spans = {"data.final_marks": True}
    return config.build(
        presets,
        {"data.corpus": "top", "data.link_spans": False},
        per_preset={"lstm,best": spans, "minilm,best": spans},
        defaults=("best",),
        choose_family=True,
    )
