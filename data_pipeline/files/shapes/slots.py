"""The one meaning that every way of marking slots in an utterance becomes."""

import collections
from collections.abc import Iterable
from typing import Any


def meaning(intent: Any, slots: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Returns an intent, unless it is None, and its slots. A repeated slot holds a list.

    >>> meaning("brew", [("tea", "mint"), ("cups", "two"), ("tea", "sage")])
    {'intent': 'brew', 'slots': {'tea': ['mint', 'sage'], 'cups': 'two'}}
    """
    grouped = collections.defaultdict(list)
    for name, value in slots:
        grouped[name].append(value)
    filled = {name: values if len(values) > 1 else values[0] for name, values in grouped.items()}
    return {"slots": filled} if intent is None else {"intent": intent, "slots": filled}
