PYTHON ?= python3
BIN := .venv/bin
# uv does not read pip's variables, and a local folder may hold a CPU build of torch.
FIND_LINKS := $(addprefix --find-links ,$(PIP_FIND_LINKS))

.PHONY: run test viz ui bench lock

run: .venv/.has-package
	$(BIN)/kedro run $(ARGS)

test: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

viz: .venv/.has-package
	$(BIN)/kedro viz run $(ARGS)

ui: .venv/.has-package
	$(BIN)/equipoise ui $(ARGS)

bench: .venv/.has-bench
	$(BIN)/python -m benchmarks $(ARGS)

lock: $(BIN)/uv
	$(BIN)/uv pip compile -q --universal --all-extras --python-version 3.11 --no-annotate --no-header \
		pyproject.toml -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -c constraints.txt uv

# The package, alone or with one of its extras, at the pinned versions. Unlike pip, uv compiles no
# bytecode unless told, and where Python may not write it, every run would then start twice as slowly.
.venv/.has-%: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install -q --python $(BIN)/python -c constraints.txt $(FIND_LINKS) \
		--compile-bytecode -e ".$(if $(filter package,$*),,[$*])"
	@touch $@
