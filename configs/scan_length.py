"""SCAN, on the length split of Lake and Baroni 2018.

python run.py --config=configs/scan_length.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    return config.build(
        presets,
        {
            "data.corpus": "scan_length",
            "data.link_spans": False,
            "data.split": "length",
            "tagger.steps": 300,
            "tagger.buckets": 1,
            "parser.size": 128,
            "parser.dropout": 0.1,
            "parser.steps": 2500,
            "parser.buckets": 2,
            "decode.max_length": 100,
        },
        per_preset={"best": {"decode.beam_size": 5}},
        defaults=("grammar", "best"),
    )
