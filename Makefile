PYTHON ?= python3
BIN := .venv/bin
# Each target makes the virtual environment first, if it is missing or out of date.
RUNTIME := .venv/.runtime
DEV := .venv/.dev
OPENID := .venv/.openid
# Installing compiles the engine, so it is done again when the engine changes.
INSTALLED := pyproject.toml constraints.txt $(wildcard sdk/arena_sdk/_engine/core/*.p*)

.PHONY: demo quick test uncompiled resilience lint bench soak stack generate constraints

demo: $(RUNTIME)
	$(BIN)/arena demo
	@echo
	@echo "To have the arena command in this shell: . $(BIN)/activate"

quick: $(DEV)
	$(BIN)/pytest --numprocesses=2 --dist=loadgroup -m quick $(ARGS)

test: $(DEV)
	$(BIN)/pytest --numprocesses=2 --dist=loadgroup $(ARGS)

uncompiled: $(DEV)
	ARENA_ENGINE=python $(BIN)/pytest --numprocesses=2 --ignore=tests/sdk/test_forms.py \
		tests/sdk tests/released tests/play/match/test_games.py tests/play/replay $(ARGS)

resilience: $(DEV)
	$(BIN)/pytest --numprocesses=2 --dist=loadgroup -m 'resilience and not soak' $(ARGS)

lint: $(DEV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate_proto.py --check
	$(BIN)/python scripts/generate_service.py --check

bench: $(DEV)
	$(BIN)/python -m benchmarks $(ARGS)

soak: $(DEV)
	$(BIN)/pytest -m soak --timeout=1800 --capture=no $(ARGS)

stack: $(DEV)
	$(BIN)/pytest -m stack --timeout=900 --no-skips $(ARGS)

generate: $(DEV)
	$(BIN)/python scripts/generate_proto.py
	$(BIN)/python scripts/generate_service.py
	$(BIN)/pytest --quiet tests/released/test_surface.py --update-golden

constraints: $(DEV)
	$(BIN)/pip install --quiet --upgrade --upgrade-strategy=eager --editable '.[dev]'
	$(BIN)/pip list --format=freeze --exclude=arena99 --exclude=setuptools > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Arena 99 needs Python 3.11 or later. Name one with: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

$(RUNTIME): $(INSTALLED) | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

$(OPENID): tests/support/openid-provider.txt | $(BIN)/pip
	$(PYTHON) -m venv --without-pip .venv/openid
	$(BIN)/pip --python .venv/openid/bin/python install --quiet --requirement $<
	@touch $@

$(DEV): $(INSTALLED) | $(BIN)/pip $(OPENID)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ $(RUNTIME)
