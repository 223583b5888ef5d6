import dataclasses
import json

import pytest

from data_pipeline import saving


@dataclasses.dataclass(frozen=True)
class Inner:
    words: frozenset[str]


@dataclasses.dataclass(frozen=True)
class Outer:
    inner: Inner
    sizes: tuple[int, ...] = ()


def test_a_dataclass_comes_back_equal_and_its_sets_are_saved_in_order():
    value = Outer(Inner(frozenset("cab")), (2, 1))
    saved = json.loads(json.dumps(saving.to_json(value)))
    assert saved == {"inner": {"words": ["a", "b", "c"]}, "sizes": [2, 1]}
    assert saving.from_json(saved, Outer) == value


def test_a_missing_field_takes_its_default_or_raises_a_plain_error():
    assert saving.from_json({"inner": {"words": []}}, Outer).sizes == ()
    with pytest.raises(KeyError):
        saving.from_json({}, Outer)
