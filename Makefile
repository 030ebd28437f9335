LINT_VERSION := v2.15.0
LINT := $(CURDIR)/.bin/golangci-lint-$(LINT_VERSION)
# The peers and the outside OpenAPI tools have modules of their own, and so stay out of users' builds.
INTEROP := internal/ops/openapi/interop
MODULES := . bench $(INTEROP)
# The race detector needs a C compiler; without one the tests run plain. Those of the outside
# tools always do, since compiling the tools for it takes two minutes.
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

# Property tests draw the same cases each time. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1
FUZZTIME ?= 5m
SEEDS ?= 10000

.PHONY: run demo test sim chaos soak fuzz bench bench-wide lint dist

run: ## Run the shop's demo: two services, six nodes, and an audit.
	go run ./examples/shop

demo: ## Keep the shop running under load, with its consoles open to use.
	go run ./examples/shop --live

test: ## Run all tests. Those that need a program which is not installed are skipped, and named at the end.
	go test $(RACE) -timeout 12m ./...
	go -C bench test $(RACE) ./...
	go -C $(INTEROP) test ./...
	go test -run '^TestAllocationsOf' .
	@go test $(RACE) -v -run '^TestProgramsAreInstalled$$' ./internal/harness/pgtest ./internal/harness/mongotest ./console | sed -n 's/.*\(SKIPPED: \)/\1/p'

sim: ## Simulate whole nodes under faults, for 10,000 seeds. Try SEEDS=100000, or ARGS="-seed 7 -seeds 1" for one trace.
	go test ./internal/harness/sim -timeout 0 -v -skip Scripts -seeds $(SEEDS) $(ARGS)

chaos: ## Run a cluster under faults, and check its history. Try ARGS="--help".
	go run ./internal/harness/chaos $(ARGS)

soak: ## Run a cluster for 20 minutes, and check that nothing leaks.
	go run ./internal/harness/chaos soak $(ARGS)

fuzz: ## Fuzz each parser in turn. Their seeds are among the tests. Try FUZZTIME=10s.
	git grep -oP '^func \KFuzz\w+' | while IFS=: read -r file target; do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) ./$$(dirname $$file) || exit; done

bench: ## Measure troupe beside its peers. Try ARGS="table --help".
	go -C bench run . $(ARGS)

bench-wide: ## Time every interface, and other shapes and sizes of load. Try ARGS="--help".
	go -C bench run . wide $(ARGS)

lint: $(LINT) ## Check formatting, then vet and lint all modules.
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	for module in $(MODULES); do (cd $$module && go mod tidy -diff && go vet ./... && $(LINT) run ./...) || exit; done

dist: ## Build dist/troupe, which needs nothing else to run.
	CGO_ENABLED=0 go build -trimpath -buildvcs=auto -ldflags='-s -w' -o dist/troupe ./cmd/troupe

$(LINT):
	GOBIN=$(dir $@) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv $(dir $@)golangci-lint $@
