# `make run` and `make test` need only Python. They fetch uv, and uv fetches the rest, with Python 3.14 if need be.

PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)
SYNC := $(UV) sync --frozen --inexact --quiet
RUN := $(UV) run --no-sync

# Demo photos get a collection of their own, so that they never turn up among yours.
FOLDER ?=
COLLECTION ?= $(if $(FOLDER),default,demo)
QUERY ?= $(if $(FOLDER),a dog on a beach,a cup of coffee)
PORT ?= 8470
GRPC_PORT ?= 8471
export FOLDER COLLECTION QUERY
# Without bytecode, every command takes three times as long to start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run cluster test test-cluster test-installs lint generate bench uv

run: uv
	@echo "Installing Crosslens into .venv"
	@$(SYNC) --no-default-groups $(EXTRA:%=--extra %)
	@$(RUN) crosslens ingest "$${FOLDER:-demo/photos}" -c "$$COLLECTION" || [ $$? -eq 1 ]
	@printf '\n$$ .venv/bin/crosslens search "%s" -c %s --limit 5\n' "$$QUERY" "$$COLLECTION"
	@$(RUN) crosslens search "$$QUERY" -c "$$COLLECTION" --limit 5
	@echo
	@$(RUN) crosslens serve --port $(PORT) --grpc-port $(GRPC_PORT) --open "$$COLLECTION"

# docker-compose.yml as plain processes. It needs Redis, PostgreSQL, SeaweedFS and curl. Callers may ingest from FOLDER.
cluster: uv
	@$(SYNC) --extra cluster $(EXTRA:%=--extra %)
	@CROSSLENS_DATA="$${FOLDER:-$$CROSSLENS_DATA}" $(RUN) python -m deploy.local .cluster --port $(PORT) --grpc-port $(GRPC_PORT)

TESTED := --extra surf --extra ocr --extra speech --extra cluster $(EXTRA:%=--extra %)
test: uv
	$(SYNC) $(TESTED)
	$(RUN) pytest -n 2 --dist loadfile $(ARGS)

test-cluster: uv
	$(SYNC) $(TESTED)
	CROSSLENS_TEST_CLUSTER=1 $(RUN) pytest tests/end_to_end tests/cluster $(ARGS)

# The wheel, the git URL and the folder, installed as a user would.
test-installs: uv
	$(SYNC)
	$(RUN) pytest tests/installs -n 2 $(ARGS)

lint: uv
	$(SYNC) --all-extras
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(RUN) lint-imports
	$(RUN) python scripts/generate.py --check
	$(RUN) buf lint
	$(RUN) buf format --diff --exit-code

generate: uv
	$(SYNC)
	$(RUN) python scripts/generate.py

DATA ?= ../shared/data
bench: uv
	$(SYNC) --group bench --all-extras
	$(RUN) python -m benchmarks "$(DATA)" $(ARGS)

uv:
	@[ -x "$(UV)" ] || $(PYTHON) scripts/get_uv.py .tools/uv
