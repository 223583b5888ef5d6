import json

import numpy as np
import pytest
import safetensors.numpy
import tokenizers

SIZE, FEEDFORWARD, LAYERS, POSITIONS = 8, 12, 2, 40
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "flight", "##s", "to", "from", "ci", "[", "]", "sep"]


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A folder in Hugging Face's format, with random weights."""
    folder = tmp_path_factory.mktemp("tiny_bert")
    vocabulary = {piece: number for number, piece in enumerate(PIECES)}
    tokenizers.BertWordPieceTokenizer(vocabulary).save(str(folder / "tokenizer.json"))
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"num_hidden_layers": LAYERS, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps({**config, "intermediate_size": FEEDFORWARD}))

    rows = {"word": len(PIECES), "position": POSITIONS, "token_type": 2}
    shapes = {f"embeddings.{kind}_embeddings.weight": (n, SIZE) for kind, n in rows.items()}
    norms = ["embeddings.LayerNorm"]
    for layer in map("encoder.layer.{}.".format, range(LAYERS)):
        norms += [f"{layer}attention.output.LayerNorm", f"{layer}output.LayerNorm"]
        attention = ("self.query", "self.key", "self.value", "output.dense")
        dense = {f"attention.{name}": (SIZE, SIZE) for name in attention}
        dense |= {"intermediate.dense": (FEEDFORWARD, SIZE), "output.dense": (SIZE, FEEDFORWARD)}
        for name, shape in dense.items():
            shapes |= {f"{layer}{name}.weight": shape, f"{layer}{name}.bias": shape[:1]}
    shapes |= {f"{norm}.{name}": (SIZE,) for norm in norms for name in ("gamma", "beta")}
    normal = np.random.default_rng(0).normal
    tensors = {f"bert.{name}": normal(0, 0.5, s).astype(np.float32) for name, s in shapes.items()}
    safetensors.numpy.save_file(tensors, folder / "model.safetensors")
    return folder
