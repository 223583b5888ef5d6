"""Which file holds which side."""

import contextlib
import logging
import pathlib
import re
from collections.abc import Sequence

from data_pipeline import InputError
from data_pipeline.files import lines, paths, rasa, wikisql

_logger = logging.getLogger(__name__)

_SIDES = {
    "train": ("train", "training"),
    "dev": ("dev", "development", "val", "valid", "validation"),
    "test": ("test", "testing"),
}
_WORDS = "seq.in"  # Tagged corpora have a folder for each side, with this file in it.


def listed(path: str) -> list[str]:
    """Returns the names between the commas of `data.path`. A name that exists may hold commas."""
    if "," not in path:
        return [path]
    names, parts = [], path.split(",")
    while parts:
        joined = (",".join(parts[:count]).strip() for count in range(len(parts), 1, -1))
        name = next(filter(_exists, joined), parts[0].strip())
        names.append(name)
        parts = parts[name.count(",") + 1 :]
    return [name for name in names if name] or [""]


def _exists(name: str) -> bool:
    with contextlib.suppress(InputError, OSError):
        return paths.parse(name).exists()
    return False


def locate(
    path: paths.Name = "",
    train: paths.Name = "",
    dev: paths.Name = "",
    test: Sequence[paths.Name] = (),
) -> dict[str, pathlib.Path]:
    """Returns the file of each side that has one, for `read_file`.

    `path` is one file, which is returned as "train", or a folder of files named after sides. A
    folder that is one set of pairs, as Rasa's is, counts as a file. The other arguments replace
    what the folder holds. Of several test files the first is the side "test", and the others are
    "test_<stem>".
    """
    named = {"train": [train], "dev": [dev], "test": test}
    files = {side: [_existing(name) for name in names if name] for side, names in named.items()}
    if path and (root := _existing(path)).is_dir():
        in_folder = _sides(root)
        files = {side: files[side] or in_folder[side] for side in files}
    elif path and train:
        raise InputError("data.path and data.train both name a file. Set only one of them.")
    elif path:
        files["train"] = [root]

    if not files["train"]:
        cause = f"No data file in {path} has 'train' in its name" if path else "No data is named"
        raise InputError(f"{cause}. Set data.path or data.train to a file of pairs.")
    for side in ("train", "dev"):
        if len(files[side]) > 1:
            names = ", ".join(file.name for file in files[side])
            raise InputError(f"{path} has several {side} files: {names}. Name one in data.{side}.")

    if (folder := files["train"][0]).is_dir():
        merged = {file.resolve() for file in rasa.nlu_files(folder)}
        for file in (*files["dev"], *files["test"]):
            if file.resolve() in merged:
                raise InputError(f"{file} would be trained on with {folder}. Move it out of there.")

    sides = {side: files[side][0] for side in files if files[side]}
    for file in files["test"][1:]:
        side = "test_" + re.sub(r"^test[._-]", "", file.stem)
        while side in sides:
            side += "_"
        sides[side] = file
    return sides


def later_file(name: paths.Name) -> pathlib.Path:
    """Returns a file that `data.path` lists after its first, for `read_file`."""
    if (path := _existing(name)).is_dir() and not rasa.nlu_files(path):
        raise InputError(f"{path} is a folder. Only the first name in data.path may be one.")
    return path


def _existing(name: paths.Name) -> pathlib.Path:
    path = paths.local(name)
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path, which starts at {path.cwd()}.")
    return path


def _sides(folder: pathlib.Path) -> dict[str, list[pathlib.Path]]:
    by_side, warnings = _search(folder)
    # Among Rasa's files, a lone book_train.yml is an intent and not a side.
    has_sides = by_side["train"] and (by_side["dev"] or by_side["test"])
    if not has_sides and all(map(rasa.is_nlu, by_side["train"])) and rasa.nlu_files(folder):
        return {"train": [folder], "dev": [], "test": []}
    if not by_side["train"] and (folder / _WORDS).is_file():
        return by_side | {"train": [folder / _WORDS]}
    for warning in warnings:
        _logger.warning("%s", warning)
    return by_side


def _search(folder: pathlib.Path) -> tuple[dict[str, list[pathlib.Path]], list[str]]:
    """Returns the files that are named after each side, and a warning for each that is not read."""
    by_side: dict[str, list[pathlib.Path]] = {side: [] for side in _SIDES}
    warnings = []
    # Shorter names first, so that test.tsv comes before test-hard.tsv and hard_test.tsv.
    entries = sorted(folder.glob("*"), key=lambda file: (len(file.stem), file.name))
    intents = {lines.intents_file(file) for file in entries if lines.parallel_files(file)}
    for entry in entries:
        file = entry / _WORDS if entry.is_dir() else entry
        parallel = lines.parallel_files(file)
        is_partner = file != parallel[0] if parallel else file.name.endswith(wikisql.TABLES_SUFFIX)
        is_hidden = entry.name.startswith((".", "~$"))
        if is_partner or is_hidden or file in intents or not file.is_file():
            continue
        words = re.findall(r"[a-z]+", entry.name.lower())
        side = next((side for word in words for side in _SIDES if word in _SIDES[side]), None)
        suffix = file.suffix.lower()
        has_pairs = parallel or suffix in lines.PAIR_SUFFIXES or rasa.is_nlu(file)
        if side and (has_pairs or suffix in (".txt", "")):
            by_side[side].append(file)
        elif side:
            warnings.append(f"{file} is not read: it is not a text file of pairs.")
        elif has_pairs:
            warnings.append(f"{file} is read only if data.dev or data.test names it.")
    return by_side, warnings
