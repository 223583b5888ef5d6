"""Decides by a short trial whether `custom` takes this family for some pairs."""

import collections
import logging
from collections.abc import Sequence

from data_pipeline import text
from data_pipeline.corpora.dataset import Dataset
from data_pipeline.example import Example
from data_pipeline.formalisms.formalism import NUMBER
from data_pipeline.formalisms.frames import Framed
from data_pipeline.sampling import evenly_spaced
from semtag_jax.families.grammar import selection
from semtag_jax.families.grammar.boundaries import Boundaries
from semtag_jax.families.grammar.rules import Alphabet
from semtag_jax.families.grammar.selection import NEARLY_ALL, Stage

_FEWEST_PAIRS, _MOST_PAIRS, _MOST_TREES = 100, 2000, 50
# Each of up to three searches gets the first stage, which is all that most data is worth.
_STAGES = (Stage(250_000, 0.3), Stage(1_000_000, 0.6), Stage(4_000_000))
_ROUND_SIZE = 25

logger = logging.getLogger(__name__)


def reason(data: Dataset) -> str | None:
    """Returns why the family suits the training pairs, if it does."""
    distinct = {(pair.utterance, pair.meaning): pair for pair in data.splits["train"]}
    sample, formalism = evenly_spaced(list(distinct.values()), _MOST_PAIRS), data.formalism
    if len(sample) < _FEWEST_PAIRS or _is_for_an_application(data, sample):
        return None
    questions = [text.without_final_marks(text.tokenize(p.utterance.lower())) for p in sample]
    if _share_with_new_words(questions) > 1 - NEARLY_ALL:
        return None

    meanings = [formalism.tokenize(pair.meaning) for pair in sample]
    alphabet = Alphabet.of([*questions, *meanings])
    pairs = list(dict.fromkeys(map(alphabet.pair, questions, meanings)))
    trees = [formalism.parse(pair.meaning) for pair in evenly_spaced(sample, _MOST_TREES)]
    variants = Boundaries.learn(trees, alphabet).variants([pair.target for pair in pairs])
    searches = [(boundaries, _ROUND_SIZE) for boundaries in variants]
    best = selection.best_search(alphabet, pairs, searches, _STAGES)
    outcome = f"a small grammar parses {best.accuracy:.0%} of some held-out training pairs"
    logger.debug("In a trial, %s", outcome)
    return outcome if best.accuracy >= NEARLY_ALL else None


def _is_for_an_application(data: Dataset, sample: Sequence[Example]) -> bool:
    """Returns whether there are tools or a database, or most meanings are single calls.

    Such pairs are often made from templates, which a grammar learns. But people will put their
    requests in other words, and a grammar would decline those.
    """
    if data.tools or data.settings.database:
        return True
    if not isinstance(formalism := data.formalism, Framed):
        return False
    frames = [
        formalism.frame(formalism.parse(p.meaning)) for p in evenly_spaced(sample, _MOST_TREES)
    ]
    return sum(len(list(frame.walk())) == 1 for frame in frames) > len(frames) / 2


def _share_with_new_words(questions: Sequence[Sequence[str]]) -> float:
    """Returns the share of the questions with a word that no other has, unless it is a numeral."""
    counts = collections.Counter(word for words in questions for word in set(words))
    new = {word for word, count in counts.items() if count == 1 and not NUMBER.fullmatch(word)}
    return sum(not new.isdisjoint(words) for words in questions) / len(questions)
