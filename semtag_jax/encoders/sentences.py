"""Reads sentences with a frozen encoder, in ONNX Runtime, which needs no JAX and no compiling."""

import concurrent.futures
import dataclasses
import io
import os
import pathlib
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from jaxtyping import Float

from data_pipeline.batches.buckets import unpadded_batches
from data_pipeline.files import paths
from semtag_jax.encoders import subwords
from semtag_jax.encoders.encoder import Pretrained, locate, reading
from semtag_jax.runs.folder import FROZEN_COPY, RunFolder

# What `SentenceEncoder.load` and `SentenceEncoder.of` need, as pip names it.
PACKAGES_TO_LOAD = {"onnxruntime", "tokenizers"}
PACKAGES_TO_BUILD = {*PACKAGES_TO_LOAD, "onnx", "safetensors"}

# A batch of about so many subwords fills the matrix products, and still fits the CPU's cache.
_SUBWORDS_IN_A_BATCH = 128
# With fewer sentences, more threads save less than they take to start.
_MANY_SENTENCES = 32


class Encoding(NamedTuple):
    """A sentence at each depth of an encoder, from its embeddings to its top layer.

    Attributes:
        words: The mean of each word's subwords. A word past the encoder's last position has zeros.
        sentence: The mean of all subwords, which at the top is a sentence encoder's own output.
    """

    words: Float[np.ndarray, "depths n d"]
    sentence: Float[np.ndarray, "depths d"]


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class SentenceEncoder:
    """Gives what `Frozen.through` does, for every layer and by word. Threads may share one.

    Attributes:
        tokenizer: Cuts off the subwords that the model has no position for.
        embeddings: A record for each subword, whose embedding is its "values" times its "step".
        graph: The layers, as `graph.serialized` writes them, or the file that has them.
        session: Runs that graph.
    """

    tokenizer: Any
    embeddings: np.ndarray
    graph: bytes | pathlib.Path
    session: Any

    @classmethod
    def of(cls, pretrained: Pretrained, *, quantize: bool) -> Self:
        """With `quantize`, it has a quarter of the size and runs faster, but is less exact."""
        from semtag_jax.encoders import graph  # An export is read without the library `onnx`.

        layers = graph.serialized(pretrained, quantize=quantize)
        embeddings = _records(pretrained.subwords, quantize=quantize)
        return cls(pretrained.tokenizer, embeddings, layers, _session(layers))

    @classmethod
    def for_training(cls, name: str, resumed: RunFolder | None) -> Self:
        """Fetches and quantises an encoder, unless `resumed` or the run folder `name` has one.

        A parser is trained on the very vectors that it will be given, rounding and all.
        """
        for folder in filter(None, (resumed, RunFolder(name))):
            if all(map(folder.has, FROZEN_COPY)):
                return cls.load(folder)
        return cls.of(Pretrained.load(locate(name)), quantize=True)

    @classmethod
    def load(cls, folder: RunFolder) -> Self:
        """Reads what `save` wrote."""
        with reading((folder.path / FROZEN_COPY[0]).parent):
            tokenizer, embeddings, graph = (paths.local(folder.path / n) for n in FROZEN_COPY)
            table = np.load(embeddings, allow_pickle=False)
            return cls(subwords.read_tokenizer(tokenizer), table, graph, _session(graph))

    def save(self, folder: RunFolder) -> None:
        np.save(embeddings := io.BytesIO(), self.embeddings, allow_pickle=False)
        graph = self.graph if isinstance(self.graph, bytes) else self.graph.read_bytes()
        contents = self.tokenizer.to_str(), embeddings.getvalue(), graph
        files = [folder.path / name for name in FROZEN_COPY]
        paths.write_together(dict(zip(files, contents, strict=True)))

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Encoding]:
        """A sentence gets the same vectors whichever others come with it."""
        rows = [subwords.of_sentence(self.tokenizer, words) for words in sentences]
        batches = unpadded_batches(
            [len(row.ids) for row in rows], lambda length: max(_SUBWORDS_IN_A_BATCH // length, 1)
        )

        def encoded(batch: Sequence[int]) -> dict[int, Encoding]:
            embeddings = self.embedded([rows[index].ids for index in batch])
            (depths,) = self.session.run(None, {"embeddings": embeddings})
            return {
                index: _by_word(states, rows[index].owners, len(sentences[index]))
                for index, states in zip(batch, depths, strict=True)
            }

        if len(rows) < _MANY_SENTENCES or _cores() == 1:
            results = list(map(encoded, batches))
        else:
            with concurrent.futures.ThreadPoolExecutor(_cores()) as pool:
                results = list(pool.map(encoded, batches))
        encodings = {index: encoding for result in results for index, encoding in result.items()}
        return [encodings[index] for index in range(len(rows))]

    def embedding(self, word: str) -> Float[np.ndarray, " d"]:
        """Returns a word's vector out of context: the mean of its subwords' embeddings."""
        ids = subwords.of_word(self.tokenizer, word)
        return self.embedded(ids).sum(axis=0) / max(len(ids), 1)

    def knows(self, word: str) -> bool:
        """Returns whether a word is one whole subword, as the common words of a language are."""
        return len(subwords.of_word(self.tokenizer, word)) == 1

    def embedded(self, ids: Sequence[Any]) -> Float[np.ndarray, "*ids d"]:
        """Returns the embedding of each subword."""
        records = self.embeddings[np.array(ids, int)]
        return records["values"] * records["step"][..., None]


def _session(graph: bytes | pathlib.Path) -> Any:
    """It runs on the caller's thread. Threads of its own would not survive a fork."""
    # Left to itself, ONNX Runtime reports its use to Microsoft, from a thread that makes a forked
    # process hang at exit. It reads this variable when it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _records(table: Float[np.ndarray, "subwords d"], *, quantize: bool) -> np.ndarray:
    """Returns `SentenceEncoder.embeddings`."""
    kind = np.int8 if quantize else np.float32
    records = np.empty(len(table), [("step", np.float32), ("values", kind, table.shape[1])])
    if quantize:
        records["step"] = np.abs(table).max(axis=1).clip(1e-12) / np.iinfo(np.int8).max
        records["values"] = np.round(table / records["step"][:, None])
    else:
        records["step"], records["values"] = 1, table
    return records


def _by_word(states: Float[np.ndarray, "depths s d"], owners: np.ndarray, words: int) -> Encoding:
    belongs = owners == np.arange(1, words + 2)[:, None]
    belongs[-1] = True  # The last row is for the whole sentence.
    shares = belongs / np.maximum(belongs.sum(axis=1, keepdims=True), 1)
    means = shares.astype(np.float32) @ states
    return Encoding(means[:, :-1], means[:, -1])


def _cores() -> int:
    """Returns the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
