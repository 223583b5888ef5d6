"""Trains the attach parser: anchors each graph on its words, and learns to build it there."""

import collections
import dataclasses
import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
from jaxtyping import Array, PyTree

from data_pipeline import InputError
from data_pipeline.batches import Arrays, Instance, Preprocessor, Vocabularies
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.formalisms import Role, Tree, graphs, tree
from data_pipeline.sampling import evenly_spaced
from semtag_jax.config import Settings
from semtag_jax.families import tasks
from semtag_jax.families.attach import anchoring, gaps, grafting, sharing, spelling
from semtag_jax.families.attach.settings import AttachSettings
from semtag_jax.families.attach.structure import Structure
from semtag_jax.families.attach.walks import Inventory
from semtag_jax.families.family import Family, TrainingData, saved_by
from semtag_jax.layers import word_dropout
from semtag_jax.runs.folder import VOCABULARIES, RunFolder
from semtag_jax.training import Task

# The real pairs are repeated, so that the grafted ones are not many more than this times as many.
_MOST_GRAFTS_PER_PAIR = 2
_FEWEST_PAIRS = 30
_MOST_PAIRS_TO_TRY = 2000
_LEAST_FITTING = 0.9

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, eq=False)
class AttachFamily(Family):
    """`pairs` has the training graphs, with each vertex on the word that says it, if any does."""

    settings_class = AttachSettings

    structure: Structure
    pairs: Sequence[graphs.Anchored]

    @classmethod
    def suits(cls, data: Dataset) -> str | None:
        train, formalism = data.splits["train"], data.formalism
        if not isinstance(formalism, graphs.Graphed) or len(train) < _FEWEST_PAIRS:
            return None
        sample = evenly_spaced(train, _MOST_PAIRS_TO_TRY)
        meanings = [formalism.parse(pair.meaning) for pair in sample]
        counts = collections.Counter(token for m in meanings for token in set(tree.tokens(m)))
        pairs = zip(sample, meanings, strict=True)
        share = np.mean([_fits(pair.utterance, m, formalism, counts) for pair, m in pairs])
        reason = f"{share:.0%} of the meanings are graphs of symbols, with no variable to bind"
        return reason if share >= _LEAST_FITTING else None

    @classmethod
    def fit(
        cls,
        settings: Settings,
        train: Sequence[Instance],
        preprocessor: Preprocessor,
        resumed: RunFolder | None = None,
    ) -> Self:
        vocabularies, formalism = Vocabularies.of(train), preprocessor.formalism
        notation, meanings = graphs.graphed(formalism), [i.meaning for i in train if i.meaning]
        anchored = anchoring.anchor(
            [
                anchoring.problem(i.words, m, sharing.merged(notation.graph(m), m, i.copies))
                for i, m in zip(train, meanings, strict=True)
            ]
        )
        if isinstance(formalism, graphs.Graphed):
            examples = zip((pair.graph for pair in anchored), meanings, strict=True)
            formalism = formalism.fit_to_graphs(list(examples))
        as_typed = [pair._replace(words=i.copies) for i, pair in zip(train, anchored, strict=True)]
        stems, patterns = spelling.abstracted(as_typed, set(vocabularies.markers.values()))
        if stems.is_open:
            logger.info("The labels are an open class, so a new word may spell a new label")
        inventory = Inventory.of(list(map(gaps.opened, patterns)))
        if resumed:
            _check_resumable(resumed, inventory)
        rare = frozenset(saved_by(resumed).get("rare", ()))
        structure = Structure(formalism, preprocessor.codec, stems, inventory, rare)
        pairs = [graphs.Anchored(i.words, graph) for i, graph in zip(train, patterns, strict=True)]
        return cls(settings, vocabularies, structure, pairs)

    def save(self, folder: RunFolder) -> None:
        folder.write(VOCABULARIES, self.vocabularies.to_json() | self.structure.to_json())

    def parser_task(self, data: TrainingData) -> Task:
        """Returns a task on the real and the grafted pairs.

        Dev does not choose the checkpoint. A dev set that is as easy as train is soon parsed
        without error, and then cannot tell checkpoints apart.
        """
        family_settings = AttachSettings.of(self.settings)
        count = family_settings.grafted_pairs if data.stage == "parser" else 0
        real = self._rows(self.pairs)
        grafted = self._rows(grafting.grafted(self.pairs, count, self.settings.seed))
        repeats = max(len(grafted) // (_MOST_GRAFTS_PER_PAIR * len(real)), 1)
        strength = getattr(self.settings, data.stage).word_dropout
        rows = word_dropout.with_rates(real * repeats + grafted, real, strength)
        if not self.structure.spelling.is_open:  # A hidden marker would teach that any word is one.
            markers = self.vocabularies.words.encode(self.vocabularies.markers.values())
            for row in rows:
                row["drop_rates"][np.isin(row["words"], markers)] = 0
        model = self.structure.model(family_settings, self.vocabularies.words)

        def loss(params: PyTree, batch: dict[str, Array], key: Array, step: Array) -> Array:
            return word_dropout.apply(model, params, batch, key)

        return tasks.make(self.settings, data.stage, model, rows, loss, start=data.start)

    def _rows(self, pairs: Iterable[graphs.Anchored]) -> list[Arrays]:
        structure, words = self.structure, self.vocabularies.words
        opened = (pair._replace(graph=gaps.opened(pair.graph)) for pair in pairs)
        return [
            structure.input(pair.words, words) | structure.inventory.row(pair) for pair in opened
        ]


def _check_resumable(folder: RunFolder, inventory: Inventory) -> None:
    """Refuses checkpoints that were trained on other graphs, before anything is overwritten."""
    saved = saved_by(folder)
    if saved and Inventory(**saved["inventory"]) != inventory:
        raise InputError(
            f"{folder.path} has other labels or roles than this release makes of the pairs. Finish "
            "the run with the release that began it, or train anew with --overwrite."
        )


def _fits(
    utterance: str, meaning: Tree, formalism: graphs.Graphed, counts: Mapping[str, int]
) -> bool:
    """Returns whether the family could build a meaning.

    Unlike a decoder, it cannot bind a variable, or copy a new name of several words.
    """
    vertices = formalism.graph(meaning).vertices
    labels = {label for label, _ in vertices}
    leaves = [leaf for leaf in tree.leaves(meaning) if leaf.token in labels]
    has_variable = any(leaf.role is Role.VARIABLE for leaf in leaves)
    has_new_name = any(counts[leaf.token] == 1 and " " in leaf.phrase for leaf in leaves)
    is_short = len(vertices) <= 2 * len(utterance.split())
    return is_short and not has_variable and not has_new_name
