"""Cuts a fold from SLOG (Li et al. 2023) that holds out the deepest nesting of each kind.

    python benchmarks/slog_folds.py slog/train.tsv files/slog
    semtag --config=custom --config.data.path=files/slog

The file's third column is the category. Those of depth 4 become test.tsv, and the rest, which nest
at most twice, become train.tsv.
"""

import argparse
import pathlib

DEEPEST = ("pp_4", "cp_4", "center_embed_4")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=pathlib.Path)
    parser.add_argument("folder", type=pathlib.Path)
    arguments = parser.parse_args()
    rows = arguments.source.read_text(encoding="utf-8").splitlines()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for side, is_deep in {"train": False, "test": True}.items():
        lines = (f"{row}\n" for row in rows if row.endswith(DEEPEST) == is_deep)
        (arguments.folder / f"{side}.tsv").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
