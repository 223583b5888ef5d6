"""Word vectors for the models that read tables: from a pretrained encoder, or from a GloVe file."""

import logging
from collections.abc import Collection, Sequence

import numpy as np
from etils import epath
from jaxtyping import Float

from data_pipeline import InputError
from data_pipeline.batches import RESERVED, Vocabulary
from data_pipeline.files import paths
from semtag_jax.encoders.encoder import Pretrained, locate

# Of a file's words that training never needs, only the first so many are kept.
_MOST_OTHER_WORDS = 30_000

Vectors = dict[str, np.ndarray]

logger = logging.getLogger(__name__)


def word_vectors(
    source: str, needed: Collection[str], size: int
) -> tuple[Vocabulary, Float[np.ndarray, "words size"]]:
    """Returns the source's common words and those `needed`, and a vector for each id.

    Args:
        source: A GloVe text file, or what `locate` takes. Without one the vectors are random.
        needed: The words of the training pairs.
        size: The vectors are cut to this many principal components.
    """
    random = np.random.default_rng(0)
    if not source:
        by_word = {word: random.normal(size=size) for word in sorted(needed)}
    elif (path := paths.parse(source)).exists() and not path.is_dir():
        by_word = _from_file(path, needed)
    else:
        by_word = _from_encoder(Pretrained.load(locate(source)), needed)
    logger.info("Word vectors for %d words", len(by_word))
    words = Vocabulary.of([by_word])
    vectors = _whitened(np.stack([by_word[word] for word in words.entries]), size)
    reserved = random.normal(size=(RESERVED, vectors.shape[1]))
    return words, (0.5 * np.vstack([reserved, vectors])).astype(np.float32)


def _from_encoder(encoder: Pretrained, needed: Collection[str]) -> Vectors:
    """A word's vector is the mean of the embeddings of its subwords."""
    tokenizer = encoder.tokenizer
    pieces = tokenizer.decode_batch([[id_] for id_ in range(tokenizer.get_vocab_size())])
    words = sorted({*needed, *filter(str.isalnum, (piece.strip().lower() for piece in pieces))})
    encodings = tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)
    pairs = zip(words, encodings, strict=True)
    return {word: encoder.subwords[e.ids].mean(axis=0) for word, e in pairs if e.ids}


def _from_file(path: epath.Path, needed: Collection[str]) -> Vectors:
    """Each line is a word and its numbers. A word2vec header line is passed over."""
    vectors: Vectors = {}
    width = 0
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            fields = line.removeprefix(b"\xef\xbb\xbf").split()
            if not fields or (number == 1 and len(fields) == 2 and fields[0].isdigit()):
                continue
            width = width or len(fields) - 1
            word = b" ".join(fields[:-width]).decode(errors="replace").lower()
            if word not in vectors and (not word or word in needed or number <= _MOST_OTHER_WORDS):
                vectors[word] = _numbers(fields[-width:], word, f"{path}, line {number}")
    if not vectors.keys() & needed:
        raise InputError(f"{path} has a vector for none of the training words")
    return vectors


def _numbers(fields: Sequence[bytes], word: str, origin: str) -> np.ndarray:
    try:
        vector = np.array(fields, np.float32)
    except ValueError:
        vector = np.array([np.nan])
    if not (word and np.isfinite(vector).all()):
        raise InputError(
            f"{origin}: expected a word and as many numbers as the first line has, in UTF-8 text"
        )
    return vector


def _whitened(vectors: np.ndarray, size: int) -> np.ndarray:
    """Returns the first principal components, each with a variance of 1."""
    centred = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh((centred.T @ centred / len(centred)).astype(np.float64))
    return centred @ (directions / np.sqrt(variances.clip(1e-8)))[:, ::-1][:, :size]
