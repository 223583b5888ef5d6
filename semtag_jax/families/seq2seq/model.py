"""The parser, p(y | x, z): any encoder and decoder around one table of token embeddings."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PyTree

from data_pipeline.batches import END, PAD
from semtag_jax.encoders.layers import WordVectors
from semtag_jax.families.seq2seq.copying import Copies, Pointer
from semtag_jax.layers.blocks import Dropout, Lookup, embedding_init


class EncodedWords(NamedTuple):
    """What a decoder knows of the utterance."""

    states: Float[Array, "b n d"]
    summary: Float[Array, "b d"]
    mask: Bool[Array, "b n"]


class Seq2Seq(nn.Module):
    """Eq. 7–8. Tags, decoder inputs and the output layer share their embeddings.

    Attributes:
        encoder: Maps (embeddings to concatenate, mask), time first, to an `EncodedWords`.
        decoder: Has `__call__` for training, and `start` and `step` for search.
        num_words: The size of the utterance vocabulary.
        num_tokens: The size of the meaning vocabulary.
        size: The width of the embeddings and of the decoder's output.
        use_tags: Whether the encoder reads `batch["tags"]` beside `batch["words"]`.
        embedding_dropout: Applies to the tables, so a word has one mask throughout a batch.
        pretrained: Makes word vectors from `batch["states"]` and `batch["owners"]`, for the encoder
            to read beside the embeddings.
        copying: Whether the decoder may also write any of `batch["copies"]`, one for each word.
            The logits then have one more column for each word.
    """

    encoder: nn.Module
    decoder: nn.Module
    num_words: int
    num_tokens: int
    size: int
    use_tags: bool = True
    embedding_dropout: float = 0.0
    pretrained: WordVectors | None = None
    copying: bool = False

    def setup(self) -> None:
        self.words = self.param("words", embedding_init, (self.num_words, self.size))
        self.tokens = self.param("tokens", embedding_init, (self.num_tokens, self.size))
        self.bias = self.param("bias", nn.initializers.zeros, (self.num_tokens,))
        self.dropout = Dropout(self.embedding_dropout)
        self.pointer = Pointer()

    def __call__(
        self, batch: dict[str, Array]
    ) -> tuple[Float[Array, "b m tokens"], Float[Array, "b m n"]]:
        """Returns the logits of each token of `batch["target"]`, and the attention behind them."""
        previous = jnp.pad(batch["target"][:, :-1], ((0, 0), (1, 0)), constant_values=END)
        encoding, source = self._encode(batch)
        previous = source.hide(previous, self.num_tokens) if source else previous
        outputs, attention = self.decoder(encoding, self._embed(self.tokens, previous))
        return self._logits(outputs, source).swapaxes(0, 1), attention.swapaxes(0, 1)

    def start(self, batch: dict[str, Array], length: int) -> tuple[PyTree, PyTree]:
        """Encodes a batch, for up to `length` steps. Returns (memory, state), batch first."""
        encoding, source = self._encode(batch)
        memory, state = self.decoder.start(encoding, length)
        return (memory, source), state

    def step(
        self, memory: PyTree, state: PyTree, previous: Int[Array, " b"], position: Int[Array, ""]
    ) -> tuple[Float[Array, "b tokens"], PyTree]:
        """Returns the logits of the token at `position`, and the next state."""
        memory, source = memory
        previous = source.hide(previous[:, None], self.num_tokens)[:, 0] if source else previous
        output, state = self.decoder.step(memory, state, Lookup(self.tokens, previous), position)
        return self._logits(output, source), state

    def _encode(self, batch: dict[str, Array]) -> tuple[EncodedWords, Copies | None]:
        words = batch["words"]
        inputs: list[Lookup | Array] = []
        if self.use_tags:
            inputs.append(self._embed(self.tokens, batch["tags"]))
        inputs.append(self._embed(self.words, words))
        if self.pretrained:
            inputs.append(self.pretrained(batch["states"], batch["owners"], words.shape[1]))
        encoding = self.encoder(inputs, words.T != PAD)
        return encoding, self.pointer(encoding.states, batch) if self.copying else None

    def _embed(self, table: Array, ids: Int[Array, "b t"]) -> Lookup:
        return Lookup(table * self.dropout(*table.shape), ids.T)

    def _logits(self, outputs: Array, source: Copies | None) -> Array:
        logits = jnp.einsum("...d,vd->...v", outputs, self.tokens) + self.bias
        return source.mix(logits, outputs) if source else logits
