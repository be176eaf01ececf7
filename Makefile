PYTHON ?= python3
BIN := .venv/bin
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo test lint behaviour bounds programs

demo: .venv/installed
	$(BIN)/evocircuit run iris

# The checks run side by side, since each spends minutes waiting for a single compiler.
test:
	$(MAKE) --jobs 3 --output-sync lint behaviour bounds

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

behaviour: .venv/installed-test programs
	$(BIN)/pytest -n 2 --dist loadgroup

bounds: .venv/installed-test
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -p no:cacheprovider tests/hardware tests/genomes tests/evo tests/test_limits.py tests/test_stored.py

# The tests run ngspice and a browser. On Debian, this installs them if they are missing.
programs:
	@command -v ngspice && command -v chromium && command -v chromedriver || { \
		$(AS_ROOT) apt-get update -qq && \
		$(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ngspice chromium chromium-driver; }

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-test: setup.cfg | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@ .venv/installed
