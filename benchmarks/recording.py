"""What every benchmark does: take `--record`, time a call, and end with a line of JSON."""

import argparse
import json
import pathlib
import shlex
import sys
import time
from collections.abc import Callable
from typing import Any

from semtag_jax.runs import records


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--record", type=pathlib.Path, help="a JSON file for all the figures")
    return parser


def seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def finish(options: argparse.Namespace, figures: dict[str, Any], details: dict[str, Any]) -> None:
    """Prints the figures, and records them with the details."""
    if options.record:
        record = {"command": shlex.join(["python", *sys.argv]), "seed": 0, **records.provenance()}
        text = json.dumps({**record, **figures, **details}, ensure_ascii=False, indent=1)
        options.record.write_text(text + "\n", encoding="utf-8")
    print(json.dumps(figures))
