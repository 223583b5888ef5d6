from data_pipeline.entities import Entry, Linker, learn_marker_linker
from data_pipeline.example import Example
from data_pipeline.formalisms import detect
from data_pipeline.text import tokenize

QUERY = 'SELECT id FROM ferry WHERE goal = "port_name0" AND month = month0 AND open = "YES"'
EXAMPLES = 2 * [
    Example(
        "yes ferries to port_name0 in month0",
        QUERY,
        entities=(("month0", month), ("port_name0", port)),
    )
    for port, month in [("OBAN", "3"), ("PORT ELLEN", "8")]
]


def test_raw_questions_get_the_corpus_markers_and_no_others():
    linker = learn_marker_linker(EXAMPLES, detect([QUERY]), [Entry("august", "8", "month")])
    reading = Linker.from_json(linker.to_json()).readings(tokenize("yes to Port Ellen in August"))[
        0
    ]
    assert reading.words == ("yes", "to", "port_name0", "in", "month0")
    assert reading.constants == {
        "port_name0": '"PORT ELLEN"',
        '"port_name0"': '"PORT ELLEN"',
        "month0": "8",
    }
