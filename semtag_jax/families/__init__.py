"""The kinds of parser. Nothing outside this package asks which one it has."""

import logging

from data_pipeline import InputError
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.registry import Registry
from semtag_jax.config import Settings
from semtag_jax.families.attach.family import AttachFamily
from semtag_jax.families.coarse2fine.family import Coarse2FineFamily
from semtag_jax.families.family import Attachment, Family, Guess, Lessons
from semtag_jax.families.seq2seq.family import Seq2SeqFamily
from semtag_jax.families.spans.family import SpanFamily

FAMILIES: Registry[type[Family]] = Registry(
    "family", [Seq2SeqFamily, Coarse2FineFamily, SpanFamily, AttachFamily]
)

logger = logging.getLogger(__name__)


def suited_to(data: Dataset, settings: Settings) -> str:
    """Returns the first family that claims the pairs and takes the settings, if they leave it open.

    Otherwise it is the first that can read the pairs.
    """
    has_tables = data.splits["train"][0].context is not None
    readers = [kind for kind in FAMILIES.values() if kind.preprocessor.reads_tables == has_tables]
    for kind in readers if settings.is_open else ():
        if reason := kind.suits(data):
            try:
                kind.check(settings)
            except InputError as error:
                logger.info("The %s family would suit these pairs, but %s", kind.name, error)
                continue
            logger.info("Family: %s, because %s", kind.name, reason)
            return kind.name
    logger.info("Family: %s, the default for such pairs", readers[0].name)
    return readers[0].name
