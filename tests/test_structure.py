"""The rules of docs/architecture.md that import-linter cannot check."""

import ast
import collections
import pathlib
import re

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


def test_only_the_families_tell_themselves_apart():
    users = {
        str(path)
        for path, module in MODULES.items()
        if re.search(
            r"Seq2SeqFamily|Coarse2FineFamily|'seq2seq'|'coarse2fine'", ast.unparse(module)
        )
        and path.parts[1] != "families"
    }
    assert users == {"semtag_jax/run_folder/migrations.py"}
