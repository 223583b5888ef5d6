"""`python run.py` is the `semtag` command, run from a checkout."""

from semtag_jax.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
