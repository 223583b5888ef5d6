import datetime

import pytest

from data_pipeline import text
from data_pipeline.corpora import tool_calls
from data_pipeline.example import Example
from data_pipeline.formalisms import detection
from data_pipeline.schemas import tool_lists
from semtag_jax.families.spans import alignment


def _tool(name, description, required, **properties):
    parameters = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "description": description, "parameters": parameters}


TOOLS = [
    _tool(
        "brew",
        "Brew tea.",
        ["cups"],
        cups={"type": "integer", "description": "How many cups"},
        tea={"enum": ["mint", "green", "earl_grey"]},
        iced={"type": "boolean"},
        extras={"type": "array", "items": {"enum": ["milk", "honey", "lemon"]}},
    ),
    _tool("sail", "Sail.", ["port"], port={"type": "string"}, day={"type": "string"}),
    _tool("cancel_trip", "Cancel a trip.", [], number={"type": "integer"}),
]
PAIRS = {
    "brew two cups of mint": 'brew(cups=2, tea="mint")',
    "make 3 cups of green with milk": 'brew(cups=3, tea="green", extras=["milk"])',
    "brew 4 cups with honey and milk": 'brew(cups=4, extras=["honey", "milk"])',
    "sail to Port Ellen tomorrow": 'sail(port="Port Ellen", day="2031-04-10")',
    "on Friday go to Oban": 'sail(port="Oban", day="2031-04-11")',
    "sail to Vik": 'sail(port="Vik")',
    "brew 5 cups and then sail to Rye": '[brew(cups=5), sail(port="Rye")]',
    "sail to Kesh and Tull": '[sail(port="Kesh"), sail(port="Tull")]',
}


@pytest.fixture(scope="session")
def tea_and_ports():
    """The alignment of a few pairs, whose tools have more than the pairs use."""
    examples = [Example(*pair) for pair in PAIRS.items()]
    formalism = detection.detect(list(PAIRS.values()))
    formalism, tools = tool_calls.fitted(formalism, tool_lists.parse(TOOLS, "tools"), examples)
    now = datetime.datetime(2031, 4, 9)
    pairs = [
        alignment.Pair(text.pieces(said), formalism.frame(formalism.parse(meaning)), now)
        for said, meaning in PAIRS.items()
    ]
    return alignment.align(pairs, keep_words=False, tools=tools, separate=True)
