"""Chooses the keys that were left open."""

import math
from collections.abc import Mapping
from typing import Any

from semtag_jax.config import presets
from semtag_jax.config.settings import Settings


def complete(
    settings: Settings,
    pairs: int,
    earlier: Mapping[str, Any],
    *,
    preferred: Mapping[str, Any],
    on_cpu: bool = True,
) -> Settings:
    """Returns the settings with a value for each open key that the run reads.

    `pairs` counts the training pairs, and `preferred` has the family's own values. `earlier` has
    the flat settings of the run that is being resumed, whose choices stand.
    """
    values = settings.flat()

    def choose(key: str, value: object) -> None:
        if values[key] is None:
            values[key] = earlier.get(key, value)

    if not settings.parser.pretrained:
        choose("finetune.steps", 0)
    for key, value in [*preferred.items(), *presets.usual(settings.presets).items()]:
        choose(key, value)
    steps = min(max(100 * round(0.6 * math.sqrt(pairs)), 600), 20_000)
    choose("parser.size", 120 if pairs < 300 else 200 if pairs < 20_000 else 320)
    for model in ("tagger", "parser"):
        choose(f"{model}.steps", steps)
        choose(f"{model}.eval_every", max(values[f"{model}.steps"] // 5, 1))
    choose("tagger.soft_steps", values["tagger.steps"] // 2)
    choose("decode.min_confidence", 0.5)
    choose("parser.copying", None)  # A new run sees first what gets linked.
    if settings.augment.recombination:
        draws = values["parser.steps"] * values["parser.batch_size"]
        choose("augment.recombination_epochs", math.ceil(draws / (2 * pairs)))
    if settings.parser.pretrained:
        choose("finetune.pretrained_layers", 1 if on_cpu else -1)
    return settings.with_values(values)
