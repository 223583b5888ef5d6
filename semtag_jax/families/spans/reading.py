"""Makes the model's row for a request, from all that a run reads of it."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from data_pipeline import saving, text
from data_pipeline.batches import Arrays
from data_pipeline.formalisms.structured.layout import LIST
from data_pipeline.values import spelling
from semtag_jax.config import Settings
from semtag_jax.encoders.encoder import Pretrained
from semtag_jax.encoders.sentences import SentenceEncoder
from semtag_jax.encoders.squashing import squashed
from semtag_jax.encoders.topics import Topics
from semtag_jax.families.spans.decoding import Network
from semtag_jax.families.spans.inputs import Scaling, SharedInputs
from semtag_jax.families.spans.parameters import Params
from semtag_jax.families.spans.parts import Request
from semtag_jax.families.spans.rows import FrameRows
from semtag_jax.families.spans.scoring import Scorer


@dataclasses.dataclass(frozen=True, eq=False)
class RequestReader:
    """What training and prediction must read alike.

    Attributes:
        settings: The run's.
        rows: Makes the arrays of words and frames. It has the catalogue.
        encoder: The frozen one of the shared features, if the run `shares_encoder`.
        tunable: The encoder before any tuning, if the run `reads_top_layer`.
        scaling: Of the frozen encoder's vectors.
        topics: What each label's pairs are about, by those vectors.
    """

    settings: Settings
    rows: FrameRows
    encoder: SentenceEncoder | None = None
    tunable: Pretrained | None = None
    scaling: Scaling | None = None
    topics: Topics | None = None

    def fitted(self, labelled: Sequence[tuple[str, Sequence[str]]]) -> Self:
        """Learns `scaling` and `topics` from the label and the pieces of some utterances."""
        if not self.encoder:
            return self
        encodings = self.encoder.encode([[*map(text.folded, pieces)] for _, pieces in labelled])
        pairs = zip(labelled, encodings, strict=True)
        # Neither "no call" nor "several calls" is a topic.
        topics = Topics.learn(
            (label, e.sentence[-1]) for (label, _), e in pairs if label not in ("", LIST)
        )
        return dataclasses.replace(self, scaling=Scaling.learn(encodings), topics=topics)

    def to_json(self) -> dict[str, Any]:
        fields = {"scaling": self.scaling, "topics": self.topics}
        return {name: saving.to_json(value) for name, value in fields.items() if value}

    def with_saved(self, saved: dict[str, Any]) -> Self:
        """Undoes `to_json`."""
        if "scaling" not in saved:
            return self
        scaling = saving.from_json(saved["scaling"], Scaling)
        return dataclasses.replace(self, scaling=scaling, topics=Topics(**saved["topics"]))

    def network(self, params: Params, known: Mapping[Request, Arrays] = {}) -> Network:
        """Returns the model with some trained parameters, for prediction.

        `known` has the `shared_inputs` of any requests that are read again and again.
        """
        tuned = self._tuned(params.get("pretrained", {}))
        return Network(Scorer(params, self.rows), functools.partial(self._read, tuned, known))

    def shared_inputs(self, requests: Iterable[Request]) -> dict[Request, Arrays]:
        distinct = list(dict.fromkeys(requests))
        rows = self._inputs.rows(distinct) if self._inputs else [{} for _ in distinct]
        return dict(zip(distinct, rows, strict=True))

    def _tuned(self, top: Params) -> SentenceEncoder | None:
        """Returns `tunable` with other top layers. The stage before "finetune" has none."""
        if not self.tunable:
            return None
        layers = list(self.tunable.layers[: len(self.tunable.layers) - len(top)])
        layers += [top[f"layers_{number}"] for number in range(len(top))]
        return SentenceEncoder.of(dataclasses.replace(self.tunable, layers=layers), quantize=False)

    def _read(
        self,
        tuned: SentenceEncoder | None,
        known: Mapping[Request, Arrays],
        requests: Sequence[Request],
    ) -> list[Arrays]:
        requests = [self._respelled(request) for request in requests]
        shared = {**known, **self.shared_inputs(r for r in requests if r not in known)}
        rows = [self.rows.utterance(request.pieces) | shared[request] for request in requests]
        if tuned:
            encodings = tuned.encode([request.words for request in requests])
            return [
                row | {"tuned": squashed(encoding.words[-1], np)}
                for row, encoding in zip(rows, encodings, strict=True)
            ]
        return rows

    def _respelled(self, request: Request) -> Request:
        """Reads "unlok" as the "unlock" of the training pairs. A value is still copied as typed."""
        if not self.encoder:  # Only its vocabulary can tell a typo from a word.
            return request
        pieces = (p.replace(p.strip(), self._meant(p.strip())) for p in request.pieces)
        return request._replace(pieces=tuple(pieces))

    @functools.cached_property
    def _meant(self) -> Callable[[str], str]:
        known = [word for word in self.rows.catalogue.carriers or () if word.isalpha()]

        @functools.lru_cache(1 << 14)
        def meant(word: str) -> str:
            is_typed_plainly = word.isalpha() and word.islower() and word not in self.rows.words
            if not (is_typed_plainly and self.encoder) or self.encoder.knows(word):
                return word
            near = [other for other in known if spelling.is_typo(word, other, is_alone=True)]
            return near[0] if len(near) == 1 else word

        return meant

    @functools.cached_property
    def _inputs(self) -> SharedInputs | None:
        if not self.settings.parser.shared_features:
            return None
        return SharedInputs(self.rows.catalogue, self.encoder, self.scaling)


def reads_top_layer(settings: Settings) -> bool:
    """Returns whether the model has an encoder's upper layers in it, or reads the top's states."""
    parser = settings.parser
    return bool(parser.pretrained and (settings.finetune.steps or not parser.shared_features))


def shares_encoder(settings: Settings) -> bool:
    """Returns whether the shared features come from an encoder."""
    return bool(settings.parser.pretrained and settings.parser.shared_features)
