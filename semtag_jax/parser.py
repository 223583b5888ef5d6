"""A trained run, as an object that parses questions."""

import dataclasses
import itertools
import os
import pathlib
import unicodedata
from collections.abc import Sequence
from typing import Self

from ml_collections import ConfigDict

from data_pipeline.encoding import Tags, Vocabularies
from data_pipeline.entities import Reading
from data_pipeline.errors import InputError, MeaningError
from data_pipeline.preprocessing import Preprocessor
from data_pipeline.vocabulary import Vocabulary
from semtag_jax import networks, run_folder
from semtag_jax.decoding import inference
from semtag_jax.networks import Trained
from semtag_jax.run_folder import RunFolder


@dataclasses.dataclass(frozen=True)
class Parse:
    """One answer to one question.

    Attributes:
        meaning: In the notation of the training pairs. Empty if the question could not be read.
        words: The question's words as typed. A linked name is one word.
        tags: The symbol of each word, or None.
        score: The log-probability of the meaning and of its entity links, over the meaning's
            length to the power `decode.length_penalty`. None if the question could not be read.
        error: Why the meaning is not valid, or None.
        truncated: Whether decoding was stopped at `decode.max_length`.
        unknown_words: The words that training never saw.
        alternatives: The next best parses, when more than one was asked for.
    """

    meaning: str = ""
    words: tuple[str, ...] = ()
    tags: Tags = ()
    score: float | None = None
    error: str | None = None
    truncated: bool = False
    unknown_words: tuple[str, ...] = ()
    alternatives: tuple["Parse", ...] = ()

    @property
    def valid(self) -> bool:
        """Whether the meaning is whole, well formed, and names only entities of the question."""
        return self.error is None


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Parser:
    """Parses questions. Threads may share one, and it never writes to its run folder."""

    config: ConfigDict
    preprocessor: Preprocessor
    vocabularies: Vocabularies
    tagger: Trained | None
    seq2seq: Trained

    @classmethod
    def load(cls, workdir: str | os.PathLike[str]) -> Self:
        """Opens a finished run, for raw questions. Raises `InputError` if there is none."""
        folder = RunFolder(pathlib.Path(workdir).expanduser())
        config = folder.config()
        preprocessor = folder.preprocessor()
        vocabularies = Vocabularies.from_json(folder.read(run_folder.VOCABULARIES))
        tagger = None
        if networks.has_tagger(config):
            model = networks.tagger(config.tagger, vocabularies)
            tagger = Trained.on_device(model, folder.weights("tagger"))
        seq2seq = networks.parser(config.parser, vocabularies)
        return cls(
            config,
            dataclasses.replace(preprocessor, preprocessed=False),
            vocabularies,
            tagger,
            Trained.on_device(seq2seq, folder.weights("parser")),
        )

    def parse(
        self, questions: Sequence[str], table: None = None, *, n_best: int = 1
    ) -> list[Parse]:
        """Returns one parse for each question. A bad question gets an `error` and raises nothing.

        Args:
            questions: A list of strings.
            table: For models that read a table. Must be None for all others.
            n_best: How many parses to return for each question, counting its `alternatives`.
                The beam widens to hold them.
        """
        if isinstance(questions, str):
            raise InputError("parse takes a list of questions: use parse([question])[0]")
        if table is not None:
            raise InputError("this run was not trained on tables, so it takes none")
        if n_best < 1:
            raise InputError(f"n_best must be at least 1, not {n_best}")
        parses: dict[int, list[Parse]] = {}
        readings: list[tuple[int, Reading]] = []
        for index, question in enumerate(questions):
            try:
                readings += [(index, reading) for reading in self._readings(question)]
                parses[index] = []
            except InputError as error:
                parses[index] = [Parse(error=str(error))]
        beam_size = max(self.config.decode.beam_size, n_best)
        decoded = self._decode([reading for _, reading in readings], beam_size)
        for (index, _), candidates in zip(readings, decoded, strict=True):
            parses[index] += candidates
        return [_best(candidates, n_best) for candidates in parses.values()]

    def warmup(self, *, n_best: int = 1) -> None:
        """Compiles for every size of batch and of question, so that later calls need not.

        Only a meaning of over 128 tokens can compile anything more.
        """
        settings = self.config.decode
        for width, count in itertools.product(inference.WIDTHS, (1, inference.SMALL_BATCH + 1)):
            words = self.vocabularies.words.entries[:1] * width
            self._decode([Reading(words, words, {}, 0.0)] * count, max(settings.beam_size, n_best))

    def _readings(self, question: str) -> list[Reading]:
        if not isinstance(question, str):
            raise InputError(f"a question is a string, not {type(question).__name__}")
        readings = self.preprocessor.readings(question)
        if self.preprocessor.preprocessed:
            return readings
        return [_as_in_training(reading, self.vocabularies.words) for reading in readings]

    def _decode(self, readings: Sequence[Reading], beam_size: int) -> list[list[Parse]]:
        settings = self.config.decode
        sentences = [reading.words for reading in readings]
        tags = networks.tag(self.tagger, self.vocabularies, sentences, settings.batch_size)
        outputs = inference.decode(
            *self.seq2seq,
            list(map(self.vocabularies.parser_input, sentences, tags)),
            beam_size=beam_size,
            max_length=settings.max_length,
            batch_size=settings.batch_size,
        )
        return [
            [self._candidate(reading, its_tags, hypothesis) for hypothesis in hypotheses]
            for reading, its_tags, hypotheses in zip(readings, tags, outputs, strict=True)
        ]

    def _candidate(self, reading: Reading, tags: Tags, hypothesis: inference.Hypothesis) -> Parse:
        tokens = [token for token in self.vocabularies.tokens.decode(hypothesis.ids) if token]
        length = (len(tokens) + 1) ** self.config.decode.length_penalty
        meaning = self.preprocessor.write(tokens, reading.constants)
        words = zip(reading.words, reading.surface, strict=True)
        return Parse(
            meaning=meaning,
            words=reading.surface,
            tags=tags,
            score=(hypothesis.log_prob + reading.log_prior) / length,
            error=self._fault(meaning, tokens, reading, hypothesis.finished),
            truncated=not hypothesis.finished,
            unknown_words=tuple(typed for w, typed in words if w not in self.vocabularies.words),
        )

    def _fault(self, meaning: str, tokens: list[str], reading: Reading, ended: bool) -> str | None:
        if not ended:
            return f"decoding stopped at decode.max_length ({self.config.decode.max_length} tokens)"
        markers = self.vocabularies.markers
        for token in tokens:
            if token in markers and markers[token] not in reading.words:
                return f"the meaning needs an entity ({token}) that was not found in the question"
        try:
            self.preprocessor.parse(meaning)
        except MeaningError as error:
            return f"the meaning is malformed: {error}"
        return None


def _as_in_training(reading: Reading, known: Vocabulary) -> Reading:
    """Drops punctuation that training never had, and does not stem a known stem again."""
    pairs = [
        (typed if word not in known and typed in known else word, typed)
        for word, typed in zip(reading.words, reading.surface, strict=True)
        if word in known or len(word) > 1 or not unicodedata.category(word).startswith("P")
    ]
    if not pairs:
        raise InputError("the utterance has no words")
    words, surface = zip(*pairs, strict=True)
    return dataclasses.replace(reading, words=words, surface=surface)


def _best(candidates: list[Parse], count: int) -> Parse:
    distinct: dict[str, Parse] = {}
    for candidate in sorted(candidates, key=lambda parse: (parse.truncated, -(parse.score or 0))):
        distinct.setdefault(candidate.meaning, candidate)
    best, *others = list(distinct.values())[:count]
    return dataclasses.replace(best, alternatives=tuple(others))
