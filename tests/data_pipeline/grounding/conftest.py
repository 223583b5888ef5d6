import json

import pytest

from data_pipeline.batches import Preprocessor


@pytest.fixture(scope="session")
def objector(prepare):
    """Returns what learns from pairs, and gives the objections to a question's meaning as text."""

    def learn(rows):
        preprocessor = Preprocessor.from_json(json.loads(json.dumps(prepare(rows).to_json())))

        def objections(question, meaning):
            reading = preprocessor.readings(question)[0]
            return "; ".join(preprocessor.faults(reading, preprocessor.parse(meaning)).objections)

        return objections

    return learn
