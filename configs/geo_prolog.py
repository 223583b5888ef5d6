"""Geo880 in Prolog, on its standard split: the poster of Autef and Hagège.

python run.py --config=configs/geo_prolog.py
"""

from ml_collections import ConfigDict

from semtag_jax import config


def get_config(presets: str = "") -> ConfigDict:
    return config.build(
        presets,
        {
            "data.corpus": "geo_prolog",
            "data.link_spans": False,
            "data.stem": False,
            "data.link_entities": False,
            "data.de_bruijn": True,
            "data.spell_names": True,
            "augment.recombination": ("entity", "nesting", "concat"),
            "tagger.steps": 1500,
            "tagger.buckets": 1,
            "parser.steps": 2500,
            "finetune.steps": 200,
        },
        per_preset={
            "lstm": {
                "parser.size": 128,
                "parser.dropout_masks": "position",
                "parser.steps": 2000,
                "parser.eval_every": 500,
                "parser.buckets": 3,
                "finetune.steps": 0,
            },
            "bsp": {"augment.recombination_epochs": 10},
            "large": {
                "augment.recombination": ("entity",),
                "parser.steps": 500,
                "parser.eval_every": 500,
                "parser.warmup_steps": 100,
                "parser.batch_size": 16,
                "parser.buckets": 2,
                "finetune.steps": 30,
                "finetune.batch_size": 16,
                "finetune.buckets": 1,
                "finetune.learning_rate": 5e-5,
                "decode.max_length": 127,
            },
            "best": {"parser.copying": True, "augment.substitution_pairs": 0},
            "smoke": {"finetune.steps": 10, "finetune.buckets": 1},
        },
        defaults=("tsp", "base"),
    )
