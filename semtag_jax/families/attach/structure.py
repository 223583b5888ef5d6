"""What the family learns of the training graphs before any network is trained."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from data_pipeline.batches import END, Arrays, Vocabulary
from data_pipeline.entities.markers import Marker, positions
from data_pipeline.formalisms import Codec, Formalism, codecs, detection
from semtag_jax.families.attach.model import Attacher
from semtag_jax.families.attach.settings import AttachSettings
from semtag_jax.families.attach.spelling import Spelling
from semtag_jax.families.attach.walks import Inventory


@dataclasses.dataclass(frozen=True)
class Structure:
    """The labels and roles of some training graphs, and how their words are read.

    Attributes:
        formalism: The notation of the meanings.
        codec: Turns its tokens into those of `Instance.tokens`, which the ranker's models count.
        spelling: Spells a label from the word that it stands on.
        inventory: Numbers the labels and roles, and knows which go together.
        rare: The words that the encoder reads as unknown. Only an earlier release listed any.
    """

    formalism: Formalism
    codec: Codec
    spelling: Spelling
    inventory: Inventory
    rare: frozenset[str]

    def model(self, settings: AttachSettings, words: Vocabulary) -> Attacher:
        inventory = self.inventory
        return Attacher(
            num_words=len(words),
            num_labels=len(inventory.labels) + 1,
            shared=(False, *(role in inventory.shared for role in inventory.roles)),
            rules=inventory.rules(),
            size=settings.size,
            dropout=settings.dropout,
        )

    def input(self, utterance: Sequence[str], words: Vocabulary) -> Arrays:
        """Returns the ids that the encoder reads, after one for the root's place.

        Every marker is read as the first of its kind, `ci2` as `ci0`, so a question may have more
        markers than any training pair.
        """
        firsts = {
            position: Marker(marker.prefix, 0).word
            for position, marker in positions(utterance).items()
            if self.formalism.marker(marker.word)
        }
        read = (firsts.get(position, word) for position, word in enumerate(utterance))
        ids = words.encode("" if word in self.rare else word for word in read)
        return {"words": np.concatenate([[END], ids], dtype=np.int32)}

    def to_json(self) -> dict[str, Any]:
        return {
            "formalism": self.formalism.to_json(),
            "codec": self.codec.to_json(),
            "stems": self.spelling.stems,
            "is_open": self.spelling.is_open,
            "inventory": dataclasses.asdict(self.inventory),
            "rare": sorted(self.rare),
        }

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        return cls(
            detection.from_json(fields["formalism"]),
            codecs.from_json(fields["codec"]),
            Spelling(fields["stems"], fields.get("is_open", True)),
            Inventory(**fields["inventory"]),
            frozenset(fields["rare"]),
        )
