"""Runs the model for the searches of many questions together, and writes out what they find."""

from collections.abc import Iterable, Sequence

import jax
import numpy as np

from data_pipeline.batches import Arrays, Instance
from data_pipeline.formalisms.frames import Framed
from semtag_jax.config import DecodeSettings
from semtag_jax.families.predictor import Candidate, tree_if_well_formed
from semtag_jax.families.spans import endings
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.model import SpanScores
from semtag_jax.families.spans.parts import Aligned
from semtag_jax.families.spans.preprocessing import read_pieces
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.families.spans.search import ScoredPart, Search
from semtag_jax.layers import inference


def search(
    members: Sequence[inference.Member],
    questions: Sequence[Instance],
    rows: FrameRows,
    formalism: Framed,
    settings: DecodeSettings,
) -> list[list[Candidate]]:
    """Returns the candidates for each question, the likeliest first.

    Each round runs the model on the nested calls that the round before proposed. The scores of an
    ensemble's members are averaged.
    """

    def scores(inputs: Iterable[Sequence[Arrays]]) -> list[SpanScores]:
        outputs = [
            inference.apply(member.model, member.params, batch, batch_size=settings.batch_size)
            for member, batch in zip(members, inputs, strict=True)
        ]
        if len(outputs) == 1:
            return outputs[0]
        return jax.tree.map(lambda *arrays: np.mean(arrays, axis=0), *outputs)

    searches = [
        Search(rows.catalogue, read_pieces(question), settings.beam_size, outermost)
        for question, outermost in zip(questions, scores(m.rows for m in members), strict=True)
    ]
    while wanted := [
        (i, site)
        for i, utterance_search in enumerate(searches)
        for site in utterance_search.wanted()
    ]:
        inputs = ([rows.frame(member.rows[i], *site) for i, site in wanted] for member in members)
        for (i, site), site_scores in zip(wanted, scores(inputs), strict=True):
            searches[i].tell(site, site_scores)
    return [
        [
            _candidate(question, result, rows.catalogue, formalism)
            for result in utterance_search.results()
        ]
        for question, utterance_search in zip(questions, searches, strict=True)
    ]


def _candidate(
    question: Instance, result: ScoredPart, catalogue: Catalogue, formalism: Framed
) -> Candidate:
    aligned = endings.restored(Aligned(question.copies, result.part), catalogue.endings)
    frame = catalogue.frame(aligned, keep_words=formalism.keeps_words)
    gaps = tuple(catalogue.gaps(frame))
    tokens = tuple(formalism.unframe(frame))
    return Candidate(
        tokens,
        result.log_prob,
        meaning=tree_if_well_formed(tokens, formalism),
        tags=aligned.tags()[: len(question.words)],
        spans=aligned.spans(),
        warnings=gaps,
        objections=gaps,
    )
