import itertools

import pytest

_MOVES = {"hop": "HOP", "spin": "SPIN", "bow": "BOW"}


@pytest.fixture(scope="session")
def dances():
    """A made-up language. `then` binds least, and only a move can be done `slowly`."""
    steps = _MOVES | {f"slowly {word}": f"slow ( {token} )" for word, token in _MOVES.items()}
    steps |= {f"wait {n}": f"pause ( {n} )" for n in (2, 5)}
    steps |= {f"{words} again": f"both ( {step} , {step} )" for words, step in steps.items()}
    pairs = itertools.product(steps.items(), repeat=2)
    return steps | {f"{a} then {b}": f"seq ( {x} , {y} )" for (a, x), (b, y) in pairs}
