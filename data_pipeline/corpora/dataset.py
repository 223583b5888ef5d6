"""The data of a run. Every corpus takes this one path, from its sides to its preprocessor."""

import collections
import dataclasses
import hashlib
import importlib.util
import itertools
import json
import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Self

from data_pipeline import DataSettings, InputError, corpora, entities, text
from data_pipeline.batches import Preprocessor, tfdata
from data_pipeline.corpora import checks, databases, own_data, tool_calls, undated
from data_pipeline.corpora.audit import audit
from data_pipeline.corpora.corpus import Contents, Corpus, Pinned
from data_pipeline.corpora.splits import hold_out_fold, hold_out_longest
from data_pipeline.entities import Preprocessed, Raw, markers
from data_pipeline.example import Example, Splits, moment
from data_pipeline.formalisms import Formalism
from data_pipeline.formalisms.frames import Framed
from data_pipeline.schemas import Tools
from data_pipeline.settings import NONE

_PAIRS_FOR_LINKING = 20_000
_ENOUGH_SIGHTINGS = 10
# With no more pairs, importing TensorFlow would be much of the run.
_PAIRS_WITHOUT_TFDATA = 20_000

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Dataset:
    """What a run trains on and is scored on.

    Attributes:
        settings: Those that it was read by, with nothing left to choose.
        splits: "train", and the sides that are held out.
        formalism: The language of the meanings.
        skipped: How many bad rows each side had. They count as wrong answers.
        entries: The names in the lexicons and the database.
        set_aside: The sides that were cut from the user's training pairs, only to score the run.
        synonyms: The value that each lower-cased phrase stands for.
        tools: The tools that the meanings call, if their schemas are known.
    """

    settings: DataSettings
    splits: Splits
    formalism: Formalism
    skipped: Mapping[str, int]
    entries: Sequence[entities.Entry]
    set_aside: Sequence[str] = ()
    synonyms: Mapping[str, str] = dataclasses.field(default_factory=dict)
    tools: Tools | None = None

    @classmethod
    def load(cls, settings: DataSettings) -> Self:
        """Reads, splits and audits the data that the settings name."""
        corpus = corpora.find(settings.corpus)
        preprocessed = (
            corpus.preprocessed if settings.preprocessed is None else settings.preprocessed
        )
        settings = dataclasses.replace(settings, preprocessed=preprocessed)
        if corpus is own_data.OWN_DATA:  # Its reader takes the times and tools row by row.
            contents = corpus.read(settings)
        else:
            contents = _with_tools(_dated(_read(corpus, settings), settings.now), settings)
        is_large = len(contents.splits["train"]) > _PAIRS_WITHOUT_TFDATA
        loader = settings.loader or (_default_loader() if is_large else "resident")
        settings = dataclasses.replace(settings, loader=loader)
        if not settings.now and (day := _inferred_now(contents)):
            settings, contents = dataclasses.replace(settings, now=day), _dated(contents, day)
        splits, formalism, skipped, set_aside, synonyms, tools = contents
        formalism = markers.declared(formalism, splits["train"])
        splits = {side: own_data.with_templates(pairs, formalism) for side, pairs in splits.items()}
        if settings.folds and settings.split == "length":
            splits = hold_out_longest(splits, settings.fold, settings.folds, formalism.tokenize)
        elif settings.folds:
            splits = hold_out_fold(splits, settings.fold, settings.folds, settings.split_seed)
        logger.info("%s", audit(splits, formalism))
        held_out = [side for side in splits if side != "train"]
        for side in {"train": [], "train+dev": ["dev"], "all": held_out}[settings.train_on]:
            splits["train"] += splits.pop(side, [])
        entries = databases.entries(settings) if settings.link_entities and not preprocessed else []
        if settings.folds or settings.train_on != "train":  # The user has said what to train on.
            set_aside = ()
        if settings.refit and not set_aside:
            raise InputError(
                "data.refit trains again on the pairs that a run sets aside from your training "
                "file, and this run sets none aside. Use data.train_on."
            )
        return cls(settings, splits, formalism, skipped, entries, set_aside, synonyms, tools)

    def rejoined(self) -> Self:
        """Returns only "train", with the pairs that were set aside back in it."""
        train = [pair for side in ("train", *self.set_aside) for pair in self.splits[side]]
        train_on = "all" if "test" in self.set_aside else "train+dev"
        settings = dataclasses.replace(self.settings, train_on=train_on, refit=False)
        return dataclasses.replace(self, settings=settings, splits={"train": train}, set_aside=())

    def fingerprint(self) -> str:
        """Changes when any pair, lexicon entry or tool does."""
        content = {
            side: [
                (p.utterance, p.meaning, p.entities, *(p.context.header if p.context else ()))
                for p in pairs
            ]
            for side, pairs in self.splits.items()
        }
        lexicon = [(entry.phrase, entry.constant, entry.kind) for entry in self.entries]
        parts: list[object] = [content, lexicon]
        # Data without times and tools keeps the fingerprint that earlier releases gave it.
        times = [pair.now for pairs in self.splits.values() for pair in pairs]
        if any(times):
            parts.append([now and now.isoformat() for now in times])
        if self.tools:
            parts.append([tool.to_json() for tool in self.tools.values()])
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def digests(self) -> dict[str, str | None]:
        """Returns the fields that identify the data in a run's config.json and in its record."""
        database = databases.digest(self.settings, self.splits)
        return {"data_fingerprint": self.fingerprint(), "database_digest": database}

    def preprocessor(self, kind: type[Preprocessor] = Preprocessor) -> Preprocessor:
        """Learns a preprocessor from "train", with only the links that pass the checks."""
        settings, train = self.settings, self.splits["train"]
        utterances, columns = Raw(text.Normalizer(settings.lowercase, settings.stem)), None
        if settings.preprocessed:
            utterances = Preprocessed(utterances.normalizer)
        elif settings.link_entities and kind.links:
            columns = databases.filtered_columns(train, self.formalism)
            entries = self.entries if columns is None else databases.entries(settings, columns)
            entries = [*entries, *itertools.starmap(entities.Entry, self.synonyms.items())]
            utterances = self._checked(Raw(utterances.normalizer, self._linker(entries)), entries)
        utterances = dataclasses.replace(utterances, synonyms=self.synonyms)
        preprocessor = kind.learn(train, self.formalism, utterances, settings, self.tools)
        preprocessor = dataclasses.replace(preprocessor, name_columns=columns, tools=self.tools)
        checks.warn(train, preprocessor)
        return preprocessor

    def with_linker(self, preprocessor: Preprocessor) -> Preprocessor:
        """Adds a linker for raw questions where the pairs needed none. No score depends on it."""
        settings = dataclasses.replace(self.settings, corpus_lexicon=True)
        wanted = settings.preprocessed and settings.link_entities and preprocessor.links
        if preprocessor.utterances.linker or not wanted:
            return preprocessor
        logger.info("Learning to link the names in raw questions, for `predict`")
        make_linker = corpora.find(settings.corpus).linker
        try:
            linker = make_linker() if make_linker else self._linker(databases.entries(settings))
        except InputError as error:
            logger.warning("This run will not recognise names in raw questions: %s", error)
            return preprocessor
        return preprocessor.with_linker(linker)

    def _checked(self, utterances: Raw, entries: Sequence[entities.Entry]) -> Raw:
        """Unlinks one harmful kind at a time."""
        train = self.splits["train"]
        if not utterances.prefixes or any(example.entities for example in train):
            return utterances
        trial = Preprocessor(self.formalism, utterances)
        harmful = checks.confusing_kind(train, trial) or checks.unwritable_kind(self.splits, trial)
        if not harmful:
            return utterances
        kinds = utterances.prefixes.keys() - {harmful}
        linker = self._linker(entries, kinds) if kinds else None
        return self._checked(Raw(utterances.normalizer, linker), entries)

    def _linker(
        self, entries: Sequence[entities.Entry], kinds: Collection[str] | None = None
    ) -> entities.Linker:
        train, formalism = _sample_for_linking(self.splits["train"], self.formalism), self.formalism
        if any(example.entities for example in train):
            return entities.learn_marker_linker(train, formalism, entries)
        meanings = (formalism.canonical(formalism.parse(pair.meaning)) for pair in train)
        words = (text.Words.of(pair.utterance) for pair in train)
        pairs = list(zip(words, meanings, strict=True))
        spans = self.settings.link_spans and not self.settings.facts  # Facts have no free text.
        return entities.learn_linker(pairs, formalism, entries, kinds=kinds, spans=spans)


Loader = Callable[[DataSettings], Dataset]


def _sample_for_linking(train: Sequence[Example], formalism: Formalism) -> Sequence[Example]:
    """Returns a sample of many pairs, with the first few that have each word and each token."""
    if (stride := len(train) // _PAIRS_FOR_LINKING + 1) == 1:
        return train
    counts, common, kept = collections.Counter[object](), set[object](), []
    for row, pair in enumerate(train):
        rare = {*pair.utterance.split(), *formalism.tokenize(pair.meaning), *pair.entities}
        rare -= common
        if rare or row % stride == 0:
            kept.append(pair)
            counts.update(rare)
            common.update(item for item in rare if counts[item] >= _ENOUGH_SIGHTINGS)
    return kept


def _default_loader() -> str:
    if all(map(importlib.util.find_spec, ("tensorflow", "tensorflow_datasets"))):
        return "tfdata"
    logger.info("TensorFlow is not installed, so the `resident` loader is used")
    return "resident"


def _read(corpus: Corpus, settings: DataSettings) -> Contents:
    if not isinstance(corpus, Pinned):
        return corpus.read(settings)
    if settings.folds and settings.split == "length":  # Any corpus can be folded by length.
        settings = dataclasses.replace(settings, split=corpus.splits[0])
    logger.info("%s, %s split", corpus.description, settings.split)
    if settings.loader != "tfdata":
        return corpus.read(settings)
    corpus.files(settings.split)  # Any fault shows before the slow import of TensorFlow.
    tfdata.tensorflow()
    from data_pipeline.corpora.builder import CorpusBuilder

    splits = CorpusBuilder(corpus, settings.split, settings.split_seed).load()
    return corpus.contents(splits, settings.split)


def _dated(contents: Contents, now: str) -> Contents:
    """Gives `data.now` to the examples that have no time of their own."""
    if not now:
        return contents

    def dated(example: Example) -> Example:
        said = None if now == NONE else example.now or moment(now, "data.now")
        return dataclasses.replace(example, now=said)

    splits = {side: list(map(dated, examples)) for side, examples in contents.splits.items()}
    return contents._replace(splits=splits)


def _inferred_now(contents: Contents) -> str:
    """Returns a value for `data.now` if the pairs are calls, and those with no time show a day."""
    train, formalism = contents.splits["train"], contents.formalism
    has_calls = isinstance(formalism, Framed) and formalism.has_calls
    if not has_calls:
        return ""
    if not (inferred := undated.infer_day([pair for pair in train if not pair.now])):
        return ""
    logger.info(
        "The rows without a `now` are taken as said on %s, which explains the dates of %d "
        "training pairs. To choose another day, set data.now.",
        *inferred,
    )
    return inferred.day.isoformat()


def _with_tools(contents: Contents, settings: DataSettings) -> Contents:
    """Takes the tools in `data.tools` or else the corpus's own, and checks the training pairs."""
    tools = tool_calls.named(settings) if settings.tools else contents.tools
    if not (tools or contents.tools):
        return contents
    train = contents.splits["train"]
    formalism = contents.formalism.fit([example.meaning for example in train])
    if tools:
        formalism, tools = tool_calls.fitted(formalism, tools, train)
        check = tool_calls.checker(formalism, tools)
        for number, example in enumerate(train, start=1):
            try:
                check(example)
            except InputError as error:
                origin = example.origin or f"training pair {number}"
                raise InputError(f"{origin}: {error}") from None
    return contents._replace(formalism=formalism, tools=tools)
