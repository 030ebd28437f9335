LINT_VERSION := v2.15.0
LINT := $(CURDIR)/.bin/golangci-lint-$(LINT_VERSION)
# The peers and the outside OpenAPI tools have modules of their own, and so stay out of users' builds.
INTEROP := internal/ops/openapi/interop
MODULES := . bench $(INTEROP)
SIM := ./internal/harness/sim

# Vetting is left to `make lint`. Tests wait for servers, so one more package runs than there are cores.
TEST := test -vet=off -p $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
# The race detector needs a C compiler; without one the tests run plain.
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
# It would add a second to every process that ends.
test: export GORACE ?= atexit_sleep_ms=0

# Property tests draw the same cases each time. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1
FUZZTIME ?= 5m
SEEDS ?= 10000

.PHONY: run demo test test-main test-bench test-plain sim chaos soak fuzz bench bench-wide lint dist

run: ## Run the shop's demo: two services, six nodes, and an audit.
	go run ./examples/shop

demo: ## Keep the shop running under load, with its consoles open to use.
	go run ./examples/shop --live

test: ## Run all tests. Those that need a program which is not installed are skipped, and named at the end.
	@# The benchmark's tests mostly wait, so they run beside the others. What both need is compiled first, and so only once.
	@go list -export $(RACE) ./... >/dev/null
	@$(MAKE) --no-print-directory -j2 test-main test-bench test-plain
	@go $(TEST) $(RACE) -v -run '^TestProgramsAreInstalled$$' ./internal/harness/pgtest ./internal/harness/mongotest ./console | sed -n 's/.*\(SKIPPED: \)/\1/p'

# The stores take longest, so they go first.
test-main:
	@go $(TEST) $(RACE) -timeout 20m $$(go list ./store/... ./... | grep -v '/sim$$')

test-bench:
	go -C bench $(TEST) $(RACE) ./...

# These run without the race detector. A simulation has one goroutine, the outside tools take minutes to compile for
# the detector, and it changes what is allocated.
test-plain:
	go $(TEST) $(SIM)
	go -C $(INTEROP) $(TEST) ./...
	go $(TEST) -run '^TestAllocationsOf' .

sim: ## Simulate whole nodes under faults, for 10,000 seeds. Try SEEDS=100000, or ARGS="-seed 7 -seeds 1" for one trace.
	go test $(SIM) -timeout 0 -v -skip Scripts -seeds $(SEEDS) $(ARGS)

chaos: ## Run a cluster under faults, and check its history. Try ARGS="--help".
	go run ./internal/harness/chaos $(ARGS)

soak: ## Run a cluster for 20 minutes, and check that nothing leaks.
	go run ./internal/harness/chaos soak $(ARGS)

fuzz: ## Fuzz each parser in turn. Their seeds are among the tests. Try FUZZTIME=10s.
	git grep -oP '^func \KFuzz\w+' | while IFS=: read -r file target; do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s ./$$(dirname $$file) || exit; done

bench: ## Measure troupe beside its peers. Try ARGS="table --help".
	go -C bench run . $(ARGS)

bench-wide: ## Time every interface, and other shapes and sizes of load. Try ARGS="--help".
	go -C bench run . wide $(ARGS)

lint: $(LINT) ## Check formatting, then lint all modules. The linters include go vet.
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	for module in $(MODULES); do (cd $$module && go mod tidy -diff && $(LINT) run ./...) || exit; done

dist: ## Build dist/troupe, which needs nothing else to run.
	CGO_ENABLED=0 go build -trimpath -buildvcs=auto -ldflags='-s -w' -o dist/troupe ./cmd/troupe

$(LINT):
	GOBIN=$(dir $@) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv $(dir $@)golangci-lint $@
