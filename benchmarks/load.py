"""Keeps clients asking `semtag serve` on loopback, and compares its answers with `predict`'s.

python benchmarks/load.py --workdir=DIR [--clients=32] [--seconds=60] [--record=FILE]
"""

import asyncio
import collections
import itertools
import json
import pathlib
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from typing import IO, Any, cast

import numpy as np

ROOT = pathlib.Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import recording
from semtag_jax import Parse, Parser, runtime
from semtag_jax.runs.folder import RunFolder

HOST = "127.0.0.1"
MOST_QUESTIONS = 1000
MEMORY_SAMPLES = 6


async def post(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, question: str
) -> tuple[int, Any]:
    """An HTTP library would take more of the shared cores than the server does."""
    body = json.dumps({"questions": [question]})
    headers = f"Host: {HOST}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    writer.write(f"POST /parse HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
    head = await reader.readuntil(b"\r\n\r\n")
    (length,) = re.findall(rb"(?i)content-length: (\d+)", head)
    return int(head.split()[1]), await reader.readexactly(int(length))


def megabytes(process: int) -> float:
    size = subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])
    return round(int(size) / 1024, 1)


async def load(
    port: int, process: int, expected: Mapping[str, Parse], clients: int, seconds: float
) -> dict[str, Any]:
    """Each client sends one question at a time, on a connection of its own."""
    questions, waits, faults = itertools.cycle(expected), [], collections.Counter[str]()
    start = time.perf_counter()

    async def client() -> None:
        connection = await asyncio.open_connection(HOST, port)
        while (sent := time.perf_counter()) < start + seconds:
            status, body = await post(*connection, question := next(questions))
            waits.append(time.perf_counter() - sent)
            faults["errors"] += status != 200
            for parse in json.loads(body)["parses"] if status == 200 else ():
                gap = abs(parse["confidence"] - expected[question].confidence)
                faults["differences"] += (
                    parse["meaning"] != expected[question].meaning or gap > 1e-3
                )
        connection[1].close()

    async def memory() -> list[float]:
        sizes = []
        for _ in range(MEMORY_SAMPLES):
            await asyncio.sleep(seconds / MEMORY_SAMPLES)
            sizes.append(await asyncio.to_thread(megabytes, process))
        return sizes

    sizes, *_ = await asyncio.gather(memory(), *(client() for _ in range(clients)))
    return {
        "requests": len(waits),
        **faults,
        "questions_per_s": len(waits) / (time.perf_counter() - start),
        **{f"p{rank}_ms": 1000 * np.percentile(waits, rank) for rank in (50, 99)},
        "memory_mb": sizes,
    }


def main() -> None:
    arguments = recording.arguments(__doc__)
    arguments.add_argument("--workdir", type=pathlib.Path, required=True)
    arguments.add_argument("--clients", type=int, default=32)
    arguments.add_argument("--seconds", type=float, default=60)
    options = arguments.parse_args()
    lines = RunFolder(options.workdir).read("predictions/dev.jsonl")[:MOST_QUESTIONS]
    questions = [line["utterance"] for line in lines]

    runtime.keep_freed_memory()
    runtime.cache_compiled_programs()
    parser = Parser.load(options.workdir)
    expected = dict(zip(questions, parser.parse(questions), strict=True))
    batched = len(questions) / min(
        recording.seconds(lambda: parser.parse(questions)) for _ in range(3)
    )

    command = [sys.executable, ROOT / "run.py", "serve", f"--workdir={options.workdir}", "--port=0"]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as server:
        try:
            log = ""
            for line in cast(IO[str], server.stderr):
                log += line
                if line.startswith("Serving on"):
                    port = int(line.rpartition(":")[2])
                if line.startswith("Warmed up"):
                    break
            else:
                sys.exit(log)
            figures = asyncio.run(
                load(port, server.pid, expected, options.clients, options.seconds)
            )
        finally:
            server.terminate()
    figures |= {"batched_per_s": batched, "share_of_batched": figures["questions_per_s"] / batched}
    details = {"config": parser.settings.name, "clients": options.clients}
    recording.finish(options, figures, details | {"seconds": options.seconds})


if __name__ == "__main__":
    main()
