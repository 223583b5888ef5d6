"""JSON: a tool call, an intent with its slots, or any other object or list.

{"name": "set_timer", "arguments": {"length": "ten minutes", "silent": true}}
"""

import dataclasses
import functools
import json
import re
from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from data_pipeline.formalisms.structured import shapes
from data_pipeline.formalisms.structured.layout import Layout
from data_pipeline.formalisms.structured.notation import Structured
from data_pipeline.formalisms.structured.shapes import Shape

# Valid in a JSON string, but the end of a line to some, or not to be encoded.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


@dataclasses.dataclass(frozen=True)
class Json(Structured):
    """The key of a label and that of a wrapper are syntax, since no word says them.

    Attributes:
        key_shapes: Each (key, shape) that `shapes.learn` found.
    """

    name: ClassVar[str] = "json"
    token: ClassVar[re.Pattern[str]] = re.compile(r'"(?:[^"\\]|\\.)*"|[\w.+-]+|\S')
    constants: ClassVar[Mapping[str, bool | None]] = {"true": True, "false": False, "null": None}

    key_shapes: tuple[tuple[str, Shape], ...] = ()

    @classmethod
    def resembles(cls, meaning: str) -> bool:
        return meaning.lstrip().startswith(("{", "["))

    @functools.cached_property
    def layout(self) -> Layout:
        return Layout({key: Shape(*shape) for key, shape in self.key_shapes}, frozenset(self.lists))

    def fit(self, meanings: Sequence[str]) -> Self:
        learned = shapes.learn(self.read_all(dict.fromkeys(meanings)))
        return Structured.fit(
            dataclasses.replace(self, key_shapes=tuple(learned.items())), meanings
        )

    def quote(self, text: str) -> str:
        quoted = json.dumps(text, ensure_ascii=self.escapes_unicode)
        return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)

    def unquote(self, token: str) -> str | None:
        try:
            return json.loads(token) if token.startswith('"') else None
        except ValueError:
            return None
