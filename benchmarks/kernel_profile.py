"""Says which kinds of kernel take a program's time on a CPU."""

import pathlib
import re
import tempfile
from collections.abc import Callable

import jax

# Each kind, and what shows it in a line of XLA's text. A kernel is of the first kind that fits.
_KINDS = {
    "products": re.compile(r' dot\(|kind=kCustom.*dot_general"'),
    "reductions": re.compile(r"^%\S*reduce|kind=kCustom"),
    "copies": re.compile(
        r"^%\S*(copy|transpose|concatenate|update-slice|gather|wrapped_broadcast)"
    ),
    "elementwise": re.compile(""),
}


def shares(program: jax.stages.Compiled, run: Callable[[], object]) -> dict[str, float]:
    """Returns each kind's share of the time in kernels, while `run` calls the program."""
    instructions = re.findall(r"(%(\S+) = .*)", program.as_text() or "")
    kinds = {
        name: next(kind for kind, pattern in _KINDS.items() if pattern.search(line))
        for line, name in instructions
        if not re.search(r" (while|call|conditional)\(", line)  # Their kernels count by themselves.
    }
    with tempfile.TemporaryDirectory() as folder:
        with jax.profiler.trace(folder):
            jax.block_until_ready(run())
        (path,) = pathlib.Path(folder).glob("**/*.xplane.pb")
        trace = jax.profiler.ProfileData.from_file(str(path))
    times = dict.fromkeys(_KINDS, 0.0)
    for line in (line for plane in trace.planes for line in plane.lines):
        for event in line.events:
            if event.name in kinds:
                times[kinds[event.name]] += event.duration_ns
    return {kind: round(time / sum(times.values()), 3) for kind, time in times.items()}
