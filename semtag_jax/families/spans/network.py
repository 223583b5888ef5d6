"""Builds the model for a catalogue of calls."""

from data_pipeline.values import mentions
from semtag_jax.encoders.layers import WordVectors
from semtag_jax.families.spans import forms
from semtag_jax.families.spans.inputs import KINDS, SharedInputs
from semtag_jax.families.spans.model import FILLERS, SharedScores, SpanParser
from semtag_jax.families.spans.parts import Slot
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.families.spans.settings import SpanSettings


def build(
    settings: SpanSettings,
    rows: FrameRows,
    inputs: SharedInputs | None,
    pretrained: WordVectors | None,
) -> SpanParser:
    """Returns the model, with weights that similar slots share.

    A slot's weights are the sum of three: its own, its role's, and those of its kind of filler. So
    the role `to` filled by a name and `to` filled by a nested call share what is learned of `to`.
    """
    numbers: dict[object, int] = {}
    padding = 0, 0, 0
    keys_by_slot = [padding, *((slot, slot.role, slot[1:]) for slot in rows.catalogue.slots)]
    slots = tuple(
        tuple(numbers.setdefault(key, len(numbers)) for key in keys) for keys in keys_by_slot
    )
    return SpanParser(
        num_words=len(rows.words),
        num_features=len(rows.features),
        roots=tuple(signature.is_root for signature in rows.catalogue.signatures.values()),
        slots=slots,
        size=settings.size,
        layers=settings.layers,
        dropout=settings.dropout,
        embedding_dropout=settings.embedding_dropout,
        pretrained=pretrained,
        shared=inputs and _shared_scores(inputs),
    )


def _shared_scores(inputs: SharedInputs) -> SharedScores:
    slots = [Slot("", "frame", ""), *inputs.catalogue.slots]  # The first is padding.
    kinds = (KINDS.index(mentions.kind_of(s.name)) if forms.converts(s) else 0 for s in slots)
    return SharedScores(
        inputs.num_names,
        names=tuple(map(inputs.names_of, slots)),
        fillers=tuple(FILLERS.index(_filler(slot)) for slot in slots),
        kinds=tuple(kinds),
    )


def _filler(slot: Slot) -> str:
    if slot.source == "span":
        return "mention" if forms.converts(slot) else "text"
    if slot.truth is not None:
        return "true" if slot.truth else "false"
    return "frame" if slot.source == "frame" else "choice"
