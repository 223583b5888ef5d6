"""How the names that exist now, the `values` of a question, steer its search."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from data_pipeline import text
from data_pipeline.entities.current_names import CurrentNames, NameMatch
from data_pipeline.values import requests
from semtag_jax.families.spans import forms
from semtag_jax.families.spans.catalogue import Catalogue
from semtag_jax.families.spans.parts import Slot

# What a listed name adds to the log-odds of a tool that takes it, and to the score of its span.
_FOR_A_LABEL, _FOR_A_SPAN = 3.0, 8.0


@dataclasses.dataclass(frozen=True)
class Listed:
    """The listed names in one request."""

    catalogue: Catalogue
    names: CurrentNames
    pieces: Sequence[str]

    def covers(self, label: str, slot: Slot) -> bool:
        return bool(self.names and forms.copies(slot) and self.names.key(label, slot.role))

    def gain(self, label: str) -> float:
        """Returns what the request's names add to the log-odds of a label, and of its topic."""
        slots = self.catalogue.signatures[label].slots
        return _FOR_A_LABEL * any(self.matches(label, slot) for slot in slots)

    def labels(self, log_probs: Float[np.ndarray, " labels"]) -> Float[np.ndarray, " labels"]:
        """Returns the labels' log-probabilities, given which tools take a name that is said."""
        if not self.names:
            return log_probs
        gains = list(map(self.gain, self.catalogue.labels))
        return log_probs + gains - np.logaddexp.reduce(log_probs + gains)

    def gains(
        self, label: str, start: int, spans: Float[np.ndarray, "n n slots"]
    ) -> Float[np.ndarray, "n n slots"]:
        """Returns what to add to the model's scores of a label's spans, from the piece `start` on.

        A name gains nothing inside a longer run that the model takes for the name. So "guest
        bedroom lamp" is declined, and not taken for the listed "bedroom lamp".
        """
        gains, length = np.zeros_like(spans), len(spans)
        for number, slot in enumerate(self.catalogue.signatures[label].slots):
            matches = self.matches(label, slot)
            for match in matches:
                first, last = match.span[0] - start, match.span[1] - 1 - start
                if first < 0 or last >= length or any(_is_within(match, m) for m in matches):
                    continue
                if self.contrast(match) is not None:
                    gains[: last + 1, first:, number] = -4 * _FOR_A_SPAN  # All that overlaps it.
                    continue
                before = text.folded(self.pieces[start + first - 1]) if first else "the"
                is_longer = before.isalnum() and before not in requests.FUNCTION_WORDS
                scores = spans[:, last, number]
                if not (is_longer and scores[first - 1] > max(scores[first] + 1, 0)):
                    gains[first, last, number] = _FOR_A_SPAN * match.similarity**2
            # Any other words are then less likely to be the name, unless they are a list's items.
            if (gains[..., number] > 0).any() and slot.role not in self.catalogue.repeated:
                gains[..., number] -= _FOR_A_SPAN / 2 * (gains[..., number] == 0)
        return gains

    def contrast(self, match: NameMatch) -> int | None:
        """Returns the place of a "not" that rules a name out, as in "the gate, not the shed"."""
        return requests.contrast(list(map(text.folded, self.pieces)), match.span[0])

    def matches(self, label: str, slot: Slot) -> Sequence[NameMatch]:
        key = self.covers(label, slot) and self.names.key(label, slot.role)
        if key and key not in self._by_key:
            self._by_key[key] = self.names.find(label, slot.role, self.pieces)
        return self._by_key[key] if key else ()

    @functools.cached_property
    def _by_key(self) -> dict[str, Sequence[NameMatch]]:
        return {}


def _is_within(inner: NameMatch, outer: NameMatch) -> bool:
    (start, end), (outer_start, outer_end) = inner.span, outer.span
    is_inside = outer_start <= start and end <= outer_end and inner.span != outer.span
    return is_inside and inner.value != outer.value
