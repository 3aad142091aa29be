# The Raman notebooks alone, without PyTorch:  make lab EXTRAS=vendor
# The tested library versions:                 make lab CONSTRAINTS=constraints.txt
PYTHON_VERSION := $(strip $(shell cat .python-version))
PYTHON ?= $(if $(shell command -v python$(PYTHON_VERSION)),python$(PYTHON_VERSION),python3)
EXTRAS ?= mri,maldi,vendor
TORCH ?=
CONSTRAINTS ?=

PY := .venv/bin/python
UV := .venv/bin/uv
# By default uv leaves bytecode compilation to the first import, which slows the first Run All.
INSTALL := $(UV) pip install --python $(PY) --compile-bytecode $(addprefix --constraints ,$(CONSTRAINTS))
INSTALL_TORCH := $(if $(TORCH),$(INSTALL) $(TORCH))
# In a container the only user is often root, whom Jupyter otherwise refuses.
AS_ROOT := $(if $(filter 0,$(shell id -u)),--allow-root)

# A stamp file records an install. An install with constraints also satisfies a later make without them.
comma := ,
STAMP_SUFFIX := $(addprefix +,$(notdir $(CONSTRAINTS)))
USER_STAMP := .venv/installed-$(subst $(comma),-,$(EXTRAS))$(STAMP_SUFFIX)
DEVELOPER_STAMP := .venv/installed-all$(STAMP_SUFFIX)
touch_stamps = touch $(sort $(1) $(1:%$(STAMP_SUFFIX)=%))

.PHONY: lab data notebooks handouts test test-unit lint hooks book bench constraints check-python

lab: $(USER_STAMP)
	$(PY) -m jupyterlab $(AS_ROOT) --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb

data: $(USER_STAMP)
	$(PY) -m oncospectra.io.public

notebooks: $(USER_STAMP)
	$(PY) -m tools.run_notebooks

handouts: $(USER_STAMP)
	$(PY) -m tools.handouts

test: $(DEVELOPER_STAMP)
	$(PY) -m pytest --nbval-lax --nbval-current-env

test-unit: $(DEVELOPER_STAMP)
	$(PY) -m pytest tests --ignore=tests/notebooks

lint: $(DEVELOPER_STAMP)
	$(PY) -m ruff check
	$(PY) -m ruff format --check
	$(PY) -m mypy

hooks: $(DEVELOPER_STAMP)
	$(PY) -m pre_commit install

book: $(DEVELOPER_STAMP)
	$(PY) -m tools.book

bench: $(DEVELOPER_STAMP)
	$(PY) -m tests.benchmarks $(AREA)

constraints: | $(UV)
	$(UV) pip compile pyproject.toml --python $(PY) --all-extras --group dev --universal --upgrade --quiet \
		--no-annotate --custom-compile-command "make constraints" --output-file constraints.txt

# An existing .venv keeps the Python version that created it, so that is the one to check.
ifeq ($(wildcard .venv/pyvenv.cfg),)
INTERPRETER := $(PYTHON)
VERSION_HINT := Install it, or select it with PYTHON=/path/to/python$(PYTHON_VERSION)
else
INTERPRETER := $(PY)
VERSION_HINT := Delete .venv and run make again
endif
FOUND_VERSION = $(word 2,$(shell $(INTERPRETER) --version 2>&1 | grep '^Python '))
VERSION_IS_SUPPORTED = $(shell $(INTERPRETER) -c \
	'import sys; print(sys.version_info >= ($(subst .,$(comma),$(PYTHON_VERSION))))' 2>/dev/null | grep True)

check-python:
	@$(if $(VERSION_IS_SUPPORTED),:,$(error oncospectra requires Python $(PYTHON_VERSION), \
		but $(INTERPRETER) is $(or $(FOUND_VERSION),missing). $(VERSION_HINT)))

$(PY): | check-python
	$(PYTHON) -m venv .venv

$(UV): | $(PY)
	$(PY) -m pip install --quiet uv

$(USER_STAMP): pyproject.toml $(CONSTRAINTS) | $(UV)
	$(if $(findstring maldi,$(EXTRAS)),$(INSTALL_TORCH))
	$(INSTALL) --editable ".$(if $(EXTRAS),[$(EXTRAS)])"
	$(call touch_stamps,$@)

$(DEVELOPER_STAMP): pyproject.toml $(CONSTRAINTS) | $(UV)
	$(INSTALL_TORCH)
	$(INSTALL) --editable ".[mri,maldi,vendor]" --group dev
	$(call touch_stamps,$@ $(USER_STAMP))
