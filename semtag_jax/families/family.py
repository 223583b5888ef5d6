"""The training half of a family."""

import abc
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import flax.linen as nn
from jaxtyping import PyTree

from data_pipeline.batches import Instance, Preprocessor, Vocabularies
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.example import Example
from semtag_jax.config import Settings
from semtag_jax.families import tagger_training, tagging
from semtag_jax.families.settings import FamilySettings, LinkingSettings
from semtag_jax.runs.folder import VOCABULARIES, RunFolder
from semtag_jax.training import Task, hosts


@dataclasses.dataclass(frozen=True)
class TrainingData:
    """What one stage of the parser's training learns from.

    Attributes:
        train: The real pairs, with their tags.
        dev: The pairs that choose the checkpoint. There may be none.
        stage: The section of the settings that has its schedule: "parser" or "finetune".
        start: The parameters that "finetune" goes on from.
        examples: What `train` was made of.
        tag: Gives tags to any synthetic pairs that the family makes.
    """

    train: Sequence[Instance]
    dev: Sequence[Instance] = ()
    stage: str = "parser"
    start: PyTree = None
    examples: Sequence[Example] = ()
    tag: Callable[[Sequence[Instance]], list[Instance]] = list


def saved_by(resumed: RunFolder | None) -> dict[str, Any]:
    """Returns on every host what `Family.save` wrote for a run that goes on, or else nothing."""
    saved = resumed.vocabularies() if resumed and resumed.has(VOCABULARIES) else {}
    return hosts.json_of_first(saved)


@dataclasses.dataclass(frozen=True, eq=False)
class Family(abc.ABC):
    """One kind of parser, fitted to one run's training pairs. It holds no trained parameters."""

    settings_class: ClassVar[type[FamilySettings]] = LinkingSettings

    settings: Settings
    vocabularies: Vocabularies

    @classmethod
    def can_read(cls, data: Dataset) -> bool:
        """Returns whether it takes such questions. By default, they have no table."""
        return data.splits["train"][0].context is None

    @classmethod
    def suits(cls, data: Dataset) -> str | None:
        """Returns why this family is the best for some pairs, from train and dev, if it is."""
        return None

    @classmethod
    def fit(
        cls,
        settings: Settings,
        train: Sequence[Instance],
        preprocessor: Preprocessor,
        resumed: RunFolder | None = None,
    ) -> Self:
        """Learns all that needs no gradient. `resumed` is the folder of a run that goes on."""
        return cls(settings, Vocabularies.of(train))

    def save(self, folder: RunFolder) -> None:
        """Writes what `Predictor.load` needs besides the weights."""
        folder.write(VOCABULARIES, self.vocabularies.to_json())

    def tagger(self) -> nn.Module:
        """Returns the model of p(z | x), which `Predictor.tagger` returns too."""
        return tagging.bilstm(self.settings, self.vocabularies)

    def tagger_task(self, train: Sequence[Instance], dev: Sequence[Instance]) -> Task:
        return tagger_training.task(self.settings, self.tagger(), self.vocabularies, train, dev)

    @abc.abstractmethod
    def parser_task(self, data: TrainingData) -> Task:
        """Returns the parser's model, rows and loss. `tasks.make` puts them together."""
