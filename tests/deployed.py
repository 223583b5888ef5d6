"""Uses an exported parser in a process that can import only what its requirements install."""

import importlib.metadata
import json
import os
import pathlib
import subprocess
import sys

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from semtag_jax.runs.export import export_parser

PROGRAM = """
import json, os, signal, sys
export, question, *absent = sys.argv[1:]
sys.modules.update(dict.fromkeys(absent))

from semtag_jax import Parser, cli, serving

parser = Parser.load(export)
parser.warmup()
serving.make_app(parser)
if not (child := os.fork()):
    signal.alarm(60)
    print(json.dumps(parser.parse([question] * 40)[-1].to_json()), flush=True)
    sys.exit()
assert os.waitpid(child, 0)[1] == 0
assert cli.main(["--config=demo"]) == 2
import semtag_jax.cli.commands  # As `evaluate` does.
sys.exit(cli.main(["predict", f"--workdir={export}", "--json", question]))
"""


def installed_by(lines, extras=("",)):
    """Yields the names of some requirements, and of all that they require."""
    for requirement in map(Requirement, lines):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in extras):
            yield canonicalize_name(requirement.name)
            inner = importlib.metadata.requires(requirement.name) or []
            if requirement.extras:  # A package may name itself, to join its extras.
                yield from installed_by(inner, ("", *requirement.extras))
            else:
                yield from installed_by(inner)


def deployed(workdir, export, question):
    """Returns the packages that the export installs, and the JSON of its parse of a question."""
    export_parser(workdir, export)
    lines = [
        line for file in export.glob("requirements*") for line in file.read_text().splitlines()
    ]
    packages = {*installed_by(line for line in lines if line[0] not in "#-"), "semtag-jax"}
    absent = [
        module
        for module, owners in importlib.metadata.packages_distributions().items()
        if packages.isdisjoint(map(canonicalize_name, owners))
    ]
    command = [sys.executable, "-c", PROGRAM, export, question, *absent]
    root = pathlib.Path(__file__).parents[1]
    (home := export / "home").mkdir()
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    result = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    assert not list(home.iterdir())  # A library that reports its use keeps an identifier there.
    assert result.returncode == 0, result.stderr
    assert "this needs the package" in result.stderr
    in_a_fork, from_the_command = map(json.loads, result.stdout.splitlines())
    assert in_a_fork["guess"] == from_the_command["guess"]
    return packages, from_the_command
