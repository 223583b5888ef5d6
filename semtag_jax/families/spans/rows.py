"""One frame of an utterance as arrays."""

import collections
import dataclasses
import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from data_pipeline import text
from data_pipeline.batches.buckets import Arrays
from data_pipeline.batches.vocabulary import Vocabulary
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.parts import Aligned, Joined, Part, Slot, joins

_LISTS = ("slots", "constants", "constant_roles", "gold_constants")


def features(piece: str) -> tuple[str, ...]:
    """Returns what a piece shares with words that training never saw. Weights depend on these.

    >>> features(" Oslo")
    ('<o', '<os', '<osl', '<oslo', 'o>', 'lo>', 'slo>', 'oslo>', ' Aaaa', '= Aa')
    """
    word, composed = text.folded(piece), unicodedata.normalize("NFC", piece)
    space = " " if piece[0].isspace() else ""
    shape = space + "".join(map(_character_shape, composed))
    return (
        *(f"<{word[:size]}" for size in range(1, 5)),
        *(f"{word[-size:]}>" for size in range(1, 5)),
        shape[:5],
        "=" + re.sub(r"(.)\1+", r"\1", shape),
    )


def _character_shape(character: str) -> str:
    if character.isdigit():
        return "0"
    if character.isupper():
        return "A"
    return "a" if character.isalpha() else ""


def common_features(utterances: Iterable[Sequence[str]]) -> Vocabulary:
    """Returns the features of more than one word: the others say no more than the word does."""
    pieces = set(itertools.chain.from_iterable(utterances))
    words = collections.defaultdict(set)
    for piece in pieces:
        for feature in features(piece):
            words[feature].add(text.folded(piece))
    return Vocabulary.of([(feature for feature in words if len(words[feature]) > 1)])


def _cuts(joined: Joined, *, is_known: bool) -> Arrays:
    """Marks each word after a conjunction with 1 if it starts a request, and with −1 if not."""
    cuts = np.zeros(len(joined.pieces), np.int32)
    for _, end in joins(joined.pieces) if is_known else ():
        cuts[end] = 1 if end in joined.cuts else -1
    return {"cuts": cuts}


@dataclasses.dataclass(frozen=True)
class FrameRows:
    """Makes the arrays that `SpanParser` reads and is trained on."""

    words: Vocabulary
    features: Vocabulary
    catalogue: Catalogue

    def utterance(self, pieces: Sequence[str]) -> Arrays:
        """Returns the row that asks for the likeliest label and for its arguments."""
        ids = np.array(list(map(self._ids, pieces)), np.int32)
        return {
            "words": ids[:, 0],
            "features": ids[:, 1:],
            "frame": np.full(len(ids), -1, np.int32),
        }

    def frame(self, utterance: Arrays, label: str, start: int, end: int) -> Arrays:
        """Returns the row that asks for the arguments of a label on some pieces."""
        frame = np.zeros_like(utterance["words"])
        frame[start:end] = 1 + self.catalogue.labels.index(label)
        return utterance | {"frame": frame}

    def training(self, aligned: Aligned) -> list[Arrays]:
        """Returns a row for each frame, with its arguments."""
        utterance = self.utterance(aligned.pieces)
        frames = (part for part in aligned.root.walk() if part.slot.source == "frame")
        utterance |= _cuts(Joined(aligned.pieces), is_known=bool(aligned.root.slot.name))
        return [self._row_with_gold(utterance, part, part is aligned.root) for part in frames]

    def label_only(self, aligned: Aligned) -> Arrays:
        """Returns a row that teaches a label and nothing of its arguments, as a description does."""
        row = self.training(aligned)[0] | _cuts(Joined(aligned.pieces), is_known=False)
        return row | {name: np.zeros(1, np.int32) for name in _LISTS}

    def cuts_only(self, joined: Joined) -> Arrays:
        """Returns a row that teaches only where an utterance's requests start."""
        root = Part(Slot("", "frame", self.catalogue.labels[0]), 0, len(joined.pieces))
        row = self.label_only(Aligned(joined.pieces, root))
        return row | _cuts(joined, is_known=True) | {"is_root": np.array([False])}

    def _row_with_gold(self, utterance: Arrays, whole: Part, is_root: bool) -> Arrays:
        """Adds what `model.loss` reads to the arrays of `frame`.

        slots: The numbers of the slots that this label may put on words.
        gold: [words, 3], the slot that starts at, covers and ends at each word, or 0.
        constants: The numbers of the constants that this label may have.
        constant_roles: The role of each. Constants of one role compete.
        gold_constants: Whether the frame has each.
        is_root: Whether the frame is the whole meaning, so that its label is trained too.

        The four lists end with a 0, which is padding, so that none is empty.
        """
        signature, numbers = self.catalogue.signatures[whole.slot.name], self.catalogue.slots
        gold = np.zeros((len(utterance["words"]), 3), np.int32)
        for slot, start, end, *_ in whole.parts:
            gold[start, 0] = gold[start:end, 1] = gold[end - 1, 2] = numbers[slot]
        roles = [signature.roles.index(slot.role) for slot in signature.constants]
        lists = {
            "slots": map(numbers.get, signature.slots),
            "constants": map(numbers.get, signature.constants),
            "constant_roles": roles,
            "gold_constants": (slot in whole.constants for slot in signature.constants),
        }
        return {
            **self.frame(utterance, whole.slot.name, whole.start, whole.end),
            **{name: np.array([*ids, 0], np.int32) for name, ids in lists.items()},
            "gold": gold,
            "is_root": np.array([is_root]),
        }

    @functools.cached_property
    def _ids(self) -> Callable[[str], list[int]]:
        word, feature = self.words.number, self.features.number
        return functools.lru_cache(1 << 16)(
            lambda piece: [word(text.folded(piece)), *map(feature, features(piece))]
        )
