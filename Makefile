PYTHON ?= python3
# For the benchmark's peers, two of which have no build for Python 3.15.
PEER_PYTHON ?= python3.12
VENV ?= .venv
PROFILE ?= paper
# Further options for `stopwise build`, such as ARGS="--jobs 2".
ARGS ?=

BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: bench book test lint format readme venv requirements clean

book: $(READY)
	$(BIN)/stopwise build --profile $(PROFILE) $(ARGS)

test: $(READY)
	$(BIN)/pytest -n auto

# The peers get environments of their own. glmnet is left out unless R has it.
bench: $(READY) .peers/main/.ready .peers/adelie/.ready .peers/celer/.ready
	$(BIN)/python benchmarks/run.py $(or $(ARGS),--fresh)

.peers/%/.ready: benchmarks/requirements-%.txt
	$(PEER_PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --disable-pip-version-check --quiet -r $<
	touch $@

# The README's figure comes from a chapter, and its table from data/benchmark.json.
readme: $(READY)
	$(BIN)/stopwise run certified_cv
	$(BIN)/python .ci/update_readme.py _build/notebooks/certified_cv.ipynb

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

format: $(READY)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

venv: $(READY)

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("stopwise needs Python 3.15 or later: name one with make PYTHON=python3.15")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --disable-pip-version-check --progress-bar off --quiet -r requirements.txt
	$(BIN)/python -m pip install --disable-pip-version-check --quiet --no-deps --editable .
	touch $@

# Needs uv. Pins that still fit are kept; ARGS=--upgrade moves them.
requirements:
	uv pip compile pyproject.toml --quiet --universal --python-version 3.15 --extra dev --extra dask \
		--no-annotate --custom-compile-command "make requirements" --output-file requirements.txt $(ARGS)

clean:
	rm -rf _build
