"""The prediction half of a family. Importing it loads no JAX."""

import abc
import contextlib
import dataclasses
import functools
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from data_pipeline import InputError, MeaningError
from data_pipeline.batches import Instance, Preprocessor, Tags, Vocabularies
from data_pipeline.formalisms import Formalism, Tree
from data_pipeline.grounding import Source
from data_pipeline.text import Span
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.layers.sizes import WIDTHS
from semtag_jax.runs.folder import RunFolder

if TYPE_CHECKING:
    import flax.linen as nn

JAX_PACKAGES = {"flax", "jax"}


@dataclasses.dataclass(frozen=True)
class Attachment:
    """An arc between two of a question's words, by their places. The root has no `head`."""

    head: int | None
    role: str
    dependent: int


@dataclasses.dataclass(frozen=True)
class AppliedRule:
    """A rule, such as "#1 twice → #1 #1", that covers the words from `start` up to `end`."""

    rule: str
    start: int
    end: int


class Candidate(NamedTuple):
    """A meaning that a search proposes.

    Attributes:
        tokens: The meaning as in `Instance.tokens`, which is what the ranker's models count.
        log_prob: Its log-probability under the parser.
        finished: Whether it is whole, and was not cut at `decode.max_length`.
        tags: The symbol of each word, if the parser knows better than the tagger.
        spans: The values that it points at.
        arcs: How it attaches the words.
        warnings: What the user should know of how it was found.
        objections: Why it cannot be right, if the family knows. With no `tokens`, they say why
            the search found no meaning.
        tag_probs: The tagger's p(z_i | x) as [words, tags], which `ensemble.search` adds.
        meaning: Its tree, as in `Instance.meaning`, if the family builds one. Otherwise the ranker
            reads a tree from `tokens`, or says why they are malformed.
        sources: The words that its values are computed from or chosen by.
        on_topic: The log-probability that the question is on its topic, if a pretrained encoder can
            tell. Words that training never saw then cost no confidence.
        missing: The required arguments that the question does not give, as `Parse.missing` names
            them. The ranker adds those that a schema requires, and objects to them all.
        derivation: The rules that build it, each before those that fill its gaps.
        unexplained: The positions of the words that the meaning does not account for, if the family
            knows them. No other word is then reported as unknown.
    """

    tokens: Sequence[str]
    log_prob: float
    finished: bool = True
    tags: Tags = ()
    spans: tuple[Span, ...] = ()
    arcs: tuple[Attachment, ...] = ()
    warnings: tuple[str, ...] = ()
    objections: tuple[str, ...] = ()
    tag_probs: np.ndarray | None = None
    meaning: Tree | None = None
    sources: tuple[Source, ...] = ()
    on_topic: float | None = None
    missing: tuple[str, ...] = ()
    derivation: tuple[AppliedRule, ...] = ()
    unexplained: frozenset[int] | None = None


def tree_if_well_formed(tokens: Sequence[str], formalism: Formalism) -> Tree | None:
    """Returns `Candidate.meaning` for the tokens of a frame or a graph."""
    with contextlib.suppress(MeaningError):
        return formalism.assemble(tokens)
    return None


class Weights(NamedTuple):
    """A run's trained parameters. `tagger` is None if it has none."""

    tagger: Any
    parser: Any

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> "DeviceWeights":
        """Reads them for a model in JAX."""
        return DeviceWeights(cls.read(settings, folder))

    @classmethod
    def read(cls, settings: Settings, folder: RunFolder) -> Self:
        """Leaves them as NumPy arrays."""
        tagger = folder.weights("tagger") if settings.has_tagger else None
        return cls(tagger, folder.weights(settings.stages[-1]))


class DeviceWeights:
    """`Weights` that go to JAX's device at their first use. Until then, a process may fork."""

    def __init__(self, weights: Weights) -> None:
        self._parameters, self._is_placed = weights, False

    @property
    def tagger(self) -> Any:
        return self._placed().tagger

    @property
    def parser(self) -> Any:
        return self._placed().parser

    def _placed(self) -> Weights:
        import jax

        if _process_that_started_jax() != os.getpid():
            raise InputError(
                "this process was forked after a parser had started JAX, which would now hang. "
                "Load parsers before the fork if you like, but parse and warm up only after it."
            )
        if not self._is_placed:
            self._parameters, self._is_placed = jax.device_put(self._parameters), True
        return self._parameters


@functools.cache
def _process_that_started_jax() -> int:
    return os.getpid()


@dataclasses.dataclass(frozen=True, eq=False)
class Predictor(abc.ABC):
    """One trained run, which proposes meanings. Only `search` must be written."""

    # Turns questions and pairs into instances, in training too.
    preprocessor_class: ClassVar[type[Preprocessor]] = Preprocessor
    # The most words that each compiled shape of `search` holds, for `Parser.warmup`.
    lengths: ClassVar[Sequence[int]] = WIDTHS

    settings: Settings
    vocabularies: Vocabularies
    weights: Weights | DeviceWeights

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        """Reads the weights, and what `Family.save` wrote."""
        vocabularies = Vocabularies.from_json(folder.vocabularies())
        return cls(settings, vocabularies, Weights.load(settings, folder))

    @classmethod
    @abc.abstractmethod
    def search(
        cls, runs: Sequence[tuple[Self, Sequence[Instance]]], settings: DecodeSettings
    ) -> list[list[Candidate]]:
        """Returns up to a beam of candidates for each question, and at least one.

        Each run comes with the questions as its own tagger has tagged them. There are several runs
        in an ensemble, and otherwise one.
        """

    def with_database(self, path: str) -> Self:
        """Returns the predictor for the database that a parser opens, or for none if it is ""."""
        return self

    def tagger(self) -> "nn.Module":
        """Returns the model that `Family.tagger` does."""
        from semtag_jax.families import tagging

        return tagging.bilstm(self.settings, self.vocabularies)

    @property
    def packages(self) -> set[str]:
        """The packages that it needs besides those that every parser does, as pip names them."""
        encoder = {"safetensors", "tokenizers"} if self.settings.parser.pretrained else set()
        return JAX_PACKAGES | encoder

    @property
    def searches_greedily(self) -> bool:
        """Whether a beam of 1 finds any meaning whose probability is over a half."""
        return False

    def rules_out(self, pair: Instance) -> bool:
        """Returns whether `decode.constrained` keeps the search from a pair's meaning."""
        return False

    def attention(self, pairs: Sequence[Instance]) -> tuple[np.ndarray, Any] | None:
        """Returns each gold token's attention and all that the model sows, for the report."""
        return None

    def learned_rules(self) -> list[str]:
        """Returns any rules that it parses by, for the report. They read as in `AppliedRule`."""
        return []

    @classmethod
    def exported(cls, saved: dict[str, Any]) -> dict[str, Any]:
        """Returns the content of vocabularies.json, less any text that search never needs."""
        return saved
