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
from data_pipeline.batches.vocabulary import PAD, Vocabulary
from data_pipeline.values import mentions
from semtag_jax.families.spans import forms, parameters
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.inputs import KINDS
from semtag_jax.families.spans.parts import Aligned, Joined, Part, Slot, joins
from semtag_jax.families.spans.traits import traits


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
    """Makes the arrays that `SpanModel` reads and is trained on."""

    words: Vocabulary
    features: Vocabulary
    catalogue: Catalogue

    def utterance(self, pieces: Sequence[str], counted: Sequence[bool] = ()) -> Arrays:
        """Returns the row that the words' states and the label are read from.

        `counted` is for `traits`.
        """
        ids = np.array(list(map(self._ids, pieces)), np.int32)
        row = {"words": ids[:, 0], "features": ids[:, 1:]}
        if self.catalogue.carriers is None:
            return row
        return row | {"traits": traits(pieces, self.catalogue.carriers, counted)}

    def frame(self, utterance: Arrays, label: str, start: int, end: int) -> Arrays:
        """Returns the row that asks for the arguments of a label on some pieces.

        "slots" and "constants" describe those of the label's signature. Each ends with a row of
        padding, so that neither is empty.
        """
        frame = np.zeros_like(utterance["words"])
        frame[start:end] = 1 + self.catalogue.labels.index(label)
        return utterance | {"frame": frame} | self.signatures[label]

    def training(self, aligned: Aligned) -> list[Arrays]:
        """Returns a row for each frame, with its arguments."""
        utterance = self.utterance(aligned.pieces, [not role for role in aligned.tags()])
        utterance |= _cuts(Joined(aligned.pieces), is_known=bool(aligned.root.slot.name))
        frames = (part for part in aligned.root.walk() if part.slot.source == "frame")
        return [self._row_with_gold(utterance, part, part is aligned.root) for part in frames]

    def label_only(self, aligned: Aligned) -> Arrays:
        """Returns a row that teaches a label and none of its arguments, as a description does."""
        row = self.training(aligned)[0] | _cuts(Joined(aligned.pieces), is_known=False)
        return row | {name: row[name][-1:] for name in ("slots", "constants", "gold_constants")}

    def cuts_only(self, joined: Joined) -> Arrays:
        """Returns a row that teaches only where an utterance's requests start."""
        root = Part(Slot("", "frame", self.catalogue.labels[0]), 0, len(joined.pieces))
        row = self.label_only(Aligned(joined.pieces, root))
        return row | _cuts(joined, is_known=True) | {"is_root": np.array([False])}

    @functools.cached_property
    def roots(self) -> np.ndarray:
        return np.array([signature.is_root for signature in self.catalogue.signatures.values()])

    @property
    def num_keys(self) -> int:
        """The number of rows in the model's table of slots' weights."""
        return len(self._keys)

    def _row_with_gold(self, utterance: Arrays, whole: Part, is_root: bool) -> Arrays:
        """Adds what the loss reads to the arrays of `frame`.

        gold: [words, 3], which of "slots" starts at, covers and ends at each word, from 1.
        gold_constants: Whether the frame has each of "constants".
        is_root: Whether the frame is the whole meaning, so that its label is trained too.
        """
        signature = self.catalogue.signatures[whole.slot.name]
        gold = np.zeros((len(utterance["words"]), 3), np.int32)
        for slot, start, end, *_ in whole.parts:
            gold[start, 0] = gold[start:end, 1] = gold[end - 1, 2] = 1 + signature.slots.index(slot)
        return {
            **self.frame(utterance, whole.slot.name, whole.start, whole.end),
            "gold": gold,
            "gold_constants": np.array(
                [*(s in whole.constants for s in signature.constants), False]
            ),
            "is_root": np.array([is_root]),
        }

    @functools.cached_property
    def _keys(self) -> dict[object, int]:
        """A slot's weights are the sum of three: its own, its role's, and those of its filler.

        So the role `to` filled by a name and by a nested call share what is learned of `to`.
        """
        keys = (key for slot in self.catalogue.slots for key in (slot, slot.role, slot[1:]))
        return dict(zip(dict.fromkeys([PAD, *keys]), itertools.count()))

    @functools.cached_property
    def signatures(self) -> dict[str, Arrays]:
        """The "slots" and "constants" that `frame` gives for each label."""

        def described(slots: Sequence[Slot]) -> np.ndarray:
            return np.array([*map(self._described, slots), [PAD] * (parameters.KIND + 1)], np.int32)

        return {
            label: {
                "slots": described(signature.slots),
                "constants": described(signature.constants),
            }
            for label, signature in self.catalogue.signatures.items()
        }

    def _described(self, slot: Slot) -> list[int]:
        """Returns the columns that `parameters.KEYS` and the constants after it name."""
        keys = [self._keys[key] for key in (slot, slot.role, slot[1:])]
        names = [self.catalogue.names.get(name, PAD) for name in self.catalogue.names_of(slot)]
        kind = KINDS.index(mentions.kind_of(slot.name)) if forms.converts(slot) else 0
        return [*keys, *names, parameters.FILLERS.index(_filler(slot)), kind]

    @functools.cached_property
    def _ids(self) -> Callable[[str], list[int]]:
        word, feature = self.words.number, self.features.number
        return functools.lru_cache(1 << 16)(
            lambda piece: [word(text.folded(piece)), *map(feature, features(piece))]
        )


def _filler(slot: Slot) -> str:
    if slot.source == "span":
        return "mention" if forms.converts(slot) else "text"
    if slot.truth is not None:
        return "true" if slot.truth else "false"
    return "frame" if slot.source == "frame" else "choice"
