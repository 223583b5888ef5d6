"""The data that a config names: its sides, and the preprocessor learned from the training side."""

import collections
import dataclasses
import hashlib
import json
import logging
import pathlib
import re

from ml_collections import ConfigDict

from data_pipeline import codecs, entities, geoquery, own_data, paths, text, tfdata
from data_pipeline.audit import audit
from data_pipeline.corpora import CORPORA, Corpus, demo, has_tables, lambda_lexicons, sources
from data_pipeline.encoding import Instance
from data_pipeline.errors import InputError
from data_pipeline.example import Example, Splits
from data_pipeline.execution import Executor, SqliteExecutor
from data_pipeline.formalisms import Formalism, Sql, Terms, tree
from data_pipeline.preprocessing import Preprocessor
from data_pipeline.tables.execution import TableExecutor
from data_pipeline.tables.preprocessing import TablePreprocessor

_LINKERS = {"atis_lambda": lambda_lexicons.atis_linker, "geo_lambda": lambda_lexicons.geo_linker}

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
    logger.info("%s", audit(splits, formalism))
    for side in {"train": [], "train+dev": ["dev"], "all": list(splits)[1:]}[settings.train_on]:
        splits["train"] += splits.pop(side)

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
        entries = _entries(settings)
        linker = _learn_linker(splits["train"], formalism, entries)
        preprocessor = dataclasses.replace(preprocessor, linker=linker)
    codec = _learn_codec(splits["train"], preprocessor, settings)
    preprocessor = dataclasses.replace(preprocessor, codec=codec)
    logger.info("Formalism: %s. Utterances: %s.", formalism.name, _describe(preprocessor))
    return Dataset(splits, preprocessor, skipped, _fingerprint(splits, entries))


def executor(settings: ConfigDict, formalism: Formalism) -> Executor | None:
    """Returns what runs the meanings, if they have tables, a fact base or a database."""
    if has_tables(settings.corpus):
        return TableExecutor()
    if facts := _fact_base(settings):
        return geoquery.GeoQueryExecutor(facts)
    path = _database(settings) if isinstance(formalism, Sql) else None
    if path and not path.is_file():
        raise InputError(f"there is no database {path}. Give its path in --config.data.database.")
    return SqliteExecutor(path) if path else None


def _database(settings: ConfigDict) -> pathlib.Path | None:
    if settings.database:
        return paths.local(settings.database)
    return _own_database(settings, Sql)


def _fact_base(settings: ConfigDict) -> pathlib.Path | None:
    return _own_database(settings, Terms)


def _own_database(settings: ConfigDict, language: type[Formalism]) -> pathlib.Path | None:
    corpus = CORPORA.get(settings.corpus)
    source = corpus.database if corpus and isinstance(corpus.formalism, language) else None
    return sources.fetch([source])[0] if source else None


def for_raw_questions(dataset: Dataset, settings: ConfigDict) -> Preprocessor:
    """Returns the preprocessor, with a linker for raw questions if the corpus needed none.

    It takes no part in the run's scores, which are on the corpus's own markers.
    """
    preprocessor = dataset.preprocessor
    if not (preprocessor.preprocessed and settings.link_entities):
        return preprocessor
    logger.info("Learning to link the names in raw questions, for `predict`")
    try:
        if from_raw_files := _LINKERS.get(settings.corpus):
            linker = from_raw_files()
        else:
            entries = _entries(settings)
            entries += lambda_lexicons.atis_sql_entries() if settings.corpus == "atis_sql" else []
            train = dataset.splits["train"]
            linker = entities.learn_marker_linker(train, preprocessor.formalism, entries)
    except InputError as error:
        logger.warning("This run will not recognise names in raw questions: %s", error)
        return preprocessor
    return dataclasses.replace(preprocessor, linker=linker)


def _load_corpus(corpus: Corpus, settings: ConfigDict) -> Splits:
    logger.info("%s, %s split", corpus.description, settings.split)
    if settings.loader != "tfdata":
        return corpus.load(settings.split, settings.split_seed)
    corpus.files(settings.split)  # Any fault shows before the slow import of TensorFlow.
    tfdata.tensorflow()
    from data_pipeline.corpora.builder import CorpusBuilder

    return CorpusBuilder(corpus, settings.split, settings.split_seed).load()


def _entries(settings: ConfigDict) -> list[entities.Entry]:
    entries = entities.read_lexicon(settings.lexicon) if settings.lexicon else []
    if path := _database(settings):
        entries += entities.read_database(path)
    if path := _fact_base(settings):
        entries += geoquery.entries(path)
    return entries


def _learn_linker(
    train: list[Example], formalism: Formalism, entries: list[entities.Entry]
) -> entities.Linker:
    if any(example.entities for example in train):
        return entities.learn_marker_linker(train, formalism, entries)
    pairs = [(text.tokenize(pair.utterance), formalism.parse(pair.meaning)) for pair in train]
    return entities.learn_linker(pairs, formalism, entries)


def _lowercases_names(train: list[Example]) -> bool:
    """Returns whether a meaning more often has a word of its question lower-cased than as typed."""
    votes = 0
    for pair in train[:: len(train) // 2000 + 1]:
        written = set(re.findall(r"\w+", pair.meaning))
        words = re.findall(r"\w+", pair.utterance)
        votes += sum((word.lower() in written) - (word in written) for word in words)
    return votes >= 0


def _learn_codec(
    train: list[Example], preprocessor: Preprocessor, settings: ConfigDict
) -> codecs.Codec:
    needed = settings.compact or settings.de_bruijn
    meanings = [preprocessor.instance(pair).tokens for pair in train] if needed else []
    parts = []
    if settings.compact:
        parts.append(codecs.learn_compact(meanings, preprocessor.formalism))
        _log_compaction(parts[-1], meanings)
    if settings.de_bruijn:
        parts.append(codecs.learn_de_bruijn(meanings, preprocessor.formalism))
    if settings.spell_names:
        parts.append(codecs.SpelledNames())
    return codecs.chain(parts)


def _log_compaction(codec: codecs.Codec, meanings: list[tuple[str, ...]]) -> None:
    counts = collections.Counter(meanings)
    before = after = restored = 0
    for tokens, count in counts.items():
        encoded = codec.encode(tokens)
        before, after = before + count * len(tokens), after + count * len(encoded)
        restored += count * (tuple(codec.decode(encoded)) == tokens)
    if after < before:
        logger.info(
            "Compact targets: %.0f tokens on average, not %.0f. %.1f%% are restored exactly.",
            *(total / len(meanings) for total in (after, before, 100 * restored)),
        )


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


def _fingerprint(splits: Splits, entries: list[entities.Entry]) -> str:
    content = {
        side: [
            (
                pair.utterance,
                pair.meaning,
                pair.entities,
                *(pair.context.header if pair.context else ()),
            )
            for pair in pairs
        ]
        for side, pairs in splits.items()
    }
    lexicon = [(entry.phrase, entry.constant, entry.kind) for entry in entries]
    return hashlib.sha256(json.dumps([content, lexicon]).encode()).hexdigest()
