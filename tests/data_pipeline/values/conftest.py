import pytest

from data_pipeline.text import pieces
from data_pipeline.values import Reader, mentions


@pytest.fixture(scope="session")
def whole_values():
    """Returns what maps the text of each value that lies in no longer one to one of its forms."""

    def find(text, form, reader=None):
        cut = pieces(text)
        values = [(m.span, m.forms) for m in mentions.find(reader or Reader(), cut, None)]
        spans = {span for span, _ in values}
        return {
            "".join(cut[start:end]).strip(): forms[form]
            for (start, end), forms in values
            if form in forms and not any(i <= start and end <= j for i, j in spans - {(start, end)})
        }

    return find
