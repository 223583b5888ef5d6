"""The output of the pretrained layers that stay frozen, computed once."""

import contextlib
import dataclasses
import hashlib
import json
import logging
from collections.abc import Collection, Sequence

import jax
import numpy as np
from etils import epath
from flax import serialization
from jaxtyping import PyTree

from data_pipeline.batches import Arrays
from data_pipeline.files import cache_folder, paths
from semtag_jax.encoders.encoder import Pretrained

_CHUNK = 2048

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, eq=False)
class Frozen:
    """The lowest `depth` layers of a pretrained encoder, which a parser reads and never changes."""

    encoder: Pretrained
    depth: int
    markers: Collection[str]

    @property
    def layers_above(self) -> Sequence[PyTree]:
        return self.encoder.layers[self.depth :]

    def read(self, sentences: Sequence[Sequence[str]]) -> list[Arrays]:
        """Returns each sentence's "states", in half precision to save memory, and "owners"."""
        rows = []
        for start in range(0, len(sentences), _CHUNK):
            chunk = [self.encoder.embed(s, self.markers) for s in sentences[start : start + _CHUNK]]
            rows += _halved(self.encoder.through(slice(self.depth), chunk))
        return rows

    def read_cached(self, sentences: Sequence[Sequence[str]]) -> list[Arrays]:
        """Does `read`, and caches the result under `SEMTAG_CACHE` for other runs and resuming."""
        encoder = self.encoder
        digest = hashlib.sha256(json.dumps([sentences, sorted(self.markers)]).encode())
        digest.update(f"{encoder.layer} {encoder.tokenizer.to_str()}".encode())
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
        return _halved(self.encoder.through(slice(self.depth, None), rows))


def _halved(rows: Sequence[Arrays]) -> list[Arrays]:
    return [{**row, "states": row["states"].astype(np.float16)} for row in rows]
