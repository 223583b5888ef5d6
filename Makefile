PYTHON ?= python3
VENV ?= .venv
CONFIG ?= configs/demo.py

# Without cached bytecode, every process that a test starts would compile JAX's source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

run: $(VENV)/.installed
	$(VENV)/bin/python run.py --config=$(CONFIG) $(ARGS)

test: $(VENV)/.installed
	$(VENV)/bin/python -m pytest -n auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder $(ARGS)

lint: $(VENV)/.installed
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

$(VENV)/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet uv
	$(VENV)/bin/python -m uv pip install --quiet -r requirements.txt
	touch $@
