PYTHON ?= python3
BIN := .venv/bin
AXE_VERSION := 4.14.2
AXE := .venv/axe/$(AXE_VERSION)

.PHONY: demo serve test lint

demo: .venv/.installed
	$(BIN)/riskmap demo $(ARGS)

serve: .venv/.installed
	$(BIN)/riskmap serve $(ARGS)

test: .venv/.installed-dev $(AXE)
	$(BIN)/python -m compileall -q app core pages # or every server that a test starts may compile them
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Without npm the tests of accessibility skip, or in CI fail.
$(AXE): | $(BIN)/pip
	-npm install --silent --no-save --ignore-scripts --prefix $(@D) axe-core@$(AXE_VERSION) && touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch .venv/.installed $@
