"""Searches with a trained attach parser."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Self

from data_pipeline.batches import Instance, Vocabularies
from data_pipeline.entities import MAX_WORDS
from data_pipeline.formalisms import graphs
from semtag_jax.config import DecodeSettings, Settings
from semtag_jax.families.attach import gaps, search, spelling
from semtag_jax.families.attach.model import Attacher
from semtag_jax.families.attach.settings import AttachSettings
from semtag_jax.families.attach.structure import Structure
from semtag_jax.families.attach.walks import Step
from semtag_jax.families.predictor import (
    Attachment,
    Candidate,
    Predictor,
    Weights,
    tree_if_well_formed,
)
from semtag_jax.layers import inference
from semtag_jax.runs.folder import RunFolder


@dataclasses.dataclass(frozen=True, eq=False)
class AttachPredictor(Predictor):
    # These lie close, since a step of the search costs the square of the padded length.
    lengths = (15, 31, 63, 127, 255, 383, MAX_WORDS)

    structure: Structure

    @classmethod
    def load(cls, settings: Settings, folder: RunFolder) -> Self:
        weights, saved = Weights.load(settings, folder), folder.vocabularies()
        return cls(settings, Vocabularies.from_json(saved), weights, Structure.from_json(saved))

    @classmethod
    def search(
        cls, runs: Sequence[tuple[Self, Sequence[Instance]]], settings: DecodeSettings
    ) -> list[list[Candidate]]:
        first, questions = runs[0]
        models = tuple(run._model for run, _ in runs)
        params = [run.weights.parser for run, _ in runs]
        beams = inference.batched(
            functools.partial(search.search, models, settings.beam_size, params),
            [first.structure.input(q.words, first.vocabularies.words) for q in questions],
            batch_size=settings.batch_size,
            widths=[1 + length for length in cls.lengths],  # The first place is the root's.
        )
        return [
            [first._candidate(question, *walk) for walk in search.results(beam)]
            for question, beam in zip(questions, beams, strict=True)
        ]

    def _candidate(
        self, question: Instance, steps: list[Step], log_prob: float, is_cut: bool
    ) -> Candidate:
        structure, words = self.structure, question.copies
        inventory, spell = structure.inventory, structure.spelling.spell
        steps = gaps.closed(steps, inventory)
        vertices, arcs = inventory.graph(steps)
        copied = [at or 0 for label, at in vertices if label != spell(label, "")]
        vertices = tuple(graphs.Vertex(spell(label, words[at or 0]), at) for label, at in vertices)
        tokens = graphs.graphed(structure.formalism).ungraph(graphs.Graph(vertices, arcs))
        places = (step.place for step in steps if step.label)
        tags = dict(zip(places, (self._symbol(label) for label, _ in vertices), strict=True))
        warning = f"the search reached its limit of {len(steps) - 1} arcs, and closed the graph"
        return Candidate(
            tuple(structure.codec.encode(tokens)),
            log_prob,
            meaning=tree_if_well_formed(tokens, structure.formalism),
            tags=tuple(tags.get(place) for place in range(1, len(words) + 1)),
            arcs=tuple(Attachment(*arc) for arc in inventory.word_arcs(steps)),
            warnings=(warning,) if is_cut else (),
            objections=self._unknown_names(question, copied),
        )

    def _unknown_names(self, question: Instance, copied: Sequence[int]) -> tuple[str, ...]:
        """Objects to each word that stands where training only has a linked name."""
        if self.structure.spelling.is_open:
            return ()
        words = dict.fromkeys(question.copies[at] for at in copied)
        unlinked = (word for word in words if not self.structure.formalism.marker(word))
        return tuple(f"{word!r} stands where a name does, but is no name" for word in unlinked)

    def _symbol(self, label: str) -> str:
        return label if label in self.vocabularies.symbols else spelling.bare(label) or label

    @functools.cached_property
    def _model(self) -> Attacher:
        return self.structure.model(AttachSettings.of(self.settings), self.vocabularies.words)
