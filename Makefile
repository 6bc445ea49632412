# What "make check" reads, compares with, and passes on:
#   make check PATHS="infra k8s" BASE=origin/main FLAGS=--strict
PATHS ?= examples/passing
BASE ?=
FLAGS ?=
# Where the real components for the integration tests and the benchmark are installed.
TOOLS ?= $(CURDIR)/.tools
RELEASE_CONFIG ?= .goreleaser.yaml

export CGO_ENABLED = 0
BINARY = $(CURDIR)/bin/fargatelint
WITH_TOOLS = TOOLS="$(TOOLS)" FARGATELINT="$(BINARY)" PATH="$$PATH:$(TOOLS)/env/bin"

.PHONY: build check test test-race test-integration lint docs bench snapshot tools

build:
	go build -o "$(BINARY)" ./cmd/fargatelint

check: build
	"$(BINARY)" check $(if $(BASE),--base "$(BASE)") $(FLAGS) $(PATHS)

test:
	go test ./...

# The packages that start goroutines, and the scripts that read many units side by side. The race detector needs a C compiler.
test-race:
	CGO_ENABLED=1 go test -race -timeout 30m ./sources ./sources/internal/stage/... ./sources/internal/files/... ./sources/internal/limits/... \
	  ./sources/internal/remote/live ./cmd/fargatelint/internal/engine
	CGO_ENABLED=1 go test -race -timeout 30m ./cmd/fargatelint -run 'TestScripts/(change|coverage|environments)'

# The modules are fetched first, since the tests run with no network but loopback.
test-integration: build tools
	go mod download
	$(WITH_TOOLS) .ci/loopback go test -tags integration -count 1 -p 1 -timeout 40m \
	  $$(grep -rl --include '*_test.go' '^//go:build integration' cmd policy sources | xargs -n 1 dirname | sort -u | sed 's|^|./|')

lint:
	go vet -tags integration ./...
	go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0 run --timeout 30m

# Rewrites docs/rules.md, the rule ids in the JSON Schema, and the program's output where the manual shows or draws it.
docs:
	go test ./cmd/fargatelint -run TestManual -update

bench: build tools
	$(WITH_TOOLS) go run ./cmd/fargatelint/internal/bench

snapshot: tools
	$(WITH_TOOLS) goreleaser release --snapshot --clean --config "$(RELEASE_CONFIG)"

tools:
	.ci/install-tools "$(TOOLS)"
