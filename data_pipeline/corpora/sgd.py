"""The Schema-Guided Dialogue set (CC BY-SA 4.0): first turns as calls, with the services' schemas.

A tool is an intent. Training takes its first ten dialogues with one service in the corpus's dev
side, and the others are the test side.
"""

import dataclasses
import datetime
import json
import pathlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from data_pipeline.corpora import few_shot
from data_pipeline.corpora.corpus import Pinned
from data_pipeline.example import Example, Splits
from data_pipeline.files import SourceFile
from data_pipeline.files.downloads import GITHUB
from data_pipeline.formalisms import Json
from data_pipeline.schemas import Tool, Tools

_DATA = (
    f"{GITHUB}/google-research-datasets/dstc8-schema-guided-dialogue/"
    "e852981ae34990f4358979625854259302feaa78/dev"
)
_SHA256 = {
    "schema.json": "8fee8b1211500a4a1fb071765150e3267d20148bcad72a22c04bb1fdcd649366",
    "dialogues_001.json": "fe3a8ed9e160c15e20e7cfd16d03734b4473df0d3864f2ad687ea9eeee5eea52",
    "dialogues_002.json": "fcbc8ba411ed8b3e0b06dff31819dc366f6bc6d228e021053920365e11004b03",
    "dialogues_003.json": "5915cea36b77de920fbd66569333db2395626ec465ba23e2f0caa77fba2e5dae",
    "dialogues_004.json": "d379a5149a86304a22162531e122ff9a7b8e9e46178789a5170e0a7091dd2bbf",
    "dialogues_005.json": "107d8bc1ce21b06453f33cc8dfc19172e0956646b47d9c1db7bdcd978a323d73",
    "dialogues_006.json": "20140828f25496461003140b67a5987d954109d9e14e12e472ed565ed2843bc3",
    "dialogues_007.json": "d9af6ffcb69257ab3ce10e4637fc4d45d268094e55693b170a9b5b9d914dc611",
}
# Every dialogue takes place on this day.
_TODAY = datetime.datetime(2019, 3, 1)

_Json = dict[str, Any]


def _services(path: pathlib.Path) -> dict[str, _Json]:
    """Returns the services by name, but for any that repeats an earlier one's intent."""
    services, taken = {}, set[str]()
    for service in json.loads(path.read_bytes()):
        names = {intent["name"] for intent in service["intents"]}
        if taken.isdisjoint(names):
            services[service["service_name"]] = service
            taken |= names
    return services


def _properties(service: _Json) -> dict[str, _Json]:
    """Returns the JSON Schema of each of a service's slots."""
    return {s["name"]: _type(s) | {"description": s["description"]} for s in service["slots"]}


def _type(slot: _Json) -> _Json:
    values = slot["possible_values"]
    if slot["is_categorical"]:
        if set(values) == {"True", "False"}:
            return {"type": "boolean"}
        if all(map(str.isdecimal, values)):
            return {"type": "integer"}
        return {"type": "string", "enum": values}
    for word in ("date", "time"):
        if word in slot["name"].split("_"):
            return {"type": "string", "format": word}
    return {"type": "string"}


def _value(action: _Json, schema: _Json) -> str | int | bool:
    canonical = action["canonical_values"][0]
    if schema["type"] == "boolean":
        return canonical == "True"
    if schema["type"] == "integer":
        return int(canonical)
    return canonical if "enum" in schema or "format" in schema else action["values"][0]


def _examples(path: pathlib.Path, services: Mapping[str, _Json]) -> Iterator[Example]:
    for dialogue in json.loads(path.read_bytes()):
        turn = dialogue["turns"][0]
        frame = turn["frames"][0]
        if len(dialogue["services"]) > 1 or frame["service"] not in services:
            continue
        informed = [action for action in frame["actions"] if action["act"] == "INFORM"]
        if any("dontcare" in action["values"] for action in informed):
            continue
        properties = _properties(services[frame["service"]])
        arguments = {a["slot"]: _value(a, properties[a["slot"]]) for a in informed}
        origin, name = f"{path}, {dialogue['dialogue_id']}", frame["state"]["active_intent"]
        example = few_shot.example(origin, turn["utterance"], name, arguments)
        yield dataclasses.replace(example, now=_TODAY)


def _read(paths: Sequence[pathlib.Path], split: str, seed: int) -> Splits:
    services = _services(paths[0])
    examples = (example for path in paths[1:] for example in _examples(path, services))
    train, test = few_shot.first_of_each_tool(examples)
    return {"train": train, "test": test}


def _tools(paths: Sequence[pathlib.Path]) -> Tools:
    """No argument is required, since people leave them for later turns."""
    tools = []
    for service in _services(paths[0]).values():
        properties = _properties(service)
        for intent in service["intents"]:
            slots = [*intent["required_slots"], *intent["optional_slots"]]
            schema = {"type": "object", "properties": {slot: properties[slot] for slot in slots}}
            tools.append(Tool.of(intent["name"], intent["description"], schema))
    return Tools(tuple(tools))


SGD = Pinned(
    name="sgd",
    description="Schema-Guided Dialogue (Rastogi et al. 2020): first turns, ten examples a tool",
    formalism=Json(),
    sources=tuple(
        SourceFile(f"sgd/{name}", f"{_DATA}/{name}", sha256) for name, sha256 in _SHA256.items()
    ),
    reader=_read,
    splits=("question",),
    tools=_tools,
)
