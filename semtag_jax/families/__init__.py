"""The kinds of parser. Nothing outside this package asks which one it has."""

from collections.abc import Sequence

from data_pipeline.files import Example
from data_pipeline.registry import Registry
from semtag_jax.families.coarse2fine import Coarse2FineFamily
from semtag_jax.families.family import Attachment, Family, Guess, Lessons
from semtag_jax.families.seq2seq import Seq2SeqFamily

FAMILIES: Registry[type[Family]] = Registry("family", [Seq2SeqFamily, Coarse2FineFamily])


def suited_to(train: Sequence[Example]) -> str:
    """Returns the name of the first family that can read these pairs."""
    has_tables = train[0].context is not None
    return next(n for n, kind in FAMILIES.items() if kind.preprocessor.reads_tables == has_tables)
