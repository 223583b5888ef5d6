"""Builds the model for a catalogue of calls."""

from semtag_jax.encoders.layers import WordVectors
from semtag_jax.families.spans.model import SpanParser
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.families.spans.settings import SpanSettings


def build(settings: SpanSettings, rows: FrameRows, pretrained: WordVectors | None) -> SpanParser:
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
    )
