PYTHON ?= python3
BIN := .venv/bin
PAGE := src/evoarena/viewer/static/main.js

.PHONY: run play test test-slow test-bounds test-install test-wine check pictures setup

run: .venv/core
	$(BIN)/evoarena kart train --for 60s

play: .venv/core $(PAGE)
	$(BIN)/evoarena play

test: setup
	$(BIN)/pytest --numprocesses=2 --dist=loadfile -m "not slow"

# Many of these wait for a browser or another process, so three workers fill two cores.
test-slow: setup
	$(BIN)/pytest --numprocesses=3 --dist=loadfile -m slow

test-bounds: setup
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -m "not slow" tests/kernels tests/brains tests/worlds tests/test_readers.py

test-install: setup
	$(BIN)/python tools/check_install.py

# The quick tests in Windows' Python. It needs wine and micromamba, and is not part of CI.
test-wine: $(if $(shell command -v npm),$(PAGE))
	tools/test_on_wine.sh -m "not slow"

check: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm --prefix web run --silent check

pictures: setup
	$(BIN)/python docs/screenshots.py

setup: .venv/installed $(if $(shell command -v npm),web/node_modules/.checkers $(PAGE))

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	WITHOUT_VIEWER=1 $(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	WITHOUT_VIEWER=1 $(BIN)/pip install --quiet --editable ".[dev]"
	touch .venv/core $@

$(PAGE): $(shell find web/src -type f) web/node_modules/.bundler
	npm --prefix web run --silent build

web/node_modules/.bundler: web/package.json
	npm --prefix web install --silent $(if $(wildcard web/node_modules/.checkers),--include=dev,--omit=dev)
	touch $@

web/node_modules/.checkers: web/package.json
	npm --prefix web install --silent --include=dev
	touch web/node_modules/.bundler $@
