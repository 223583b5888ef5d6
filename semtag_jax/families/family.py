"""All that differs between kinds of parser."""

import abc
import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import flax.linen as nn
import numpy as np
from jaxtyping import PyTree

from data_pipeline import InputError
from data_pipeline.augment import mixing
from data_pipeline.batches import (
    Arrays,
    Instance,
    Preprocessor,
    Tags,
    Vocabularies,
    make_buckets,
    stack,
)
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.text import Span
from semtag_jax.config import DecodeSettings, Settings, presets
from semtag_jax.families.seq2seq.constraints import Automaton
from semtag_jax.families.seq2seq.grammar import Grammar
from semtag_jax.layers.inference import WIDTHS
from semtag_jax.layers.tagger import Tagger
from semtag_jax.runs.folder import VOCABULARIES, RunFolder
from semtag_jax.training import Task, update

# The keys that only a Transformer reads, and those that only the seq2seq family does.
TRANSFORMER_KEYS = ("parser.heads", "parser.feedforward_size")
SEQ2SEQ_KEYS = (
    *TRANSFORMER_KEYS,
    *("parser.encoder", "parser.decoder", "parser.decoder_layers", "parser.input_feeding"),
    *("parser.dropout_masks", "parser.copying", "parser.label_smoothing", "decode.constrained"),
    *("augment.geca_pairs", "augment.geca_spans", "augment.geca_share"),
    *("augment.substitution_pairs", "augment.recombination", "augment.concat_size"),
)
# The keys that only a family for tables reads.
TABLE_KEYS = ("data.word_vectors", "data.word_vector_size")


class Lessons(NamedTuple):
    """The tagged instances of a parser's training.

    Attributes:
        train: The real pairs, and those of GECA and substitution.
        dev: The pairs that choose the checkpoint. There may be none.
        recombined: More to learn from, which make no word count as less rare.
        tagger: The tagger's parameters, if the run has one.
    """

    train: Sequence[Instance]
    dev: Sequence[Instance]
    recombined: Sequence[Instance] = ()
    tagger: PyTree = None


class Searcher(NamedTuple):
    """One run's part in a search: its parameters, and the questions with its own tags."""

    family: "Family"
    params: PyTree
    questions: Sequence[Instance]


@dataclasses.dataclass(frozen=True)
class Attachment:
    """An arc between two of a question's words, by their places. The root has no `head`."""

    head: int | None
    role: str
    dependent: int


class Guess(NamedTuple):
    """A candidate meaning.

    Attributes:
        tokens: As in `Instance.tokens`.
        log_prob: The parser's.
        finished: Whether it is whole.
        tags: The symbol of each word, if the parser knows better than the tagger.
        spans: The values that it points at.
        arcs: How it attaches the words.
        warnings: What the user should know of how it was found.
        objections: Why it cannot be right, if the family knows.
    """

    tokens: Sequence[str]
    log_prob: float
    finished: bool = True
    tags: Tags = ()
    spans: tuple[Span, ...] = ()
    arcs: tuple[Attachment, ...] = ()
    warnings: tuple[str, ...] = ()
    objections: tuple[str, ...] = ()


@dataclasses.dataclass(frozen=True, eq=False)
class Family(abc.ABC):
    """One kind of parser, fitted to one run's data. It holds no trained parameters."""

    name: ClassVar[str]  # The value of `parser.family`.
    preprocessor: ClassVar[type[Preprocessor]] = Preprocessor
    unused_keys: ClassVar[Sequence[str]] = (
        *TABLE_KEYS,
        *("data.final_marks", "augment.value_pairs", "augment.grafted_pairs"),
    )
    # Whether `parsing` makes the pairs of `augment.substitution_pairs` in its own way.
    substitutes: ClassVar[bool] = False
    # The most words that each compiled shape of `search` holds.
    lengths: ClassVar[Sequence[int]] = WIDTHS

    settings: Settings
    vocabularies: Vocabularies

    @classmethod
    def suits(cls, data: Dataset) -> str | None:
        """Returns why this family is the best for some pairs, from train and dev, if it is."""
        return None

    @classmethod
    def defaults(cls, settings: Settings, pairs: int) -> dict[str, Any]:
        """Returns its own values for the keys that `settings` leave open, for so many pairs."""
        return {}

    @classmethod
    def unread(cls, settings: Settings) -> Sequence[str]:
        """Returns `unused_keys`, and any that only these settings leave unused."""
        return cls.unused_keys

    @classmethod
    def check(cls, settings: Settings, earlier: Mapping[str, Any] = {}) -> None:
        """Refuses a key that is set and would have no effect, unless a resumed run has it so."""
        values, defaults = settings.flat(), Settings().flat()
        scheduled = presets.of_the_schedule(settings.presets)
        for key in cls.unread(settings):
            usual = False if defaults[key] is None else defaults[key]
            if values[key] not in (None, usual, scheduled.get(key), earlier.get(key)):
                raise InputError(
                    f"{key} does not apply to the {cls.name} family as it is set up. Leave out the "
                    "flag or the preset that sets it. These are in use: "
                    f"{','.join(settings.presets)}. To replace `best`, put :st after the config's "
                    "name."
                )

    @classmethod
    def learn(
        cls, settings: Settings, train: Sequence[Instance], resumed: RunFolder | None
    ) -> Self:
        """Returns the family of some training pairs, given the folder that is being resumed."""
        return cls(settings, Vocabularies.of([*train, *mixing.separators(settings.augment)]))

    def studied(self, train: Sequence[Instance], preprocessor: Preprocessor) -> Self:
        """Returns what `learn` did, with what it needs to know of the meanings' structure."""
        return self

    def to_json(self) -> dict[str, Any]:
        """Returns what `load` finds in vocabularies.json."""
        return self.vocabularies.to_json()

    def exported(self, saved: dict[str, Any]) -> dict[str, Any]:
        """Returns the content of vocabularies.json, less any text that search never needs."""
        return saved

    def save(self, folder: RunFolder) -> None:
        folder.write(VOCABULARIES, self.to_json())

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        return cls(settings, Vocabularies.from_json(folder.read(VOCABULARIES)))

    @functools.cached_property
    def tagger(self) -> nn.Module:
        """Maps a batch of `Vocabularies.tagger_input` to log p(z_i | x)."""
        settings = self.settings.tagger
        words, tags = self.vocabularies.words, self.vocabularies.symbols
        return Tagger(len(words), len(tags), settings.size, settings.layers, settings.dropout)

    @property
    def searches_greedily(self) -> bool:
        """Whether a beam of 1 finds any guess whose probability is over a half."""
        return False

    @abc.abstractmethod
    def parsing(self, lessons: Lessons, stage: str = "parser") -> Task:
        """Returns the parser's task, on the schedule of a section of the settings."""

    def finetuning(self, lessons: Lessons, params: PyTree) -> Task:
        """Returns the task that goes on from a trained parser."""
        return dataclasses.replace(self.parsing(lessons, "finetune"), start=params)

    @abc.abstractmethod
    def search(
        self, runs: Sequence[Searcher], settings: DecodeSettings, rules: Automaton | None
    ) -> list[list[Guess]]:
        """Returns up to a beam of guesses for each question, and at least one.

        `runs` are this family's own, and then any others of an ensemble. `rules` are what `grammar`
        returned, if the search is to obey it.
        """

    def for_search(self, params: PyTree) -> PyTree:
        """Returns the trained parameters, with whatever `search` can have worked out once."""
        return params

    def grammar(self, train: Sequence[Instance], preprocessor: Preprocessor) -> Grammar | None:
        """Returns the rules of `decode.constrained`, if the search can obey any."""
        return None

    def attention(
        self, params: PyTree, instances: Sequence[Instance]
    ) -> tuple[np.ndarray, PyTree] | None:
        """Returns each gold token's attention and all that is sown, if the report can draw any."""
        return None

    def task(
        self,
        stage: str,
        model: nn.Module,
        rows: Sequence[Arrays],
        loss: update.Loss,
        score: Callable[[PyTree], float] | None = None,
    ) -> Task:
        """Returns the task of training a model on some rows, on a stage's schedule."""
        schedule, example = getattr(self.settings, stage), stack(rows[:1]) | self._constants()
        lengths = [field for field in ("words", "header", "target") if field in example]
        buckets = make_buckets(rows, lengths, schedule.buckets)
        optimizer = update.make_optimizer(schedule)
        return Task(
            stage, schedule, buckets, lambda key: model.init(key, example), loss, optimizer, score
        )

    def _constants(self) -> Arrays:
        """Returns what a model's `init` reads besides a batch."""
        return {}
