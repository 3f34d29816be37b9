# Each target sets up what it needs, in a virtual environment in this folder.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint docs notebooks view bench

demo: $(VENV)/.base
	$(BIN)/python scenarios/special_topologies.py

test: $(VENV)/.dev
	$(BIN)/pytest -n auto --dist loadfile $(TESTS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.docs
	rm -rf docs/reference out/site out/doctrees
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs --doctree-dir out/doctrees . out/site
	cp out/site/README.html out/site/index.html
	@echo "Open out/site/index.html"

# JupyterLab starts in this folder, so that the lessons' links reach the manual.
notebooks: $(VENV)/.notebook
	$(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks/1-first-swarm.ipynb

view: $(VENV)/.base
	$(BIN)/socialswarm view

bench: .venv-bench/.peers
	.venv-bench/bin/python benchmarks/speed.py
	.venv-bench/bin/python benchmarks/quality.py

$(VENV)/.base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev $(VENV)/.docs $(VENV)/.notebook: $(VENV)/.%: $(VENV)/.base
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@

.venv-bench/.peers: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --editable . --requirement benchmarks/requirements.txt
	touch $@
