"""The rules of docs/architecture.md that import-linter cannot check."""

import ast
import collections
import pathlib
import re
import subprocess
import sys

import pytest

from semtag_jax.families import FAMILIES

ROOT = pathlib.Path(__file__).parents[1]
MODULES = {
    path.relative_to(ROOT): ast.parse(path.read_text("utf-8"))
    for package in ("data_pipeline", "semtag_jax")
    for path in (ROOT / package).rglob("*.py")
}


def test_no_two_public_types_share_a_name():
    homes = collections.defaultdict(list)
    for path, module in MODULES.items():
        for node in module.body:
            target = node.targets[0] if isinstance(node, ast.Assign) else node
            name = getattr(target, "name", "") or getattr(target, "id", "")
            if re.match(r"[A-Z][a-z]", name):
                homes[name].append(str(path))
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


@pytest.mark.parametrize(
    "family", ["seq2seq", "coarse2fine", "spans", "attach", "clauses", "grammar"]
)
def test_no_code_outside_a_family_asks_for_it_by_name(family):
    """A preset may choose a family, and a migration may say which one an earlier run had."""

    def names_it(module):
        compared = (node for node in ast.walk(module) if isinstance(node, ast.Compare | ast.Match))
        return any(f"'{family}'" in ast.unparse(node) for node in compared)

    askers = {str(path) for path, module in MODULES.items() if names_it(module)}
    allowed = {"semtag_jax/runs/migrations.py", "semtag_jax/config/presets.py"}
    assert family in FAMILIES
    assert {path for path in askers - allowed if f"families/{family}/" not in path} == set()


def loaded_by(program):
    program += "\nimport sys; print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()


def test_importing_the_parser_loads_no_jax():
    assert {"jax", "flax"}.isdisjoint(loaded_by("from semtag_jax import Parser"))


def test_no_predictor_loads_training_code():
    modules = loaded_by(
        "from semtag_jax import Parser\n"
        "from semtag_jax.families import FAMILIES, ensemble\n"
        "for family in FAMILIES.values(): family.predictor_class()"
    )
    assert "semtag_jax.families.attach.predictor" in modules
    assert {"optax", "orbax", "data_pipeline.augment", "semtag_jax.training"}.isdisjoint(modules)
