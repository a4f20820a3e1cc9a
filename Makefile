PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
BENCH_BIN := $(patsubst $(VENV)/%,.venv-bench/%,$(BIN))
LIBRARIES_BIN := $(patsubst $(VENV)/%,.venv-libraries/%,$(BIN))

.PHONY: install demo test test-slow lint docs soak bench references oracles pictures baselines optimum installs libraries notebook

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

DEMO := runs/demo-$(shell date +%Y%m%d-%H%M%S)
demo: install
	$(BIN)/snake-env train ladders --out $(DEMO)/ladders
	$(BIN)/snake-env evaluate $(DEMO)/ladders
	$(BIN)/snake-env train snake --size 6x6 --out $(DEMO)/snake
	$(BIN)/snake-env evaluate $(DEMO)/snake

# Lightly optimised kernels compile in little over half the time, and so have a cache of their own.
PYTEST := NUMBA_OPT=1 NUMBA_CACHE_DIR=$(CURDIR)/build/test-cache $(BIN)/python -m pytest -n 2 --dist loadfile
test: install
	$(PYTEST) -m "not slow"

test-slow: install
	$(PYTEST) -m slow

# mypy needs to find agents/ under the name that it is installed as.
build/typing/snake_agents:
	mkdir -p build/typing && ln -sfn ../../agents $@

lint: install build/typing/snake_agents
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: install
	$(BIN)/sphinx-build --quiet --fail-on-warning --doctree-dir build/doctrees docs build/site

# Bounds checks need kernels compiled afresh, and so a cache of their own.
soak: install
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=build/soak-cache $(BIN)/python tests/soak.py

installs: install
	$(BIN)/python tools/check_installs.py

.venv-bench/installed: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	$(BENCH_BIN)/python -m pip install --quiet -r benchmarks/requirements.txt -e .
	touch $@

bench: install .venv-bench/installed
	$(BENCH_BIN)/python benchmarks/side_by_side.py
	$(BIN)/python benchmarks/calls.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/states.py
	$(BIN)/python benchmarks/mazes.py
	$(BIN)/python benchmarks/waiting.py
	$(BIN)/python benchmarks/any_board.py
	$(BIN)/python benchmarks/defaults.py
	$(BIN)/python benchmarks/scorecards.py --only bfs
	$(BIN)/python benchmarks/scorecards.py --only cycle --games 200
	$(BIN)/python benchmarks/diagnosis.py sound --seeds 200 --only "^one-file PPO"
	$(BIN)/python benchmarks/exact_model.py
	$(BIN)/python benchmarks/game_log.py

.venv-libraries/installed: pyproject.toml tools/libraries.txt
	$(PYTHON) -m venv .venv-libraries
	$(LIBRARIES_BIN)/python -m pip install --quiet -c constraints.txt -r tools/libraries.txt -e ".[train]"
	touch $@

libraries: .venv-libraries/installed
	CLEANRL=$(CLEANRL) $(LIBRARIES_BIN)/python tools/run_libraries.py

notebook: install
	$(BIN)/python tools/notebook.py

references: install
	$(BIN)/python tools/suite_references.py

oracles: install
	$(BIN)/python benchmarks/planner.py

pictures: install
	$(BIN)/python tools/pictures.py
	$(BIN)/python tools/diagrams.py
	$(BIN)/python benchmarks/generalisation.py

baselines: install
	$(BIN)/python tools/shipped_baselines.py

optimum: install
	mkdir -p build
	SNAKE_ENV_CACHE=build/optimum-cache $(BIN)/snake-env solve snake --size 6x6 --large --json > build/optimum.json
	mv build/optimum.json snake_env/snake/solver/optimum-6x6.json
	rm -r build/optimum-cache
