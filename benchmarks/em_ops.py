"""Times the EM loss and its gradient beside a vectorised PyTorch version, on random batches.

python benchmarks/em_ops.py [--record=FILE]
"""

import functools
import pathlib
import statistics
import sys

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

import jax
import numpy as np
import torch
from jaxtyping import Array

from benchmarks import recording, torch_models
from benchmarks.torch_models import DEVICE, seconds
from data_pipeline.batches import PAD, Arrays
from semtag_jax import em, runtime

WORDS, SYMBOLS, TAGS = 24, 8, 100
THRESHOLDS = {"soft": None, "hard": 0.26}
BATCH_SIZES = (20, 1000)
CALLS, ROUNDS = 20, 7


def random_batch(size: int) -> tuple[np.ndarray, Arrays]:
    random = np.random.default_rng(0)

    def padded(length: int) -> np.ndarray:
        real = np.arange(length) < random.integers(length // 2, length + 1, (size, 1))
        return random.integers(1, TAGS, (size, length)) * real

    links = np.zeros((size, WORDS, SYMBOLS), bool)
    links[:, 0, 0] = True
    log_probs = np.log(random.dirichlet(np.full(TAGS, 0.5), (size, WORDS))).astype(np.float32)
    return log_probs, {"words": padded(WORDS), "symbols": padded(SYMBOLS), "links": links}


def example_loss(threshold: float | None, log_probs: Array, example: Arrays) -> Array:
    symbols, words = example["symbols"], example["words"] != PAD
    masks = {"word_mask": words, "symbol_mask": symbols != PAD, "links": example["links"]}
    alignment = em.posterior(log_probs, symbols, null_id=PAD, **masks)
    if threshold is not None:
        alignment = em.harden(alignment, threshold=threshold, word_mask=words)
    return em.loss(log_probs, symbols, alignment, null_id=PAD)


def measure(size: int, threshold: float | None) -> dict[str, float]:
    log_probs, batch = random_batch(size)
    arguments = jax.device_put((log_probs, batch))
    ours = jax.jit(jax.vmap(jax.value_and_grad(functools.partial(example_loss, threshold))))
    tensors = {name: torch.tensor(values, device=DEVICE) for name, values in batch.items()}
    tensor = torch.tensor(log_probs, device=DEVICE, requires_grad=True)

    def theirs() -> torch.Tensor:
        return torch.autograd.grad(torch_models.em_loss(tensor, tensors, threshold), tensor)[0]

    np.testing.assert_allclose(ours(*arguments)[1], theirs().cpu(), atol=1e-4)
    rounds = [
        (
            seconds(lambda: [ours(*arguments)[0] for _ in range(CALLS)]),
            seconds(lambda: [theirs().shape for _ in range(CALLS)]),
        )
        for _ in range(ROUNDS)
    ]
    own, other = (statistics.median(times) / CALLS for times in zip(*rounds, strict=True))
    return {"ms": 1e3 * own, "torch_ms": 1e3 * other, "speedup": other / own}


def main() -> None:
    options = recording.arguments(__doc__).parse_args()
    runtime.keep_freed_memory()
    figures = {
        f"{name}, batch {size}": measure(size, threshold)
        for name, threshold in THRESHOLDS.items()
        for size in BATCH_SIZES
    }
    recording.finish(options, figures, {"torch": torch.__version__})


if __name__ == "__main__":
    main()
