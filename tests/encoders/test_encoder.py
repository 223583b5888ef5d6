import math
import shutil

import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_allclose

from data_pipeline.errors import InputError
from semtag_jax.encoders.encoder import Pretrained, locate
from semtag_jax.encoders.frozen import Frozen
from semtag_jax.encoders.layers import WordVectors


@pytest.fixture(scope="module")
def encoder(tiny_bert):
    return Pretrained.load(locate(str(tiny_bert)))


def plain_bert(folder, ids):
    """The published equations for one sentence, on Hugging Face's own names and layout."""
    tensors = safetensors.numpy.load_file(folder / "model.safetensors")

    def dense(x, name):
        return x @ tensors[f"bert.{name}.weight"].T + tensors[f"bert.{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * tensors[f"bert.{name}.LayerNorm.gamma"] + tensors[f"bert.{name}.LayerNorm.beta"]

    rows = {"word": ids, "position": range(len(ids)), "token_type": 0}
    x = sum(tensors[f"bert.embeddings.{kind}_embeddings.weight"][r] for kind, r in rows.items())
    x = norm(x, "embeddings")
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        parts = (dense(x, f"{layer}.attention.self.{name}") for name in ("query", "key", "value"))
        heads = []
        for q, k, v in zip(*(np.split(part, 2, axis=1) for part in parts), strict=True):
            weights = np.exp(q @ k.T / math.sqrt(q.shape[1]))
            heads.append(weights @ v / weights.sum(1, keepdims=True))
        x += dense(np.hstack(heads), f"{layer}.attention.output.dense")
        x = norm(x, f"{layer}.attention.output")
        hidden = dense(x, f"{layer}.intermediate.dense")
        hidden *= (1 + np.vectorize(math.erf)(hidden / math.sqrt(2))) / 2
        x = norm(x + dense(hidden, f"{layer}.output.dense"), f"{layer}.output")
    return x


def test_padded_batches_give_what_the_plain_equations_do(encoder, tiny_bert):
    rows = [encoder.embed(words) for words in (["flights", "to", "Oslo"], ["from"])]
    first, second = Frozen(encoder).through(slice(None), rows)
    assert_allclose(first["states"], plain_bert(tiny_bert, [2, 4, 5, 6, 1, 3]), atol=1e-5)
    assert_allclose(second["states"], plain_bert(tiny_bert, [2, 7, 3]), atol=1e-5)


def test_each_subword_belongs_to_its_word_and_a_marker_is_its_first_letters(encoder):
    row = encoder.embed(["flights", "[SEP]", "ci_name1"], markers={"ci_name1"})
    assert row["owners"].tolist() == [-1, 1, 1, 2, 2, 2, 3, -1]
    assert_allclose(row["states"], encoder.embed(["flights", "[", "sep", "]", "ci"])["states"])


def test_a_word_is_the_mean_of_its_subwords_or_zero_without_any():
    states = np.array([[[9.0], [0.1], [0.3], [0.2], [9.0], [9.0]]])
    vectors = WordVectors(()).apply({}, states, np.array([[-1, 1, 1, 2, -1, 0]]), 3).ravel()
    assert vectors[0] == pytest.approx(vectors[1])
    assert vectors[1] > vectors[2] == 0


def test_words_beyond_the_last_position_are_left_out(encoder):
    assert encoder.embed(["flights"] * 100)["owners"].max() == 19


def test_the_frozen_layers_and_those_above_them_make_up_the_whole(encoder):
    lower, whole = (Frozen(encoder, depth, ()) for depth in (1, 2))
    sentences = [("flights", "to"), ("to",)]
    for _ in ("computed", "cached"):
        rows = lower.to_the_top(lower.read_cached(sentences))
        for row, expected in zip(rows, whole.read_cached(sentences), strict=True):
            assert_allclose(row["states"], expected["states"], atol=5e-3)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tokenizer.json", None, "has no tokenizer.json"),
        ("tokenizer.json", "{", "cannot read the pretrained model"),
        ("model.safetensors", "text", "cannot read the pretrained model"),
        ("config.json", '{"model_type": "gpt2"}', "Use BERT or RoBERTa"),
    ],
)
def test_a_folder_that_is_no_such_model_says_why(tiny_bert, tmp_path, name, content, message):
    folder = shutil.copytree(tiny_bert, tmp_path / "model")
    (folder / name).write_text(content) if content else (folder / name).unlink()
    with pytest.raises(InputError, match=message):
        Pretrained.load(locate(str(folder)))
