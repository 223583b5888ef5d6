"""Gives a config's data its entity linker."""

import dataclasses
import logging
from collections.abc import Sequence

from ml_collections import ConfigDict

from data_pipeline import linking, text
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.corpora import CORPORA, databases
from data_pipeline.errors import InputError
from data_pipeline.execution import geoquery
from data_pipeline.files.example import Example
from data_pipeline.formalisms import Formalism

logger = logging.getLogger(__name__)


def entries(settings: ConfigDict) -> list[linking.Entry]:
    """Returns the names in the lexicons, the database and the fact base."""
    found = linking.read_lexicon(settings.lexicon) if settings.lexicon else []
    if settings.corpus_lexicon and settings.corpus in CORPORA:
        found += CORPORA[settings.corpus].lexicon()
    if path := databases.sqlite_file(settings):
        found += linking.read_database(path)
    if path := databases.fact_base(settings):
        found += geoquery.entries(path)
    return found


def learn(
    train: Sequence[Example], formalism: Formalism, known: list[linking.Entry]
) -> linking.Linker:
    """Returns the linker for the training pairs, which may come with markers of their own."""
    if any(example.entities for example in train):
        return linking.learn_marker_linker(train, formalism, known)
    pairs = [(text.tokenize(pair.utterance), formalism.parse(pair.meaning)) for pair in train]
    return linking.learn_linker(pairs, formalism, known)


def for_raw_questions(
    preprocessor: Preprocessor, train: Sequence[Example], settings: ConfigDict
) -> Preprocessor:
    """Returns the preprocessor, with a linker for raw questions if the corpus needed none.

    It takes no part in the run's scores, which are on the corpus's own markers.
    """
    if not (preprocessor.preprocessed and settings.link_entities):
        return preprocessor
    logger.info("Learning to link the names in raw questions, for `predict`")
    corpus = CORPORA[settings.corpus]
    try:
        if corpus.linker:
            linker = corpus.linker()
        else:
            known = entries(settings) + corpus.lexicon()
            linker = linking.learn_marker_linker(train, preprocessor.formalism, known)
    except InputError as error:
        logger.warning("This run will not recognise names in raw questions: %s", error)
        return preprocessor
    return dataclasses.replace(preprocessor, linker=linker)
