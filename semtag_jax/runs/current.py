"""Where in a run folder the whole run is, for readers that an overwrite may overtake.

`runs/replacing.py` trains the new run in a subfolder, and then moves it up file by file, since a
bucket cannot rename a folder. One small file counts the starts and the ends of such moves, as a
seqlock does. While the count is odd, the whole run is the subfolder's. A reader that sees the same
count before and after its work has read one run, and any other reads again.
"""

from collections.abc import Callable
from typing import TypeVar

from data_pipeline.files import paths
from semtag_jax.runs.folder import RunFolder

T = TypeVar("T")

_REPLACEMENT = ".replacement"
_COUNT = ".replacements.json"


def read(workdir: paths.Name, reader: Callable[[RunFolder], T]) -> T:
    """Returns what `reader` makes of the folder's run. It must be safe to call again."""
    folder = RunFolder(workdir)
    while True:
        count = _count(folder)
        try:
            result = reader(replacement(folder) if count % 2 else folder)
        except Exception:  # Files of two runs may fail in any way.
            if _count(folder) == count:
                raise
        else:
            if _count(folder) == count:
                return result


def replacement(folder: RunFolder) -> RunFolder:
    """Returns the subfolder in which an overwrite trains."""
    return RunFolder(folder.path / _REPLACEMENT)


def name(folder: RunFolder) -> str:
    """Returns the name of the folder that the user gave, wherever in it the run is."""
    path = folder.path.parent if folder.path.name == _REPLACEMENT else folder.path
    return path.name if paths.is_remote(path) else path.resolve().name


def is_moving(folder: RunFolder) -> bool:
    return _count(folder) % 2 == 1


def switch(folder: RunFolder) -> None:
    """Sends readers from the folder's own files to the replacement's, or back."""
    folder.write(_COUNT, {"count": _count(folder) + 1})


def _count(folder: RunFolder) -> int:
    with folder.reading(_COUNT):
        return int(folder.read(_COUNT)["count"]) if folder.has(_COUNT) else 0
