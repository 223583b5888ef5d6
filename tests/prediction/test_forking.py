"""A web server loads a parser and then forks. `tests/deployed.py` does so without JAX."""

import pathlib
import subprocess
import sys

PROGRAM = """
import os, signal, sys
from semtag_jax import InputError, Parser

def in_a_fork():
    if not os.fork():
        signal.alarm(100)
        try:
            print(parser.parse(["flights to Oslo"])[0].guess)
        except InputError as error:
            print(error)
        sys.stdout.flush()
        os._exit(0)
    os.wait()

parser = Parser.load(sys.argv[1]).with_settings({"decode.beam_size": 1})
in_a_fork()
parser.predictors[0].weights.parser
in_a_fork()
"""


def test_a_parser_in_jax_answers_after_a_fork_or_says_why_it_cannot(version_1_run):
    command = [sys.executable, "-c", PROGRAM, version_1_run]
    output = subprocess.check_output(command, cwd=pathlib.Path(__file__).parents[2], text=True)
    before_jax_started, after = output.splitlines()
    assert before_jax_started.startswith("( lambda $0")
    assert "forked after a parser had started JAX" in after
