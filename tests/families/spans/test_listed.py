import numpy as np
import pytest

from data_pipeline import text
from data_pipeline.entities.current_names import CurrentNames
from semtag_jax.families.spans.listed import Listed

NAMES = CurrentNames.of({"sail.port": ["Port Erin", "Stornoway"]})


@pytest.fixture
def port_gains(tea_and_ports):
    """Gives the gain of each span as the port, if the model scores one span highly."""
    slots = tea_and_ports.catalogue.signatures["sail"].slots
    port = [slot.role for slot in slots].index("port")

    def gains(request, favoured=(0, 0)):
        pieces = text.pieces(request)
        spans = np.zeros((len(pieces), len(pieces), len(slots)))
        spans[favoured] = 10
        return Listed(tea_and_ports.catalogue, NAMES, pieces).gains("sail", 0, spans)[..., port]

    return gains


def test_a_listed_name_makes_its_tool_likelier(tea_and_ports):
    catalogue = tea_and_ports.catalogue
    even = np.full(len(catalogue.labels), -np.log(len(catalogue.labels)))
    with_name, without = (
        Listed(catalogue, NAMES, text.pieces(said)).labels(even) for said in ("Stornoway", "Rye")
    )
    assert catalogue.labels[with_name.argmax()] == "sail"
    assert np.exp(with_name).sum() == pytest.approx(1)
    assert without == pytest.approx(even)


def test_only_the_names_own_span_gains_and_less_if_it_is_misspelt(port_gains):
    assert np.argwhere(port_gains("sail to Port Erin now") > 0).tolist() == [[2, 3]]
    assert port_gains("sail to Stornoway")[2, 2] > port_gains("sail to Stornaway")[2, 2] > 0


def test_a_name_gains_nothing_inside_a_longer_one_that_the_model_prefers(port_gains):
    assert port_gains("sail to New Stornoway")[3, 3] > 0
    assert not port_gains("sail to New Stornoway", favoured=(2, 3)).any()
