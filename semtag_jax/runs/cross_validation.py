"""Gives each training pair of a finished run a prediction, for the report to learn from.

Few pairs leave too few held out to show what is wrong. So each fold of them is parsed by a parser
that is trained like the run's own, on the other folds. The run's own parser is tried on them too,
which shows the labels that it could not fit.
"""

import dataclasses
import logging
import tempfile
from collections.abc import Sequence

from data_pipeline import InputError
from data_pipeline.corpora import databases, splits
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.entities import markers
from data_pipeline.example import Example
from data_pipeline.files import paths
from data_pipeline.sampling import evenly_spaced
from semtag_jax import heartbeat
from semtag_jax.config import Settings
from semtag_jax.evaluation import predictions, regressions, scoring
from semtag_jax.evaluation.measures import Prediction, serves_the_user
from semtag_jax.evaluation.predictions import FEW_PAIRS
from semtag_jax.prediction import Parser
from semtag_jax.prediction.ranker_models import RankerModels
from semtag_jax.runs import current, resuming
from semtag_jax.runs.folder import PRETRAINED, REVIEW, TRAINING_PAIRS, RunFolder

_FOLDS = 5
_MOST_PAIRS_TO_PARSE = 2000

logger = logging.getLogger(__name__)


@heartbeat.stage("reviewing the training pairs")
def review(workdir: paths.Name, folds: int | None = None) -> None:
    """Writes the predictions, unless the folder has them.

    Args:
        workdir: A run folder. One of an earlier release has not kept its pairs, and gets none.
        folds: How many parsers to train, or 0 for none. By default, a user's few pairs get five
            folds, unless they have been cross-validated already.
    """
    folder = RunFolder(workdir)
    if not folder.has(TRAINING_PAIRS) or current.is_moving(folder):
        if folds:
            raise InputError(f"{workdir} has no {TRAINING_PAIRS}. Repeat its training command.")
        return
    pairs, earlier = predictions.training_pairs(folder), predictions.Review.read(folder)
    count = _usual_folds(folder, len(pairs), earlier) if folds is None else folds
    if earlier and count in (0, earlier.folds):
        return
    try:
        _write(folder, pairs, count)
    except InputError as error:  # The database may have gone, say. The rest needs only the folder.
        if folds:
            raise
        logger.warning("The report draws only on the held-out pairs, since %s", error)


def _usual_folds(folder: RunFolder, pairs: int, earlier: predictions.Review | None) -> int:
    if earlier and earlier.folds:
        return earlier.folds
    return _FOLDS if pairs <= FEW_PAIRS and not folder.settings().data.corpus else 0


def _write(folder: RunFolder, pairs: Sequence[Example], folds: int) -> None:
    with resuming.claimed(folder):  # Or an overwrite could leave these beside another run.
        parser = regressions.for_own_pairs(folder)
        own = scoring.predict(parser, evenly_spaced(pairs, _MOST_PAIRS_TO_PARSE))
        misfits = [line for line in own if not (line["normalized_match"] or serves_the_user(line))]
        lines = _cross_validated(folder, parser, pairs, folds) if folds else []
        folder.write(REVIEW, dataclasses.asdict(predictions.Review(folds, lines, misfits)))


def _cross_validated(
    folder: RunFolder, parser: Parser, pairs: Sequence[Example], folds: int
) -> list[Prediction]:
    settings = parser.settings
    if settings.parser.pretrained:  # The run's own copy needs no hub.
        final = folder.final()
        copy = final.path / PRETRAINED if final.has(PRETRAINED) else final.path
        settings = settings.with_values({"parser.pretrained": str(copy)})
    data, lines = _dataset(parser, pairs), []
    dealt = splits.question_folds(pairs, folds, settings.data.split_seed)
    logger.info("Cross-validating %d pairs. To do without that, give --folds=0.", len(pairs))
    for number, sides in enumerate(dealt, start=1):
        logger.info("Fold %d of %d", number, len(dealt))
        fold = dataclasses.replace(data, splits={"train": sides["train"]})
        lines += _trained_and_tried(settings, fold, parser.ranker_models, sides["test"])
    return lines


def _trained_and_tried(
    settings: Settings, data: Dataset, fitted: RankerModels, held_out: Sequence[Example]
) -> list[Prediction]:
    from semtag_jax import experiment  # Slow, and a report without folds can do without it.

    with (
        tempfile.TemporaryDirectory(prefix="semtag-") as scratch,
        experiment.begin(experiment.RunRequest(settings, scratch, load=lambda _: data)) as begun,
    ):
        (run,) = experiment.trained([begun])
        return scoring.predict(run.parser_like(fitted), held_out, executor=run.executor)


def _dataset(parser: Parser, pairs: Sequence[Example]) -> Dataset:
    """Takes the pairs, tools and notation from the run, since the user's files may have changed."""
    settings, preprocessor = parser.settings.data, parser.preprocessor
    links = settings.link_entities and not settings.preprocessed
    return Dataset(
        settings,
        {"train": list(pairs)},
        markers.declared(preprocessor.formalism, pairs),
        skipped={},
        entries=databases.entries(settings) if links else [],
        synonyms=preprocessor.utterances.synonyms,
        tools=preprocessor.tools,
    )
