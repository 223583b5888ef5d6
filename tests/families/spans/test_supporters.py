import numpy as np
import pytest

from data_pipeline.values import Reader
from semtag_jax.families.spans import supporters
from semtag_jax.families.spans.catalogue import Catalogue, Signature
from semtag_jax.families.spans.parts import Part, Slot

CORN, OATS = (Slot("feed", "constant", name, "string") for name in ("corn", "oats"))
CATALOGUE = Catalogue({"order": Signature([], [CORN, OATS], ["feed"], True)}, (), Reader())


@pytest.mark.parametrize(
    ("like_corn", "like_oats", "expected"),
    [(0.6, 0.2, {CORN: 1}), (0.6, 0.5, {}), (0.1, 0.0, {})],
    ids=["synonym", "outsider", "unrelated"],
)
def test_only_a_word_that_is_clearly_one_member_stands_for_it(like_corn, like_oats, expected):
    row = {
        "like_names": np.array([[CATALOGUE.names["corn"], CATALOGUE.names["oats"]]] * 2),
        "likeness": np.array([[[0], [0]], [[like_corn], [like_oats]]]),
    }
    call = Part(Slot("", "frame", "order"), 0, 2, constants=(CORN,))
    assert supporters.clear(call, {CORN: 0}, row, CATALOGUE) == expected
