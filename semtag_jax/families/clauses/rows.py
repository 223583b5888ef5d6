"""Makes the arrays that the model reads: a question's words, its options, and some queries."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
from jaxtyping import Int

from data_pipeline.batches import UNKNOWN, Arrays, Vocabulary
from data_pipeline.values import query_words
from semtag_jax.families.clauses import naming, structure
from semtag_jax.families.clauses.naming import Likenesses
from semtag_jax.families.clauses.options import ROLES, ClauseOption, WordTag
from semtag_jax.families.clauses.question import ReadQuestion

# How far a word may be from a value. The two ends stand for all that is farther.
DISTANCES = range(-6, 5)
_ANCHORED_ROLES = ("filter", "operator", "value")


def contexts(question: ReadQuestion, likeness: Likenesses) -> list[list[str]]:
    """Returns the names of the features that say which roles suit each word's place."""
    words = question.words
    is_name = [
        may_name and not (word.value or word.is_filler or word.senses)
        for word, may_name in zip(words, naming.may_name(likeness).max(axis=1), strict=True)
    ]
    is_a_cell = [bool(word.value and word.value.cells) for word in words]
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
        following = next((i for i in range(at + 1, len(words)) if not is_a_cell[i]), at)
        is_continued = (
            following > at
            and is_name[following]
            and query_words.may_modify(word.text, words[following].text)
        )
        if word.is_filler:
            names.append("filler")
        if at + 1 < len(words) and words[at + 1].text in query_words.AFTER_A_NAME:
            names.append("before a word such as number")
        if at + 1 < len(words) and words[at + 1].value:
            names.append("before a value")
        if at > 0 and is_a_cell[at - 1] and question.is_possessive(at - 1):
            names.append("after an owner")
        if is_name[at] and is_first:
            is_asked = any(w.text in query_words.ASKING_WHICH for w in words[:at])
            names += ["first name", "which first"] if is_asked and not pending else ["first name"]
        if is_name[at] and is_continued:
            names.append("before a name")
        elif is_name[at] and is_first:
            names.append("first noun")
        features.append(names)
        # An operator's word holds until the end of the next run of names.
        if word.senses:
            pending = [f"after {sense}" for sense in sorted(word.senses)]
        elif weak := sorted(word.all_senses & {"group", "present"}):
            pending = [f"after weak {sense}" for sense in weak]
        elif is_name[at] and not is_continued:
            is_first = False
            pending = pending if keys[at + 2] in query_words.ADDING else []
    return features


def numbered(names: Sequence[Iterable[str]], vocabulary: Vocabulary) -> Int[np.ndarray, "lists k"]:
    """Returns the numbers of the known names in each list, padded with 0."""
    return _padded([[n for n in map(vocabulary.number, row) if n != UNKNOWN] for row in names])


def unsaid(tag: WordTag) -> str:
    """Returns the name of the feature that a tag has if no word may stand for its symbol."""
    return f"unsaid {tag.role} {tag.symbol.split()[0]}"


@dataclasses.dataclass(frozen=True)
class OptionArrays:
    """All that the model reads of some options that does not depend on the words.

    Attributes:
        tags: For each distinct tag its role, its symbol, its value's position or -1, and the
            number of its `unsaid` feature.
        offered: The tags of each option, counted from 1 and padded with 0.
        features: The numbers of each option's own features.
        demands: Each option's `structure.Demands`.
    """

    tags: Int[np.ndarray, "tags 4"]
    offered: Int[np.ndarray, "options t"]
    features: Int[np.ndarray, "options k"]
    demands: Int[np.ndarray, "options 3"]

    @classmethod
    def of(
        cls, options: Sequence[ClauseOption], symbols: Mapping[str, int], features: Vocabulary
    ) -> Self:
        tags: dict[tuple[WordTag, int], int] = {}
        offered = []
        for clause, option_tags, _ in options:
            anchor = -1 if clause.anchor is None else clause.anchor
            keys = ((tag, anchor if tag.role in _ANCHORED_ROLES else -1) for tag in option_tags)
            offered.append([tags.setdefault(key, len(tags) + 1) for key in keys])
        unsaid_numbers = numbered([[unsaid(tag)] for tag, _ in tags], features)[:, 0]
        described = [
            (ROLES.index(tag.role), symbols[tag.symbol], anchor, number)
            for (tag, anchor), number in zip(tags, unsaid_numbers, strict=True)
        ]
        return cls(
            np.array(described, np.int32).reshape(-1, 4),
            _padded(offered),
            numbered([option.features for option in options], features),
            np.array([structure.demands(option.clause) for option in options], int).reshape(-1, 3),
        )

    def joined(self, other: "OptionArrays") -> "OptionArrays":
        """Returns these options and then others."""
        return OptionArrays(
            np.concatenate([self.tags, other.tags]),
            _stacked(self.offered, other.offered + len(self.tags) * (other.offered > 0)),
            _stacked(self.features, other.features),
            np.concatenate([self.demands, other.demands]),
        )

    def row(self, likeness: Likenesses) -> Arrays:
        roles, symbols, anchors, unsaid_numbers = self.tags.T
        distances = (np.arange(len(likeness)) - anchors[:, None]).clip(DISTANCES[0], DISTANCES[-1])
        distances = np.where(anchors[:, None] < 0, 0, 1 + distances - DISTANCES[0])
        is_said = naming.may_name(likeness).max(axis=0)[symbols]
        return {
            "words": np.ones(len(likeness), np.float32),
            "roles": roles,
            "likeness": likeness[:, symbols].swapaxes(0, 1),
            "distances": distances.astype(np.int32),
            "unsaid": unsaid_numbers * ~is_said,
            "option_tags": self.offered,
            "option_features": self.features,
        }


def _padded(lists: Sequence[list[int]]) -> Int[np.ndarray, "lists k"]:
    width = max([1, *map(len, lists)])
    padded = [numbers + [0] * (width - len(numbers)) for numbers in lists]
    return np.array(padded, np.int32).reshape(-1, width)


def _stacked(upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
    """Puts one matrix below another, and pads the narrower with zeros."""
    stacked = np.zeros((len(upper) + len(lower), max(upper.shape[1], lower.shape[1])), upper.dtype)
    stacked[: len(upper), : upper.shape[1]] = upper
    stacked[len(upper) :, : lower.shape[1]] = lower
    return stacked
