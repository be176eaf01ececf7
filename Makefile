PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

demo: .venv/installed
	$(BIN)/evocircuit run iris

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist loadgroup
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -n 2 tests/hardware tests/genomes tests/evo

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-test: setup.cfg | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@ .venv/installed
