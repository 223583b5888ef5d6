"""The tagger and the parsers as a PyTorch programmer would write them. Each returns its loss."""

from collections.abc import Callable

import jax
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import rnn

from benchmarks import recording
from data_pipeline.batches import END, PAD, Vocabularies
from semtag_jax.config.settings import ParserSettings, TaggerSettings

Batch = dict[str, Tensor]

DEVICE = "cuda" if jax.default_backend() == "gpu" else "cpu"


def seconds(function: Callable[[], object]) -> float:
    """Times a call in either library, until its device has finished."""

    def finish() -> None:
        jax.block_until_ready(function())
        if DEVICE == "cuda":
            torch.cuda.synchronize()

    return recording.seconds(finish)


def _bilstm(lstm: nn.LSTM, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    packed = rnn.pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
    outputs, (final, _) = lstm(packed)
    return rnn.pad_packed_sequence(outputs, batch_first=True)[0], torch.cat([*final[-2:]], -1)


def em_loss(log_probs: Tensor, batch: Batch, threshold: float | None = None) -> Tensor:
    """Eq. 11–16, vectorised over the batch. With a threshold it is hard EM."""
    words, symbols = batch["words"] != PAD, batch["symbols"] != PAD
    ids = functional.pad(batch["symbols"], (0, 1), value=PAD)
    scores = log_probs.gather(2, ids[:, None].expand(-1, words.shape[1], -1))
    with torch.no_grad():
        alignment = scores.masked_fill(~words[..., None], -torch.inf).softmax(1)
        links = functional.pad(batch["links"], (0, 1))
        alignment = torch.where(links.any(1, keepdim=True), links.float(), alignment)
        nulls = (words.sum(1) - symbols.sum(1)).clamp(min=0)
        alignment *= torch.cat([symbols, nulls[:, None]], 1)[:, None]
        if threshold is not None:
            aligned = alignment[..., :-1] > threshold
            alignment = torch.cat([aligned, ~aligned.any(2, keepdim=True)], 2) & words[..., None]
    return -(alignment * scores).sum()


class Tagger(nn.Module):
    def __init__(self, settings: TaggerSettings, vocabularies: Vocabularies) -> None:
        super().__init__()
        size = settings.size
        self.words = nn.Embedding(len(vocabularies.words), size)
        self.lstm = nn.LSTM(size, size // 2, settings.layers, bidirectional=True)
        self.output = nn.Linear(2 * size, len(vocabularies.symbols))
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, batch: Batch) -> Tensor:
        embeddings = self.dropout(self.words(batch["words"]))
        states, _ = _bilstm(self.lstm, embeddings, batch["lengths"])
        log_probs = self.output(torch.cat([self.dropout(states), embeddings], -1)).log_softmax(-1)
        return em_loss(log_probs, batch) / len(log_probs)


class _Parser(nn.Module):
    def __init__(self, settings: ParserSettings, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.settings = settings
        self.words = nn.Embedding(len(vocabularies.words), settings.size)
        self.tokens = nn.Embedding(len(vocabularies.tokens), settings.size)
        self.logits = nn.Linear(settings.size, len(vocabularies.tokens))
        self.logits.weight = self.tokens.weight
        for embedding in (self.words, self.tokens):
            nn.init.normal_(embedding.weight, std=0.1)
        self.embedding_dropout = nn.Dropout(settings.embedding_dropout)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, batch: Batch) -> Tensor:
        source = torch.cat([self.tokens(batch["tags"]), self.words(batch["words"])], -1)
        previous = self.tokens(functional.pad(batch["target"][:, :-1], (1, 0), value=END))
        outputs = self.outputs(
            self.embedding_dropout(source), self.embedding_dropout(previous), batch
        )
        total = functional.cross_entropy(
            self.logits(outputs).flatten(0, 1),
            batch["target"].flatten(),
            ignore_index=PAD,
            reduction="sum",
            label_smoothing=self.settings.label_smoothing,
        )
        return total / len(outputs)

    def outputs(self, source: Tensor, previous: Tensor, batch: Batch) -> Tensor:
        raise NotImplementedError


class LSTMParser(_Parser):
    """Uses nn.LSTM everywhere except under input feeding, which needs a loop over nn.LSTMCell."""

    def __init__(self, settings: ParserSettings, vocabularies: Vocabularies) -> None:
        super().__init__(settings, vocabularies)
        size = settings.size
        self.encoder = nn.LSTM(2 * size, size // 2, settings.encoder_layers, bidirectional=True)
        self.bridge = nn.Linear(size, size)
        self.decoder = (
            nn.LSTMCell(2 * size, size)
            if settings.input_feeding
            else nn.LSTM(size, size, batch_first=True)
        )
        self.keys = nn.Linear(size, size, bias=False)
        self.combine = nn.Linear(2 * size, size)

    def outputs(self, source: Tensor, previous: Tensor, batch: Batch) -> Tensor:
        states, summary = _bilstm(self.encoder, source, batch["lengths"])
        states, padding = self.dropout(states), (batch["words"] == PAD)[:, None]
        keys = self.keys(states).mT

        def attend(hidden: Tensor) -> Tensor:
            if self.settings.dropout_masks == "sequence":
                hidden = self.dropout(hidden)
            attention = (hidden @ keys).masked_fill(padding, -torch.inf).softmax(-1)
            return self.dropout(self.combine(torch.cat([attention @ states, hidden], -1)).tanh())

        cell = self.bridge(summary)
        hidden = cell.tanh()
        if not self.settings.input_feeding:
            return attend(self.decoder(previous, (hidden[None], cell[None]))[0])
        outputs = [torch.zeros_like(cell)]
        for embedding in previous.unbind(1):
            hidden, cell = self.decoder(torch.cat([embedding, outputs[-1]], -1), (hidden, cell))
            outputs.append(attend(hidden[:, None])[:, 0])
        return torch.stack(outputs[1:], 1)


class TransformerParser(_Parser):
    """Uses nn.Transformer's layers, with dropout only where ours has it: after each sublayer."""

    def __init__(self, settings: ParserSettings, vocabularies: Vocabularies) -> None:
        super().__init__(settings, vocabularies)
        size = settings.size
        self.source, self.previous = nn.Linear(2 * size, size), nn.Linear(size, size)
        self.transformer = nn.Transformer(
            size,
            settings.heads,
            settings.encoder_layers,
            settings.decoder_layers,
            settings.feedforward_size,
            dropout=0.0,
            batch_first=True,
            norm_first=True,
        )
        for name, module in self.transformer.named_modules():
            if name.endswith(("dropout1", "dropout2", "dropout3")):
                module.p = settings.dropout
        angles = torch.arange(2048)[:, None] * 10_000 ** -(torch.arange(0, size, 2) / size)
        self.positions = nn.Buffer(torch.cat([angles.sin(), angles.cos()], -1))

    def outputs(self, source: Tensor, previous: Tensor, batch: Batch) -> Tensor:
        scale, padding = self.settings.size**0.5, batch["words"] == PAD
        length = previous.shape[1]
        return self.transformer(
            self.source(source) * scale + self.positions[: source.shape[1]],
            self.previous(previous) * scale + self.positions[:length],
            tgt_mask=nn.Transformer.generate_square_subsequent_mask(length, source.device),
            tgt_is_causal=True,
            src_key_padding_mask=padding,
            memory_key_padding_mask=padding,
        )
