"""The output of the pretrained layers that stay frozen, computed once."""

import contextlib
import dataclasses
import functools
import hashlib
import json
import logging
from collections.abc import Collection, Sequence
from typing import Any

import jax
import numpy as np
from etils import epath
from flax import serialization
from jaxtyping import Array, PyTree

from data_pipeline.batches import Arrays
from data_pipeline.files import cache_folder, paths
from semtag_jax.encoders.encoder import MOST_SUBWORDS, Pretrained
from semtag_jax.encoders.layers import Layer
from semtag_jax.layers import inference

_CHUNK = 2048
# A layer costs far more than it takes to compile, so its batches are padded tightly.
_WIDTHS = (12, 16, 24, 32, 48, 96, 192, MOST_SUBWORDS)

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, eq=False)
class Frozen:
    """The lowest `depth` layers of a pretrained encoder, which a parser reads and never changes."""

    encoder: Pretrained
    depth: int = 0
    markers: Collection[str] = ()

    @property
    def layers_above(self) -> Sequence[PyTree]:
        return self.encoder.layers[self.depth :]

    def read(self, sentences: Sequence[Sequence[str]]) -> list[Arrays]:
        """Returns each sentence's "states", in half precision to save memory, and "owners"."""
        rows = []
        for start in range(0, len(sentences), _CHUNK):
            chunk = [self.encoder.embed(s, self.markers) for s in sentences[start : start + _CHUNK]]
            rows += _halved(self.through(slice(self.depth), chunk))
        return rows

    def read_cached(self, sentences: Sequence[Sequence[str]]) -> list[Arrays]:
        """Does `read`, and caches the result under `SEMTAG_CACHE` for other runs and resuming."""
        encoder = self.encoder
        digest = hashlib.sha256(json.dumps([sentences, sorted(self.markers)]).encode())
        digest.update(f"{Layer.of(encoder)} {encoder.tokenizer.to_str()}".encode())
        embeddings = encoder.subwords, encoder.positions, encoder.norm
        for array in jax.tree.leaves((embeddings, encoder.layers[: self.depth])):
            digest.update(np.ascontiguousarray(array).data)
        path = epath.Path(cache_folder(), "states", f"{digest.hexdigest()}.msgpack")
        with contextlib.suppress(FileNotFoundError, ValueError):
            return list(serialization.msgpack_restore(path.read_bytes()))
        logger.info("Reading %d sentences with %d frozen layers", len(sentences), self.depth)
        rows = self.read(sentences)
        paths.write_atomically(path, serialization.msgpack_serialize(rows))
        return rows

    def to_the_top(self, rows: Sequence[Arrays]) -> list[Arrays]:
        """Takes what `read` returned through the layers above."""
        return _halved(self.through(slice(self.depth, None), rows))

    def through(self, layers: slice, rows: Sequence[Arrays]) -> list[Arrays]:
        """Returns the rows with their "states" passed through some of the layers."""
        layer = Layer.of(self.encoder)

        def run(batch: Arrays) -> Array:
            x: Any = batch["states"].astype(np.float32)
            for params in self._layers_on_device[layers]:
                x = _apply(layer, params, x, batch["owners"] != 0)
            return x

        outputs = inference.batched(run, rows, widths=_WIDTHS)
        return [
            {**row, "states": states[: len(row["owners"])]}
            for row, states in zip(rows, outputs, strict=True)
        ]

    @functools.cached_property
    def _layers_on_device(self) -> Sequence[PyTree]:
        return jax.device_put(self.encoder.layers)


@functools.partial(jax.jit, static_argnums=0)
def _apply(layer: Layer, params: PyTree, x: Array, mask: Array) -> Array:
    return layer.apply({"params": params}, x, mask)  # type: ignore[return-value]


def _halved(rows: Sequence[Arrays]) -> list[Arrays]:
    return [{**row, "states": row["states"].astype(np.float16)} for row in rows]
