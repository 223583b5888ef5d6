"""Makes the arrays that the model reads: a question's words, its options, and some queries."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from jaxtyping import Int

from data_pipeline.batches import Arrays, Vocabulary
from data_pipeline.values import query_words
from semtag_jax.families.clauses import naming
from semtag_jax.families.clauses.naming import Likenesses
from semtag_jax.families.clauses.options import ROLES, ClauseOption
from semtag_jax.families.clauses.question import ReadQuestion

# How far a word may be from a value. The two ends stand for all that is farther.
DISTANCES = range(-6, 5)
_ROLE_NUMBERS = {role: number for number, role in enumerate(ROLES)}
_ANCHORED_ROLES = ("filter", "operator", "value")


def contexts(question: ReadQuestion, likeness: Likenesses) -> list[list[str]]:
    """Returns the names of the features that say which roles suit each word's place."""
    words = question.words
    is_name = [
        not (word.value or word.is_filler or word.senses) and bool(naming.may_name(measures).any())
        for word, measures in zip(words, likeness, strict=True)
    ]
    keys = ["^", *(word.key for word in words), "$"]
    features, pending, is_first = [], list[str](), True
    for at, word in enumerate(words):
        names = [
            "always",
            f"word {word.key}",
            f"previous {keys[at]}",
            f"next {keys[at + 2]}",
            *pending,
        ]
        is_continued = at + 1 < len(words) and is_name[at + 1]
        if word.is_filler:
            names.append("filler")
        if is_name[at] and is_first:
            is_asked = any(w.text in query_words.ASKING_WHICH for w in words[:at])
            names += ["first name", "which first"] if is_asked and not pending else ["first name"]
        if is_name[at] and is_continued:
            names.append("before a name")
        features.append(names)
        # An operator's word holds until the end of the next run of names.
        if word.senses:
            pending = [f"after {sense}" for sense in sorted(word.senses)]
        elif "group" in word.all_senses:
            pending = ["after weak group"]
        elif is_name[at] and not is_continued:
            pending, is_first = [], False
    return features


def numbered(names: Sequence[Iterable[str]], vocabulary: Vocabulary) -> Int[np.ndarray, "lists k"]:
    """Returns the numbers of the known names in each list, padded with 0."""
    lists = [[vocabulary.number(name) for name in some if name in vocabulary] for some in names]
    width = max([1, *map(len, lists)])
    return np.array([some + [0] * (width - len(some)) for some in lists], np.int32).reshape(
        -1, width
    )


def of_options(
    options: Sequence[ClauseOption], likeness: Likenesses, symbols: Mapping[str, int]
) -> Arrays:
    """Returns the arrays of the options' distinct tags, and which option offers which."""
    tags: dict[tuple[int, int, int], int] = {}
    owners, offered = [], []
    for owner, option in enumerate(options):
        anchor = -1 if option.clause.anchor is None else option.clause.anchor
        for role, symbol in option.tags:
            tag = _ROLE_NUMBERS[role], symbols[symbol], anchor if role in _ANCHORED_ROLES else -1
            owners.append(owner)
            offered.append(tags.setdefault(tag, len(tags)))
    roles, places, anchors = np.array(list(tags), np.int32).T
    option_tags = np.zeros((len(options), len(tags)), np.float32)
    option_tags[owners, offered] = 1
    distances = (np.arange(len(likeness)) - anchors[:, None]).clip(DISTANCES[0], DISTANCES[-1])
    return {
        "words": np.ones(len(likeness), np.float32),
        "roles": roles,
        "symbols": places,
        "likeness": likeness[:, places].swapaxes(0, 1),
        "distances": np.where(anchors[:, None] < 0, 0, 1 + distances - DISTANCES[0]).astype(
            np.int32
        ),
        "option_tags": option_tags,
    }
