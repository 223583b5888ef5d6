"""Times our training step beside PyTorch's, in turns, on the same batches of ATIS in λ-calculus.

    python benchmarks/train_step.py [CASE ...] [--whole_run] [--record=FILE]

The last line of output is JSON. PyTorch gets each batch cut to its longest example, and we get it
padded to its bucket's shape, as in training. On a CPU, the record also has each kind of kernel's
share of our time, on the commonest shape.
"""

import dataclasses
import functools
import math
import pathlib
import statistics
import sys
import tempfile
import warnings
from typing import Any

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

import jax
import jax.extend
import numpy as np
import torch

from benchmarks import kernel_profile, recording, torch_models, whole_run
from benchmarks.torch_models import DEVICE, seconds
from data_pipeline.batches import PAD, Arrays, Instance, Vocabularies
from data_pipeline.corpora.dataset import Dataset
from semtag_jax import config, runtime
from semtag_jax.config.automatic import complete
from semtag_jax.families.family import TrainingData
from semtag_jax.families.seq2seq.family import Seq2SeqFamily
from semtag_jax.training import Task, compiling, devices, loaders, update

# The presets, the stage, and the PyTorch model of each measurement.
CASES: dict[str, tuple[str, str, type[torch.nn.Module]]] = {
    "paper_parser": ("paper", "parser", torch_models.LSTMParser),
    "parser": ("", "parser", torch_models.LSTMParser),
    "tagger": ("", "tagger", torch_models.Tagger),
    "transformer": ("transformer", "parser", torch_models.TransformerParser),
}
STEPS = 40
ROUNDS = 3


def matmul_rate() -> float:
    """Returns the FLOP/s of a large single-precision product, at its best."""
    size = 8192 if DEVICE == "cuda" else 2048
    matrix, product = jax.random.normal(jax.random.key(0), (size, size)), jax.jit(jax.numpy.matmul)
    return 2 * size**3 / min(seconds(lambda: product(matrix, matrix)) for _ in range(10))


def flops(jaxpr: Any) -> int:
    """Counts the operations in a program's matrix products, padding included."""
    total = 0
    for equation in jaxpr.eqns:
        if equation.primitive.name == "dot_general":
            (contracted, _), _ = equation.params["dimension_numbers"]
            depth = math.prod(equation.invars[0].aval.shape[axis] for axis in contracted)
            total += 2 * depth * equation.outvars[0].aval.size
        inner = sum(map(flops, jax.extend.core.jaxprs_in_params(equation.params)))
        total += inner * equation.params.get("length", 1)
    return total


def for_torch(batch: Arrays) -> torch_models.Batch:
    rows = {name: values.reshape(-1, *values.shape[3:]) for name, values in batch.items()}
    rows = {name: values[rows["weight"] > 0] for name, values in rows.items() if name != "weight"}
    lengths = {name: (v != PAD).sum(axis=1) for name, v in rows.items() if name != "links"}
    longest = {name: max(values.max(), 1) for name, values in lengths.items()}
    longest["tags"] = longest["words"]
    cut = {
        name: rows[name][:, :length].astype(np.int64)
        for name, length in longest.items()
        if name in rows
    }
    if "links" in rows:
        cut["links"] = rows["links"][:, : longest["words"], : longest["symbols"]]
    tensors = {name: torch.tensor(values, device=DEVICE) for name, values in cut.items()}
    return {**tensors, "lengths": torch.tensor(lengths["words"])}


def measure(task: Task, reference: torch.nn.Module) -> dict[str, Any]:
    """Times the first `STEPS` updates on each side, `ROUNDS` times, and takes the medians."""
    settings, feed = task.schedule, loaders.Feed([task.buckets], [task.plan(0)])
    steps = range(STEPS)
    batches = jax.device_get(list(feed.batches("resident", steps)))
    shapes = [str(jax.tree.map(np.shape, batch)) for batch in batches]
    examples = dict(zip(shapes, batches, strict=True))

    step = jax.pmap(update.make_update(task.loss, task.optimizer), devices.AXIS, donate_argnums=0)
    initial = functools.partial(update.initial_state, task.init, task.optimizer)
    first = jax.jit(initial, compiler_options=compiling.hasty(0))(0)
    state = devices.replicate(jax.tree.map(lambda x: np.asarray(x)[None], first))
    work = {s: flops(jax.make_jaxpr(step)(state, batch).jaxpr) for s, batch in examples.items()}

    def ours(batches: list[Arrays]) -> object:
        nonlocal state
        for batch in batches:
            state = step(state, batch)
        return state

    tensors = list(map(for_torch, batches))
    adam = torch.optim.AdamW(reference.parameters(), 1e-3, fused=True)

    def theirs(batches: list[torch_models.Batch]) -> None:
        for batch in batches:
            adam.zero_grad()
            reference(batch).backward()
            torch.nn.utils.clip_grad_norm_(reference.parameters(), settings.clip_norm)
            adam.step()

    compile_seconds = seconds(lambda: ours(list(examples.values())))
    theirs(tensors[:5])
    rounds = [
        (seconds(lambda: ours(batches)), seconds(lambda: theirs(tensors))) for _ in range(ROUNDS)
    ]
    step_s, torch_step_s = (
        statistics.median(times) / len(steps) for times in zip(*rounds, strict=True)
    )
    usual = examples[statistics.mode(shapes)]
    profile = None
    if DEVICE == "cpu":
        profile = kernel_profile.shares(
            step.lower(state, usual).compile(), lambda: ours([usual] * 5)
        )
    return {
        "step_s": step_s,
        "torch_step_s": torch_step_s,
        "speedup": torch_step_s / step_s,
        "compile_s": compile_seconds,
        "shapes": len(examples),
        "flop_per_s": statistics.mean(work[shape] for shape in shapes) / step_s,
        "profile": profile,
        "parameters": sum(x[0].size for x in jax.tree.leaves(state.params)),
        "torch_parameters": sum(x.numel() for x in reference.parameters()),
    }


def with_linked_tags(instance: Instance) -> Instance:
    """Entity links stand in for a trained tagger's tags, whose values do not affect the time."""
    tags = tuple(map(dict(instance.links).get, range(len(instance.words))))
    return dataclasses.replace(instance, tags=tags)


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    arguments.add_argument(
        "--whole_run", action="store_true", help="also time the default run, with an empty cache"
    )
    options = arguments.parse_args()
    runtime.keep_freed_memory()  # For the whole process, so PyTorch gains from it too.
    warnings.filterwarnings("ignore", "enable_nested_tensor")

    data = Dataset.load(config.freeze(config.load("atis_lambda", {"data.loader": "resident"})).data)
    preprocessor = data.preprocessor()
    instances = map(preprocessor.instance, data.splits["train"])
    train = list(map(with_linked_tags, instances))
    vocabularies, rate = Vocabularies.of(train), matmul_rate()
    print(f"Matrix products: {rate / 1e9:.0f} GFLOP/s. PyTorch threads: {torch.get_num_threads()}")
    results = {}
    for name in options.cases:
        presets, stage, torch_model = CASES[name]
        settings = config.freeze(config.load(f"atis_lambda:{presets}"))
        family = Seq2SeqFamily.fit(complete(settings, len(train), {}), train, preprocessor)
        task = (
            family.tagger_task(train, [])
            if stage == "tagger"
            else family.parser_task(TrainingData(train))
        )
        reference = torch_model(task.schedule, vocabularies).to(DEVICE)
        result = results[name] = measure(task, reference)
        print(
            f"{name:13} ours {1e3 * result['step_s']:6.1f} ms"
            f"  PyTorch {1e3 * result['torch_step_s']:6.1f} ms  {result['speedup']:.2f}×"
            f"  {result['flop_per_s'] / rate:.0%} of the product rate"
            f"  {result['shapes']} shapes compiled in {result['compile_s']:.0f} s",
            flush=True,
        )
    summary = {
        "speedup": {name: round(result["speedup"], 2) for name, result in results.items()},
        "torch_paper_step_s": results.get("paper_parser", {}).get("torch_step_s"),
    }
    details: dict[str, Any] = {
        "torch": torch.__version__,
        "matmul_flop_per_s": rate,
        "cases": results,
    }
    if options.whole_run:
        with tempfile.TemporaryDirectory() as folder:
            details["whole_run"] = whole_run.run(whole_run.ROOT, pathlib.Path(folder))
        print(f"Whole run: {details['whole_run']}")
    recording.finish(options, summary, details)


if __name__ == "__main__":
    main()
