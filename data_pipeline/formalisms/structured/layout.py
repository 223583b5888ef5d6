"""Nested data as frames, and back.

A role is the path to its value as in JSON Pointer: `when/day`, with ~0 for ~ and ~1 for /. It
starts within the wrapper. One that starts with / is outside of that.
"""

import collections
import dataclasses
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from data_pipeline.formalisms.frames import WORDS, Frame, Value
from data_pipeline.formalisms.structured.shapes import KeyPath, Object, Shape, starts
from data_pipeline.formalisms.structured.syntax import Data, Invocation

# The labels of an object without a head, and of a list that no repeated role can stand for.
OBJECT, LIST = "{}", "[]"
_EMPTY = {OBJECT: Value(OBJECT, "literal"), LIST: Value(LIST, "literal")}
_NULLS = (Value("null", "literal"), Value("None", "literal"))


@dataclasses.dataclass(frozen=True)
class Layout:
    """All that frames leave unsaid about the data of one corpus.

    Attributes:
        shapes: See `shapes.learn`. None where labels are the names of calls.
        lists: Each (label, role) that holds a list even of one item. The label "" is any.
    """

    shapes: Mapping[str, Shape] | None
    lists: Collection[tuple[str, str]] = ()

    def frame(self, data: Data, key: str = "", role: str = "") -> Frame | Value:
        """Returns the frame of data that stands under `key` and fills `role`."""
        if isinstance(data, Value):
            return data
        if isinstance(data, list):
            return Frame(LIST, tuple([(role, self.frame(item, key, role)) for item in data]))
        label, entries = self._opened(data, key)
        arguments: list[tuple[str, Frame | Value]] = []
        for own_key, own_role, inner in entries:
            if inner in ([], {}):
                arguments.append((own_role, _EMPTY[LIST if inner == [] else OBJECT]))
                continue
            is_spread = isinstance(inner, list) and (
                len(inner) > 1 or self._is_list(label, own_role)
            )
            items = inner if isinstance(inner, list) and is_spread else [inner]
            arguments += [(own_role, self.frame(item, own_key, own_role)) for item in items]
        return Frame(label, tuple(arguments))

    def data(self, frame: Frame | Value, key: str = "") -> Data:
        """Undoes `frame`. Of two arguments that cannot both be written, the first is."""
        if isinstance(frame, Value):
            return {} if frame == _EMPTY[OBJECT] else [] if frame == _EMPTY[LIST] else frame
        if frame.label in ("", LIST):
            return [self.data(item, key) for _, item in frame.arguments]
        shape = Shape() if frame.label == OBJECT else self._expected(key)
        fillers = collections.defaultdict(list)
        for role, filler in frame.arguments:
            if role != WORDS:
                fillers[role].append(filler)
        entries: list[tuple[KeyPath, Data]] = []
        for role, group in fillers.items():
            path = _path(role, shape.wrapper)
            if shape.head and (starts(path, shape.head) or starts(shape.head, path)):
                continue
            full = [filler for filler in group if filler not in _EMPTY.values()]
            items = [self.data(filler, path[-1]) for filler in full or group[:1]]
            is_list = full and self._is_list(frame.label, role) and items[0] not in _NULLS
            entries.append((path, items if is_list or len(items) > 1 else items[0]))
        for path, empty, before in shape.fixed:
            if not any(starts(other, path) for other, _ in entries):
                ends = [
                    i for i, (other, _) in enumerate(entries, 1) if shape.place(other) in before
                ]
                data = self.data(_EMPTY.get(empty, Value(frame.label)))
                entries.insert(max(ends, default=0), (path, data))
        members = _nested(entries)
        return (
            Invocation(frame.label, members)
            if self.shapes is None and frame.label != OBJECT
            else members
        )

    def learn_lists(self, meanings: Iterable[Data]) -> tuple[tuple[str, str], ...]:
        """Returns the roles whose fillers are always lists, where they are not null."""
        votes = collections.defaultdict(set)
        pending = [("", meaning) for meaning in meanings]
        for key, data in pending:
            if isinstance(data, list):
                pending += [(key, item) for item in data]
            elif not isinstance(data, Value):
                label, entries = self._opened(data, key)
                for own_key, role, inner in entries:
                    pending.append((own_key, inner))
                    for owner in (label, "") if inner not in _NULLS else ():
                        votes[owner, role].add(isinstance(inner, list))
        always = {place for place, vote in votes.items() if vote == {True}}
        return tuple(sorted(p for p in always if not p[0] or ("", p[1]) not in always))

    def _is_list(self, label: str, role: str) -> bool:
        return ("", role) in self.lists or (label, role) in self.lists

    def _expected(self, key: str) -> Shape:
        shapes = self.shapes or {}
        return shapes.get(key) or shapes.get("") or Shape()

    def _shape(self, members: Object, key: str) -> Shape:
        """Returns the shape that an object is found to have, which may be the empty one."""
        shape = self._expected(key)
        has_it = shape.label(members) if key in (self.shapes or ()) else shape.recurs_in(members)
        return shape if has_it else Shape()

    def _opened(
        self, data: Invocation | Object, key: str
    ) -> tuple[str, list[tuple[str, str, Data]]]:
        """Returns the label, and the (key, role, data) of each argument."""
        if isinstance(data, Invocation):
            label, members, shape = data.name, data.arguments, Shape()
        else:
            shape = self._shape(data, key)
            label, members = shape.label(data) or OBJECT, data
        unsaid: list[tuple[KeyPath, Data]] = [
            (path, [] if empty == LIST else {}) for path, empty, _ in shape.fixed
        ]
        return label, [
            (path[-1], _role(path, shape.wrapper), inner)
            for path, inner in self._entries(members, shape, ())
            if path != shape.head and (path, inner) not in unsaid
        ]

    def _entries(
        self, members: Object, shape: Shape, path: KeyPath
    ) -> Iterator[tuple[KeyPath, Data]]:
        """Flattens the inner objects that have no label of their own."""
        for key, data in members.items():
            here = (*path, key)
            is_envelope = here == shape.wrapper or starts(shape.head, here)
            if isinstance(data, dict) and data and (is_envelope or not self._shape(data, key).head):
                yield from self._entries(data, shape, here)
            else:
                yield here, data


def role_of(keys: Sequence[str]) -> str:
    """Returns the role of the value that some keys lead to, within a call's arguments.

    >>> role_of(["when", "day"])
    'when/day'
    """
    escaped = (key.replace("~", "~0").replace("/", "~1") for key in keys)
    # A bare ~ keeps a blank key from being taken for `WORDS`, or for no role.
    return "/".join(key if key.strip() else f"~{key}" for key in escaped)


def _role(path: KeyPath, wrapper: KeyPath) -> str:
    is_inside = starts(path, wrapper) and path != wrapper
    return role_of(path[len(wrapper) :]) if is_inside else f"/{role_of(path)}"


def _path(role: str, wrapper: KeyPath) -> KeyPath:
    keys = (key if key[1:].strip() else key.removeprefix("~") for key in role.split("/"))
    path = tuple(key.replace("~1", "/").replace("~0", "~") for key in keys)
    return path[1:] if role.startswith("/") else wrapper + path


def _nested(entries: Iterable[tuple[KeyPath, Data]]) -> Object:
    members: Object = {}
    for (*keys, last), data in entries:
        inner: Data = members
        for key in keys:
            inner = inner.setdefault(key, {}) if isinstance(inner, dict) else inner
        if isinstance(inner, dict):
            inner.setdefault(last, data)
    return members
