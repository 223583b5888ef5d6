"""Compares our pretrained encoder's output with that of Hugging Face's PyTorch model.

python benchmarks/pretrained_parity.py [MODEL ...] [--record=FILE]
"""

import pathlib
import sys

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

import jax
import numpy as np
import torch
import transformers

from benchmarks import recording
from data_pipeline.corpora import demo
from semtag_jax.encoders.encoder import Pretrained, locate
from semtag_jax.encoders.frozen import Frozen

MODELS = ("FacebookAI/roberta-base", "google-bert/bert-base-uncased")
TOLERANCE = 1e-4


def largest_difference(name: str, sentences: list[str]) -> float:
    folder = locate(name)
    encoder = Pretrained.load(folder)
    with jax.default_matmul_precision("float32"):
        ours = Frozen(encoder).through(
            slice(None), [encoder.embed(text.split()) for text in sentences]
        )
    inputs = transformers.AutoTokenizer.from_pretrained(name)(
        sentences, padding=True, return_tensors="pt"
    )
    with torch.no_grad():
        theirs = transformers.AutoModel.from_pretrained(name)(**inputs).last_hidden_state
    rows = zip(ours, theirs, inputs["attention_mask"].bool(), strict=True)
    return max(float(np.abs(row["states"] - full[real].numpy()).max()) for row, full, real in rows)


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("models", nargs="*", default=MODELS)
    options = arguments.parse_args()
    sentences = [pair.utterance for pair in demo.generate(31)] + ["Flüge nach São Paulo, 9:45?"]
    differences = {name: largest_difference(name, sentences) for name in options.models}
    details = {"sentences": len(sentences), "transformers": transformers.__version__}
    recording.finish(options, {"largest_difference": differences}, details)
    sys.exit(max(differences.values()) > TOLERANCE)


if __name__ == "__main__":
    main()
