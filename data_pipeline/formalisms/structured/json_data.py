"""JSON: a tool call, an intent with its slots, or any other object or list.

{"name": "set_timer", "arguments": {"length": "ten minutes", "silent": true}}
"""

import dataclasses
import functools
import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Self

from data_pipeline.formalisms.frames import CallData
from data_pipeline.formalisms.structured import shapes
from data_pipeline.formalisms.structured.layout import Layout
from data_pipeline.formalisms.structured.notation import Structured
from data_pipeline.formalisms.structured.shapes import KeyPath, Shape
from data_pipeline.formalisms.tree import Tree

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

    def fit_to_schemas(
        self,
        meanings: Sequence[str],
        names: Collection[str],
        is_list: Mapping[tuple[str, str], bool],
    ) -> Self:
        """Only a call has a label, so that the roles within it are those of its schema."""
        shape = shapes.of_calls(self.read_all(meanings), names)
        shaped = dataclasses.replace(self, key_shapes=(("", shape),) if shape.head else ())
        return Structured.fit_to_schemas(shaped, meanings, names, is_list)

    @property
    def has_calls(self) -> bool:
        return bool(self._root.head)

    def calls(self, tree: Tree) -> list[CallData]:
        data, (head, wrapper, _) = self.data(tree), self._root
        calls: list[CallData] = []
        for item in data if isinstance(data, list) else [data]:
            name = _at(item, head)
            if not isinstance(name, str):
                calls.append({"name": "", "arguments": {}})
            elif wrapper:
                arguments = _at(item, wrapper)
                calls.append({"name": name, "arguments": {} if arguments is None else arguments})
            else:
                others = {key: value for key, value in item.items() if key != head[0]}
                calls.append({"name": name, "arguments": others})
        return calls

    @property
    def _root(self) -> Shape:
        return Shape(*dict(self.key_shapes).get("", Shape()))

    def quote(self, text: str) -> str:
        quoted = json.dumps(text, ensure_ascii=self.escapes_unicode)
        return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)

    def unquote(self, token: str) -> str | None:
        try:
            return json.loads(token) if token.startswith('"') else None
        except ValueError:
            return None


def _at(data: Any, path: KeyPath) -> Any:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data
