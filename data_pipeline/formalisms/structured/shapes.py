"""Which key of a JSON object is its label, and which only wraps its arguments."""

import collections
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from data_pipeline import InputError
from data_pipeline.formalisms.frames import Value
from data_pipeline.formalisms.structured.syntax import Data

KeyPath = tuple[str, ...]
Object = dict[str, Data]

# These settle what the data does not: with few pairs, or with the same keys in all of them.
_USUAL_HEADS = ("intent", "action", "tool", "function", "command", "name", "slot", "entity", "type")
_USUAL_WRAPPERS = ("arguments", "args", "parameters", "params", "input")
_FEW = 50
_RARE = 0.2
_LEAST_EXPLAINED = 0.25


class Shape(NamedTuple):
    """What the objects in one place have in common.

    Attributes:
        head: The path to the label.
        wrapper: The path to the object that holds the arguments, if one does.
        fixed: What every object has, and so no frame needs: the head, and the lists and objects
            that are there even if empty. Each is (path, "[]" or "{}", the places before it).
    """

    head: KeyPath = ()
    wrapper: KeyPath = ()
    fixed: tuple[tuple[KeyPath, str, tuple[KeyPath, ...]], ...] = ()

    def label(self, members: Object) -> str:
        """Returns the text at the head, or "" if there is none that can be a label."""
        head = at(members, self.head)
        is_label = isinstance(head, Value) and head.kind == "string" and head.text.strip("{[]}")
        return head.text if isinstance(head, Value) and is_label else ""

    def recurs_in(self, members: Object) -> bool:
        """Returns whether an inner object has this shape beyond doubt."""
        return bool(self.wrapper and self.label(members) and at(members, self.wrapper) is not None)

    def place(self, path: KeyPath) -> KeyPath:
        """Returns the path, but that of the wrapper for all within it."""
        return self.wrapper if self.wrapper and starts(path, self.wrapper) else path


def starts(path: KeyPath, prefix: KeyPath) -> bool:
    return path[: len(prefix)] == prefix


def at(data: Data | None, path: KeyPath) -> Data | None:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def learn(meanings: Iterable[Data]) -> dict[str, Shape]:
    """Returns the shape of the objects under each key that has one. The root's key is ""."""
    places = collections.defaultdict(list)
    listed = set()
    pending = [("", meaning) for meaning in meanings]
    for key, data in pending:
        if isinstance(data, dict):
            places[key].append(data)
            pending += data.items()
        elif isinstance(data, list):
            listed.add(key)
            pending += [(key, item) for item in data]
    roots = places.pop("", [])
    root = _shape(roots, is_root=True, is_item=True)
    labels = set(map(root.label, roots)) - {""}
    shapes = {"": root}
    for key, objects in places.items():
        if key in root.head[:-1] + root.wrapper or all(map(root.recurs_in, objects)):
            continue
        is_like_root = not labels.isdisjoint(map(root.label, objects))
        shapes[key] = (
            root if is_like_root else _shape(objects, is_root=False, is_item=key in listed)
        )
    return {key: shape for key, shape in shapes.items() if shape.head}


def of_calls(meanings: Iterable[Data], names: Collection[str]) -> Shape:
    """Returns the shape whose head most often holds one of the tools' names, or the empty one."""
    items = (item for data in meanings for item in (data if isinstance(data, list) else [data]))
    objects = [item for item in items if isinstance(item, dict)]
    flat = [dict(_flattened(members)) for members in objects]
    heads = collections.Counter(
        path
        for fields in flat
        for path, data in fields.items()
        if isinstance(data, Value) and data.text in names
    )
    if not heads:
        return Shape()
    head = max(heads, key=lambda path: (heads[path], -len(path)))
    counts = collections.Counter(path for fields in flat for path in fields)
    common = [path for path, count in counts.items() if count >= 0.9 * len(flat)]
    shape = Shape(head, _wrapper(head, objects, counts, common))
    if not shape.wrapper:
        _refuse_stray_keys(head, objects, counts, common)
    return shape._replace(fixed=tuple(_fixed(shape, objects, flat)))


def _refuse_stray_keys(
    head: KeyPath,
    objects: Sequence[Object],
    counts: Mapping[KeyPath, int],
    common: Collection[KeyPath],
) -> None:
    """Raises `InputError` if a rare key, such as a remark, hides that the calls have a wrapper.

    The wrapper would be taken for an argument, and every call would seem to break its schema.
    """
    strays = [p for p in counts if p[:-1] == head[:-1] and counts[p] <= _RARE * len(objects)]
    wrapper = _wrapper(head, objects, counts.keys() - strays, common)
    strays = [path for path in strays if path != wrapper]
    is_everywhere = all(at(members, wrapper) is not None for members in objects)
    if strays and wrapper and is_everywhere and wrapper[-1] in _USUAL_WRAPPERS:
        raise InputError(
            f"the key {strays[0][-1]!r} stands beside {wrapper[-1]!r} in only a few calls. "
            "Remove it, or move it inside if it is an argument."
        )


def _shape(objects: Sequence[Object], *, is_root: bool, is_item: bool) -> Shape:
    flat = [dict(_flattened(members)) for members in objects]
    counts = collections.Counter(path for fields in flat for path in fields)
    common = [path for path, count in counts.items() if count >= 0.9 * len(flat)]
    ranks = {}
    for path in common:
        labels = list(map(Shape(path).label, objects))
        if sum(map(bool, labels)) < 0.9 * len(labels):
            continue
        is_closed = len(set(labels)) <= len(labels) / (2 if is_root else 4)
        explained = _explained(labels, flat) if is_closed else 0.0
        is_usual = path[-1] in _USUAL_HEADS
        may_wrap = is_usual and (is_root or is_closed)
        wraps = may_wrap and bool(_wrapper(path, objects, counts, common))
        is_likely = wraps or (is_item and is_closed) or (is_root and len(labels) < _FEW)
        decides = explained > (_LEAST_EXPLAINED if is_root else 2 * _LEAST_EXPLAINED)
        if decides or (is_usual and is_likely and (is_root or len(counts) > 1)):
            order = _USUAL_HEADS.index(path[-1]) if is_usual else len(_USUAL_HEADS)
            ranks[path] = wraps, decides * round(explained, 1), -order, -len(path)
    if not ranks:
        return Shape()
    head = max(ranks, key=ranks.__getitem__)
    shape = Shape(head, _wrapper(head, objects, counts, common))
    return shape._replace(fixed=tuple(_fixed(shape, objects, flat)))


def _flattened(members: Object, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Data]]:
    for key, data in members.items():
        if isinstance(data, dict) and data:
            yield from _flattened(data, (*path, key))
        else:
            yield (*path, key), data


def _explained(labels: Sequence[str], paths: Sequence[Collection[KeyPath]]) -> float:
    """Returns the share of the variance in which keys an object has that its label explains."""

    def variance(groups: Sequence[str]) -> float:
        sizes = collections.Counter(groups)
        counts = collections.Counter(
            (group, path) for group, keys in zip(groups, paths, strict=True) for path in keys
        )
        squares = sum(count * (1 - count / sizes[group]) for (group, _), count in counts.items())
        return squares / (len(groups) - len(sizes))

    total = variance([""] * len(labels))
    return 1 - variance(labels) / total if total else 0.0


def _wrapper(
    head: KeyPath,
    objects: Sequence[Object],
    paths: Collection[KeyPath],
    common: Collection[KeyPath],
) -> KeyPath:
    """Returns the one object beside the head that holds all the keys that come and go."""
    depth = len(head)
    beside = {path[:depth] for path in paths if starts(path, head[:-1])}
    varying = [path for path in paths if path not in common]
    wrappers = [
        place
        for place in beside
        if all(starts(path, place) for path in varying)
        and 2 * sum(isinstance(at(members, place), dict) for members in objects)
        > sum(at(members, place) is not None for members in objects)
    ]
    return wrappers[0] if len(wrappers) == 1 else ()


def _fixed(
    shape: Shape, objects: Sequence[Object], flat: Sequence[Mapping[KeyPath, Data]]
) -> Iterator[tuple[KeyPath, str, tuple[KeyPath, ...]]]:
    empties = {path: "[]" for fields in flat for path, data in fields.items() if data == []}
    empties = {path: text for path, text in empties.items() if shape.place(path) == path}
    for path, empty in (empties | {shape.wrapper: "{}", shape.head: ""}).items():
        if path == shape.head or (path and all(at(fields, path) is not None for fields in objects)):
            votes: collections.Counter[KeyPath] = collections.Counter()
            for fields in flat:
                places = list(dict.fromkeys(map(shape.place, fields)))
                position = places.index(path) if path in places else len(places)
                votes.update(places[:position])
                votes.subtract(places[position:])
            yield path, empty, tuple(+votes)
