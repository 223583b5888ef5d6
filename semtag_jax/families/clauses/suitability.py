"""Decides whether `custom` takes this family for some pairs, or leaves them to `seq2seq`."""

import collections
import logging

from data_pipeline import text
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.formalisms import Sql
from data_pipeline.sampling import evenly_spaced
from semtag_jax.families.clauses import learning, priors
from semtag_jax.families.clauses.learning import Derived, SqlPair

_NEARLY_ALL, _ENOUGH_RIGHT = 0.9, 0.5
_MOST_PAIRS_TO_TRY = 300
_BEAM_WIDTH, _MARGIN = 16, 1.0

logger = logging.getLogger(__name__)


def reason(data: Dataset) -> str | None:
    """Returns why the family suits the training pairs, if it does.

    Unless clauses can express nearly all of them, each pair is left out in turn. Before any
    training, clauses must then get over half of the pairs right, or more than have their template
    in another pair. A decoder of tokens seldom gets more right than that.
    """
    train = data.splits["train"]
    sample = evenly_spaced(train, _MOST_PAIRS_TO_TRY)
    has_markers = any(pair.entities for pair in sample)
    if not (isinstance(data.formalism, Sql) and data.settings.database) or has_markers:
        return None
    pairs = [SqlPair(text.pieces(pair.utterance), pair.now, pair.meaning) for pair in sample]
    derived = learning.derive(pairs, data.formalism, data.settings.database)
    share = len(derived.pairs) / len(pairs)
    if share < _NEARLY_ALL:
        templates = collections.Counter(pair.template for pair in train)
        repeated = sum(templates[pair.template] > 1 for pair in sample) / len(sample)
        right = _right_without_training(derived) / len(sample)
        logger.info(
            "%s Untrained clauses get %.0f%% of the pairs right, and %.0f%% repeat a template",
            *(derived.shortfall, 100 * right, 100 * repeated),
        )
        if right <= min(repeated, _ENOUGH_RIGHT):
            return None
    return f"there is a database, and clauses can express {share:.0%} of the queries"


def _right_without_training(derived: Derived) -> int:
    interpreter, pairs = learning.with_words(derived.interpreter, derived.pairs)
    params = priors.weights(interpreter.knowledge.contexts, interpreter.knowledge.features)
    count = 0
    for pair in pairs:
        likeness = interpreter.naming.of(pair.question, pair.counts)
        search = interpreter.search(pair.question, likeness, params)
        for best in search.best(_BEAM_WIDTH, _MARGIN)[:1]:
            count += {search.options[place] for place in best.chosen} == set(pair.options)
    return count
