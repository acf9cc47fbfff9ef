PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
KATEX := docs/assets/katex
# The manual's examples run the installed command, and mkdocs.yml names an extension in docs/.
FOR_DOCS := PATH="$(CURDIR)/$(BIN):$$PATH" PYTHONPATH="$(CURDIR)/docs" MPLBACKEND=agg NO_MKDOCS_2_WARNING=1
BUILDER ?= mkdocs
# The tests of one file share costly results, so each file stays in one process.
PARALLEL_PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadfile

.PHONY: demo scoreboard test test-conformance lint bench soak mutants coq test-installs test-platforms docs serve test-docs

demo: $(VENV)/with-peers
	$(BIN)/python docs/demo.py

scoreboard: $(VENV)/with-test
	OPENBLAS_NUM_THREADS=1 $(BIN)/python docs/scoreboard.py $(ONLY)

test: $(VENV)/with-test
	$(PARALLEL_PYTEST) --ignore tests/conformance

test-conformance: $(VENV)/with-test
	$(PARALLEL_PYTEST) tests/conformance

lint: $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/with-test
	$(BIN)/python -m tests.benchmarks $(ONLY)

soak: $(VENV)/with-test
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m tests.soak $(SEED)

mutants: $(VENV)/with-mutants
	$(if $(ONLY),,$(BIN)/python -m pytest -q -n auto tests/proofs/sweep_*.py)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m tests.mutants $(ONLY)

coq: $(VENV)/with-test
	$(BIN)/python -m pytest -v -rP tests/proofs/replay_in_coq.py

test-installs: $(VENV)/with-test
	$(BIN)/python -m pytest -q tests/installs

test-platforms: | $(BIN)/python
	$(BIN)/python -m tests.platforms $(VENV)/platforms $(ONLY)

docs: $(VENV)/with-docs $(KATEX)
	$(FOR_DOCS) python -m site_tools
	$(FOR_DOCS) $(BUILDER) build --strict

serve: $(VENV)/with-docs $(KATEX)
	$(FOR_DOCS) python -m site_tools
	$(FOR_DOCS) $(BUILDER) serve

test-docs: docs
	$(BIN)/python -m pytest -q tests/site

$(KATEX): package.json
	npm install --no-package-lock --no-audit --no-fund --ignore-scripts
	rm -rf $@ && mkdir -p $@
	cd node_modules/katex/dist && cp -R katex.min.js katex.min.css fonts ../LICENSE "$(CURDIR)/$@"

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "exactclass needs Python 3.11 or later: set PYTHON=")'
	$(PYTHON) -m venv $(VENV)

# Installs the project with one of its extras.
$(VENV)/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
