"""Scores `attach` without each of its rules, on hard folds of COGS, SLOG and GeoQuery.

python benchmarks/attach_ablation.py cogs --without nothing names --records=results/attach_rules
"""

import argparse
import contextlib
import json
import math
import pathlib
import shlex
import sys
from unittest import mock

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

from benchmarks import hard_folds
from semtag_jax import runtime
from semtag_jax.families.attach import anchoring, grafting, spelling
from semtag_jax.runs import records
from semtag_jax.runs.folder import RunFolder

# What turns each rule off.
SWITCHES: dict[str, contextlib.AbstractContextManager[object]] = {
    "nothing": contextlib.nullcontext(),
    "names": mock.patch.object(anchoring, "_NAME_BONUS", 0),
    "open classes": mock.patch.object(spelling, "_NEW_LABELS", math.inf),
    "closed classes": mock.patch.object(spelling, "_NEW_LABELS", -1),
    "grafting": mock.patch.object(grafting, "grafted", lambda *_: []),
    "the walk": mock.patch.object(grafting, "_ONWARD", 0),
    "even sources": mock.patch.object(grafting, "_sources", lambda pairs, _: pairs[:5000]),
    "grafting again": mock.patch.object(grafting, "_AGAIN", 0),
    "larger donors": mock.patch.object(grafting, "_weight", lambda _: 1),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=("cogs", "slog", "geoquery"))
    parser.add_argument("--without", nargs="+", choices=SWITCHES, default=list(SWITCHES))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--records", type=pathlib.Path, required=True)
    options = parser.parse_args()
    runtime.prepare_to_train()
    runtime.keep_freed_memory()

    overrides = {"seed": options.seed, "parser.family": "attach"}
    if options.corpus == "geoquery":
        folds = list(map(hard_folds.geoquery, range(hard_folds.TEMPLATE_FOLDS)))
    else:
        folds = [getattr(hard_folds, options.corpus)()]
    for rule in options.without:
        with SWITCHES[rule]:
            scores = [hard_folds.trial(fold, overrides) for fold in folds]
        record = {"command": shlex.join(["python", *sys.argv]), "seed": options.seed}
        record |= {**records.provenance(), "without": rule, "folds": scores}
        name = f"{options.corpus}-{rule.replace(' ', '_')}-{options.seed}.json"
        RunFolder(options.records).write(name, record)
        print(rule, json.dumps(scores), flush=True)


if __name__ == "__main__":
    main()
