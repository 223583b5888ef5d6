"""Finds the word that stands for a constant which no word spells, as "maternity" for `parental`.

The model always has a likeliest member of an enum, even for "wheat" among `corn`, `oats` and
`barley`. But a synonym is much more like one member than like the rest, and an outsider is not.
"""

from collections.abc import Mapping

import numpy as np

from data_pipeline.batches import Arrays
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.parts import Part, Slot

# By how much, and by what factor, a word's likeness to a member must pass that to any rival.
_LEAST_LEAD, _LEAST_RATIO = 0.15, 1.4


def clear(
    whole: Part, likeliest: Mapping[Slot, int], row: Arrays, catalogue: Catalogue
) -> dict[Slot, int]:
    """Returns the piece that stands for each constant of a call, where one clearly does.

    `likeliest` has the model's own choice of a piece, which stands for true and for false.
    """
    supporters = {slot: at for slot, at in likeliest.items() if slot.truth is not None}
    for frame in (part for part in whole.walk() if part.slot.source == "frame"):
        signature = catalogue.signatures[frame.slot.name]
        members = [s for s in (*signature.slots, *signature.constants) if s.source == "constant"]
        for slot in (*frame.constants, *(part.slot for part in frame.parts)):
            if slot.source != "constant" or slot.truth is not None:
                continue
            likeness = _likeness(slot, row, catalogue)
            rivals = (other for other in members if other.role == slot.role and other != slot)
            others = np.max([0 * likeness, *(_likeness(r, row, catalogue) for r in rivals)], axis=0)
            leads = np.where(likeness >= _LEAST_RATIO * others, likeness - others, 0)
            if leads.max() >= _LEAST_LEAD:
                supporters[slot] = int(leads.argmax())
    return supporters


def _likeness(slot: Slot, row: Arrays, catalogue: Catalogue) -> np.ndarray:
    """Returns how like a constant each word is, by all measures together."""
    is_its_name = row["like_names"] == catalogue.names.get(slot.name, -1)
    return (row["likeness"].astype(np.float32).sum(axis=-1) * is_its_name).sum(axis=-1)
