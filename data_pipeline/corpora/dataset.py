"""The data that a config names: its sides, and the preprocessor learned from the training side."""

import collections
import dataclasses
import hashlib
import json
import logging
import re

from ml_collections import ConfigDict

from data_pipeline import linking, text
from data_pipeline.batches import tfdata
from data_pipeline.batches.encoding import Instance
from data_pipeline.batches.preprocessing import Preprocessor
from data_pipeline.batches.tables.preprocessing import TablePreprocessor
from data_pipeline.corpora import CORPORA, Corpus, demo, has_tables, linkers, own_data
from data_pipeline.corpora.audit import audit
from data_pipeline.corpora.splits import hold_out_fold
from data_pipeline.files.example import Example, Splits
from data_pipeline.formalisms import codecs, tree

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Dataset:
    """What a run trains on and is scored on.

    Attributes:
        splits: "train", and the sides that are held out.
        preprocessor: Learned from "train" alone.
        skipped: How many bad rows each side had. They count as wrong answers.
        fingerprint: Changes when any pair or lexicon entry does.
    """

    splits: Splits
    preprocessor: Preprocessor
    skipped: dict[str, int]
    fingerprint: str

    def instances(self) -> dict[str, list[Instance]]:
        return {
            side: [self.preprocessor.instance(pair, held_out=side != "train") for pair in pairs]
            for side, pairs in self.splits.items()
        }


def load(settings: ConfigDict) -> Dataset:
    """Reads, splits and audits the data that the `data` section of a config names."""
    skipped: dict[str, int] = {}
    corpus = CORPORA.get(settings.corpus)
    if corpus:
        splits, formalism = _load_corpus(corpus, settings), corpus.formalism
    elif settings.corpus == demo.NAME:
        splits, formalism = demo.load(settings), demo.FORMALISM
    else:
        splits, formalism, skipped = own_data.load(settings)
    splits = {side: own_data.with_templates(pairs, formalism) for side, pairs in splits.items()}
    if settings.folds:
        splits = hold_out_fold(splits, settings.fold, settings.folds, settings.split_seed)
    logger.info("%s", audit(splits, formalism))
    for side in {"train": [], "train+dev": ["dev"], "all": list(splits)[1:]}[settings.train_on]:
        splits["train"] += splits.pop(side, [])

    tables = has_tables(settings.corpus)
    preprocessor = (TablePreprocessor if tables else Preprocessor)(
        formalism,
        text.Normalizer(settings.lowercase, settings.stem),
        preprocessed=bool(corpus and corpus.preprocessed),
        symbol_pattern=settings.symbol_pattern,
        symbol_groups=settings.symbol_groups,
        joint_symbols=settings.joint_symbols,
        lowercase_copies=_lowercases_names(splits["train"]),
    )
    _warn(splits["train"], preprocessor)
    entries = []
    if settings.link_entities and not (preprocessor.preprocessed or tables):
        entries = linkers.entries(settings)
        linker = linkers.learn(splits["train"], formalism, entries)
        preprocessor = dataclasses.replace(preprocessor, linker=linker)
    meanings = (preprocessor.instance(pair).tokens for pair in splits["train"])
    codec = codecs.learn(meanings, formalism, settings)
    preprocessor = dataclasses.replace(preprocessor, codec=codec)
    logger.info("Formalism: %s. Utterances: %s.", formalism.name, _describe(preprocessor))
    return Dataset(splits, preprocessor, skipped, _fingerprint(splits, entries))


def _load_corpus(corpus: Corpus, settings: ConfigDict) -> Splits:
    logger.info("%s, %s split", corpus.description, settings.split)
    if settings.loader != "tfdata":
        return corpus.load(settings.split, settings.split_seed)
    corpus.files(settings.split)  # Any fault shows before the slow import of TensorFlow.
    tfdata.tensorflow()
    from data_pipeline.corpora.builder import CorpusBuilder

    return CorpusBuilder(corpus, settings.split, settings.split_seed).load()


def _lowercases_names(train: list[Example]) -> bool:
    """Returns whether a meaning more often has a word of its question lower-cased than as typed."""
    votes = 0
    for pair in train[:: len(train) // 2000 + 1]:
        written = set(re.findall(r"\w+", pair.meaning))
        words = re.findall(r"\w+", pair.utterance)
        votes += sum((word.lower() in written) - (word in written) for word in words)
    return votes >= 0


def _warn(train: list[Example], preprocessor: Preprocessor) -> None:
    sample = [preprocessor.parse(pair.meaning) for pair in train[:: len(train) // 200 + 1]]
    canonical = preprocessor.formalism.canonical
    renamed = sum(tree.tokens(canonical(meaning)) != tree.tokens(meaning) for meaning in sample)
    if renamed > 0.05 * len(sample) and not preprocessor.preprocessed:
        logger.warning(
            "Variables or aliases are renamed for training in %.0f%% of the meanings. Exact match "
            "compares names too, so read normalised match.",
            100 * renamed / len(sample),
        )
    sets = collections.Counter(frozenset(tree.symbols(meaning)) for meaning in sample)
    if max(sets.values()) > 0.8 * len(sample):
        logger.warning(
            "The symbol sets barely vary, so tags will tell the parser little. "
            "Set data.symbol_pattern to match the tokens that words stand for."
        )


def _describe(preprocessor: Preprocessor) -> str:
    if preprocessor.preprocessed:
        return "as the corpus has them"
    kinds = " ".join(preprocessor.linker.prefixes) if preprocessor.linker else ""
    steps = {
        "tokenised": True,
        "lower-cased": preprocessor.normalizer.lowercase,
        "stemmed": preprocessor.normalizer.stem,
        f"entities replaced by markers ({kinds})": kinds,
    }
    return ", ".join(step for step, applied in steps.items() if applied)


def _fingerprint(splits: Splits, entries: list[linking.Entry]) -> str:
    content = {
        side: [
            (p.utterance, p.meaning, p.entities, *(p.context.header if p.context else ()))
            for p in pairs
        ]
        for side, pairs in splits.items()
    }
    lexicon = [(entry.phrase, entry.constant, entry.kind) for entry in entries]
    return hashlib.sha256(json.dumps([content, lexicon]).encode()).hexdigest()
