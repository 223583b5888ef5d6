"""Cuts words into the subwords of a pretrained encoder."""

import itertools
import pathlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int


class Subwords(NamedTuple):
    """A sentence as an encoder reads it.

    Attributes:
        ids: Each subword's row among the embeddings.
        owners: Each subword's word, counting from 1, or −1 for a special one such as [CLS].
    """

    ids: list[int]
    owners: Int[np.ndarray, " s"]


def read_tokenizer(file: pathlib.Path) -> Any:
    """Reads a tokenizer.json. A question's own "[SEP]" is text to it."""
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(str(file))
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer


def of_sentence(tokenizer: Any, words: Sequence[str]) -> Subwords:
    encoding = tokenizer.encode(_encodable(" ".join(words)))
    starts = [0, *itertools.accumulate(len(word) + 1 for word in words)]
    owners = np.searchsorted(starts, [end for _, end in encoding.offsets])
    owners = np.where(encoding.special_tokens_mask, -1, owners)
    return Subwords(encoding.ids, owners.astype(np.int32))


def of_word(tokenizer: Any, word: str) -> list[int]:
    """Returns the ids of a word by itself, with no special subwords around it."""
    return tokenizer.encode(_encodable(word), add_special_tokens=False).ids


def _encodable(text: str) -> str:
    """Puts "?" for half of a character, as a wrong encoding leaves it, which tokenizers refuse."""
    return text.encode(errors="replace").decode()
