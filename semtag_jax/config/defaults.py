"""Every key and its default. A key left at None is chosen to suit the data."""

import copy
import importlib.util
import logging
import math
from collections.abc import Mapping
from typing import Any

import jax
from ml_collections import ConfigDict, FieldReference
from ml_collections.config_dict import placeholder

# These cannot alter a result. Files may move, because the data's fingerprint covers their content.
_INCONSEQUENTIAL = {
    *("name", "presets", "data.loader", "checkpoint.every", "checkpoint.keep"),
    *("data.path", "data.train", "data.dev", "data.test", "data.lexicon", "data.database"),
    *("device.updates_per_dispatch", "device.require_accelerator", "device.profile"),
}

logger = logging.getLogger(__name__)


def _training(**settings: Any) -> dict[str, Any]:
    """Returns a section with the keys that the training loop reads."""
    return {
        "steps": placeholder(int),
        "eval_every": placeholder(int),
        "batch_size": 32,
        "buckets": 4,
        "learning_rate": 4e-3,
        "warmup_steps": 100,
        "schedule": "cosine",
        "clip_norm": 1.0,
        "weight_decay": 0.0,
        "word_dropout": 0.25,
        **settings,
    }


def base() -> ConfigDict:
    """Returns the config that every other one starts from."""
    data = {
        "corpus": "",
        "path": "",
        "train": "",
        "dev": "",
        "test": (),
        "columns": (),
        "skip_bad_rows": False,
        "split": "question",
        "split_seed": 0,
        "folds": 0,
        "fold": 0,
        "train_on": "train",
        "formalism": "",
        "dialect": "",
        "symbol_pattern": "",
        "symbol_groups": (),
        "joint_symbols": (),
        "lowercase": True,
        "stem": True,
        "link_entities": True,
        "compact": False,
        "join_aliases": False,
        "de_bruijn": False,
        "spell_names": False,
        "word_vectors": "",
        "word_vector_size": 200,
        "lexicon": "",
        "corpus_lexicon": False,
        "database": "",
        "demo_size": 2000,
        "loader": placeholder(str),
    }
    tagger = _training(
        size=150,
        layers=1,
        dropout=0.2,
        soft_steps=placeholder(int),
        threshold=0.26,
        batch_size=20,
        buckets=2,
    )
    parser = _training(
        encoder="lstm",
        decoder="lstm",
        pretrained="",
        size=placeholder(int),
        encoder_layers=1,
        decoder_layers=1,
        heads=5,
        feedforward_size=200,
        input_feeding=True,
        use_tags=True,
        copying=FieldReference(False),  # So that it keeps its type when a config sets None.
        attention_supervision=0.0,
        dropout=0.3,
        dropout_masks="sequence",
        embedding_dropout=0.1,
        label_smoothing=0.0,
    )
    finetune = _training(
        steps=0,
        eval_every=100,
        buckets=2,
        learning_rate=5e-4,
        warmup_steps=20,
        pretrained_layers=placeholder(int),
        pretrained_learning_rate=5e-5,
    )
    augment = {
        "geca_pairs": 0,
        "geca_spans": 2,
        "geca_share": 0.3,
        "substitution_pairs": 0,
        "recombination": (),
        "recombination_epochs": placeholder(int),
        "concat_size": 2,
    }
    decode = {
        "beam_size": 5,
        "length_penalty": 1.0,
        "max_length": 2048,
        "batch_size": 32,
        "constrained": False,
        "rerank": False,
        "count_model": False,
    }
    device = {
        "precision": "float32",
        "updates_per_dispatch": placeholder(int),
        "require_accelerator": False,
        "profile": False,
    }
    sections = {
        "name": "",
        "presets": (),
        "seed": 0,
        "data": data,
        "tagger": tagger,
        "augment": augment,
        "parser": parser,
        "finetune": finetune,
        "decode": decode,
        "device": device,
        "checkpoint": {"every": 1000, "keep": 2},
    }
    return ConfigDict(sections).lock()


def flatten(config: ConfigDict) -> dict[str, Any]:
    """Returns the values by dotted key."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        if isinstance(value, ConfigDict):
            flat |= {f"{key}.{name}": leaf for name, leaf in flatten(value).items()}
        else:
            flat[key] = value
    return flat


def restore(saved: Mapping[str, Any]) -> ConfigDict:
    """Returns the config for flat values read from JSON. A newer key has its default."""
    config = base()
    config.update_from_flattened_dict({key: _tuples(value) for key, value in saved.items()})
    return config


def consequential(config: ConfigDict) -> dict[str, Any]:
    """Returns the values that can alter a run, by dotted key."""
    return {key: value for key, value in flatten(config).items() if key not in _INCONSEQUENTIAL}


def differences(config: ConfigDict, saved: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Returns (saved value, new value) for each key that is set otherwise and can alter a run."""
    before = flatten(restore(saved))
    return {
        key: (before[key], value)
        for key, value in consequential(config).items()
        if _tuples(value) not in (None, before[key])
    }


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list | tuple) else value


def with_loader(config: ConfigDict) -> ConfigDict:
    """Returns a copy with `data.loader` chosen: `tfdata` wherever it is installed."""
    config = copy.deepcopy(config)
    installed = all(map(importlib.util.find_spec, ("tensorflow", "tensorflow_datasets")))
    if config.data.loader is None and not installed:
        logger.info("TensorFlow is not installed, so the `resident` loader is used")
    config.data.loader = config.data.loader or ("tfdata" if installed else "resident")
    return config


def complete(config: ConfigDict, pairs: int, earlier: Mapping[str, Any]) -> ConfigDict:
    """Returns a copy with every None replaced.

    Args:
        config: The settings.
        pairs: The number of training pairs.
        earlier: The flat config of the run that is being resumed, whose choices stand.
    """
    config = copy.deepcopy(config)

    def choose(key: str, value: int) -> None:
        if config[key] is None:
            config.update_from_flattened_dict({key: earlier.get(key, value)})

    steps = min(max(100 * round(0.6 * math.sqrt(pairs)), 600), 20_000)
    choose("parser.size", 120 if pairs < 300 else 200 if pairs < 20_000 else 320)
    for model in ("tagger", "parser"):
        choose(f"{model}.steps", steps)
        choose(f"{model}.eval_every", max(config[model].steps // 5, 1))
    choose("tagger.soft_steps", config.tagger.steps // 2)
    choose("parser.copying", not config.data.link_entities)
    if config.augment.recombination:
        draws = config.parser.steps * config.parser.batch_size
        choose("augment.recombination_epochs", math.ceil(draws / (2 * pairs)))
    if config.parser.pretrained:
        choose("finetune.pretrained_layers", 1 if jax.default_backend() == "cpu" else -1)
    return config
