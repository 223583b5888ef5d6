"""Decides the defaults that are automatic. A run does so once, and saves them in config.json."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from semtag_jax.config.settings import Schedule, Settings, TaggerSettings

# No value of these suits every family. They are automatic too where a config leaves them to the
# family, as `custom` and the presets `attach` and `grammar` do.
FAMILY_KEYS = (
    *(f"tagger.{field.name}" for field in dataclasses.fields(TaggerSettings)),
    *(f"parser.{field.name}" for field in dataclasses.fields(Schedule)),
    *(f"finetune.{field.name}" for field in dataclasses.fields(Schedule)),
    *("parser.size", "parser.encoder_layers", "parser.use_tags", "parser.label_smoothing"),
    *("parser.dropout", "parser.embedding_dropout", "finetune.pretrained_learning_rate"),
    *("augment.substitution_pairs", "augment.value_pairs", "augment.grafted_pairs"),
    *("decode.beam_size", "decode.batch_size", "decode.length_penalty", "decode.constrained"),
    *("decode.rerank", "decode.count_model", "decode.read_cells"),
)


def is_left_to_the_family(settings: Settings) -> bool:
    """Returns whether the config has made some of `FAMILY_KEYS` automatic."""
    values, defaults = settings.flat(), Settings().flat()
    keys = set(FAMILY_KEYS) - {"decode.read_cells"}  # `custom` leaves that open with any preset.
    return any(values[key] is None and defaults[key] is not None for key in keys)


def complete(
    settings: Settings, pairs: int, family_defaults: Mapping[str, Any], *, on_cpu: bool = True
) -> Settings:
    """Returns the settings with a value for each automatic key that the run reads.

    The family's default comes first, and otherwise one that follows the number of training `pairs`.
    Only `parser.copying` may stay automatic, until the run has seen which names are linked.
    """
    values, defaults = settings.flat(), Settings().flat()

    def choose(key: str, value: object) -> None:
        if values[key] is None:
            values[key] = value

    for key, value in family_defaults.items():
        choose(key, value)
    choose("parser.shared_features", False)
    choose("parser.pretrained", "")
    if not values["parser.pretrained"]:
        choose("finetune.steps", 0)
    for key in FAMILY_KEYS:
        choose(key, defaults[key])
    steps = min(max(100 * round(0.6 * math.sqrt(pairs)), 600), 20_000)
    if "parser.size" not in family_defaults:  # A family with no network gives None.
        choose("parser.size", 120 if pairs < 300 else 200 if pairs < 20_000 else 320)
    for model in ("tagger", "parser"):
        choose(f"{model}.steps", steps)
        choose(f"{model}.eval_every", max(values[f"{model}.steps"] // 5, 1))
    choose("tagger.soft_steps", values["tagger.steps"] // 2)
    choose("decode.min_confidence", 0.5)
    if settings.augment.recombination:
        draws = values["parser.steps"] * values["parser.batch_size"]
        choose("augment.recombination_epochs", math.ceil(draws / (2 * pairs)))
    if values["parser.pretrained"]:
        choose("finetune.pretrained_layers", 1 if on_cpu else -1)
    return settings.with_values(values)
