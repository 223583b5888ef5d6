"""A file of pairs whose format is not known yet."""

import dataclasses
import functools
import pathlib
from collections.abc import Mapping, Sequence
from typing import Any

from data_pipeline import InputError
from data_pipeline.files import json_records
from data_pipeline.files.plain_text import read_text, without_fence
from data_pipeline.files.rows import Render, Row


@dataclasses.dataclass(frozen=True)
class UserFile:
    """A path and the arguments of `read_file`. However many formats look at it, it is read once."""

    path: pathlib.Path
    columns: Sequence[str]
    split: str
    synonyms: Mapping[str, str]

    @functools.cached_property
    def text(self) -> str:
        if not (text := without_fence(read_text(self.path))).strip():
            raise InputError(f"{self.path} is empty. Give a file of utterances and meanings.")
        return text

    @property
    def is_json(self) -> bool:
        return json_records.is_json(self.path, self.text)

    @functools.cached_property
    def json_object(self) -> dict[str, Any]:
        """The whole file if it is one JSON object, and otherwise an empty one."""
        return json_records.whole_object(self.text)

    @functools.cached_property
    def json_rows(self) -> tuple[list[Row], Render]:
        """The decoded rows of a JSON file, and their writer."""
        return json_records.decode(self.path, self.text)
