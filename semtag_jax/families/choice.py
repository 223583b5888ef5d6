"""Chooses a family for some pairs, and refuses the keys that it would ignore."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from data_pipeline import InputError
from data_pipeline.corpora.dataset import Dataset
from semtag_jax.config import Settings, automatic, presets
from semtag_jax.families import FAMILIES

logger = logging.getLogger(__name__)


def choose(data: Dataset, settings: Settings) -> str:
    """Returns the first family that claims the pairs and takes the settings, if they leave it open.

    Otherwise it is the first that can read the pairs.
    """
    families = {name: entry.family_class() for name, entry in FAMILIES.items()}
    readers = [name for name in families if families[name].can_read(data)]
    for name in readers if automatic.is_left_to_the_family(settings) else ():
        if reason := families[name].suits(data):
            try:
                check_keys(name, settings)
            except InputError as error:
                logger.info("The %s family would suit these pairs, but %s", name, error)
                continue
            logger.info("Family: %s, because %s", name, reason)
            return name
    logger.info("Family: %s, the default for such pairs", readers[0])
    return readers[0]


def check_keys(name: str, settings: Settings, resumed: Mapping[str, Any] = {}) -> None:
    """Refuses a key that is set, and that only other families read.

    A key may keep its default, its value in a schedule such as `smoke`, or its value in the flat
    settings of the run that is being `resumed`.
    """
    read = FAMILIES[name].family_class().settings_class.of(settings).keys()
    values, defaults = settings.flat(), Settings().flat()
    scheduled = _scheduled_values(settings.presets)
    for key in sorted(_family_keys() - read):
        default = False if defaults[key] is None else defaults[key]
        if values[key] not in (None, default, scheduled.get(key), resumed.get(key)):
            raise InputError(
                f"{key} does not apply to the {name} family as it is set up. Leave out the flag or "
                f"the preset that sets it. These are in use: {','.join(settings.presets)}. "
                "To replace `best`, put :st after the config's name."
            )


def _scheduled_values(names: Sequence[str]) -> dict[str, Any]:
    """Returns what a schedule sets, alone or together with another of some presets."""
    schedules = [name for name in names if name in presets.KINDS["schedule"]]
    without = presets.values_of([name for name in names if name not in schedules])
    changed = {k: value for k, value in presets.values_of(names).items() if value != without.get(k)}
    return {**presets.values_of(schedules), **changed}


def _family_keys() -> set[str]:
    classes = (entry.family_class().settings_class for entry in FAMILIES.values())
    return {key for settings_class in classes for key in settings_class.declared_keys()}
