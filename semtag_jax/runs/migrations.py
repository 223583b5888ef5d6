"""Brings what earlier releases saved up to date, as it is read. The files stay as they are.

Each step looks at the content and not at a version, since a record has none, and a resumed folder
holds files of two formats.
"""

from collections.abc import Callable, Mapping
from typing import Any

from data_pipeline.settings import NONE
from semtag_jax.config import Settings

_Json = dict[str, Any]


def _name_what_the_corpus_implied(values: _Json) -> _Json:
    corpus = values["data.corpus"]
    return {
        "parser.family": "coarse2fine" if corpus.startswith("wikisql") else "seq2seq",
        "data.preprocessed": corpus.endswith(("_lambda", "_sql")),
    } | values


def _keep_the_confidences(values: _Json) -> _Json:
    """A folder is calibrated if its decoding.json has a calibration, so that key has gone."""
    values = {key: value for key, value in values.items() if key != "decode.calibrate"}
    return {"decode.min_confidence": 0.0} | values


def _keep_reading_final_marks(values: _Json) -> _Json:
    return {"data.final_marks": True} | values if values["parser.family"] == "spans" else values


def _keep_the_one_parser(values: _Json) -> _Json:
    return {"data.refit": False} | values


def _link_spans_only_in_own_data(values: _Json) -> _Json:
    return {"data.link_spans": not values["data.corpus"]} | values


def _read_no_tools_or_times(values: _Json) -> _Json:
    """The `tools` and `now` fields of a user's rows were not read."""
    return values if values["data.corpus"] else {"data.tools": NONE, "data.now": NONE} | values


def _share_no_features(values: _Json) -> _Json:
    return {"parser.shared_features": False} | values


# Oldest first. A key that is renamed or removed, or whose default changes, needs a step here.
_CONFIG_STEPS: list[Callable[[_Json], _Json]] = [
    _name_what_the_corpus_implied,
    _keep_the_confidences,
    _keep_reading_final_marks,
    _keep_the_one_parser,
    _link_spans_only_in_own_data,
    _read_no_tools_or_times,
    _share_no_features,
]


def settings(saved: Mapping[str, Any]) -> Settings:
    """Returns the settings for the flat values of a config.json or a record."""
    values = dict(saved)
    for step in _CONFIG_STEPS:
        values = step(values)
    return Settings().with_values(values)


def vocabularies(saved: _Json, decoding: _Json) -> _Json:
    """Until format 3, a decoder's grammar was in decoding.json."""
    return {"grammar": decoding["grammar"]} | saved if decoding.get("grammar") else saved


def preprocessor(saved: _Json) -> _Json:
    """In format 1, any word of a certain shape was a marker, and the shape was not saved."""
    formalism = saved["formalism"]
    shape = r"([a-z][a-z_]{2,})[0-9]" if formalism["name"] == "sql" else r"([a-z]+)\d"
    codec = _codec(saved.get("codec", {"name": "identity"}))
    return saved | {"formalism": {"marker_pattern": shape} | formalism, "codec": codec}


def _codec(saved: _Json) -> _Json:
    if saved["name"] == "chain":
        return saved | {"codecs": list(map(_codec, saved["codecs"]))}
    return {"marker_pattern": r"[^\W\d]+\d+"} | saved if saved["name"] == "spelled_names" else saved
