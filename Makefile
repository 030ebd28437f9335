LINT_VERSION := v2.15.0
LINT := $(CURDIR)/.bin/golangci-lint-$(LINT_VERSION)
# The race detector needs a C compiler; without one the tests run plain.
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

# Property tests draw the same cases each time. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

.PHONY: run test bench lint

run: ## Run the shop's demo: two services, six nodes, and an audit.
	go run ./examples/shop

test: ## Run all tests.
	go test $(RACE) -timeout 8m ./...
	go -C bench test $(RACE) ./...

bench: ## Measure troupe beside its peers. Try ARGS="--help".
	go -C bench run . $(ARGS)

lint: $(LINT) ## Check formatting, then vet and lint both modules.
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	go -C bench vet ./...
	$(LINT) run ./...
	cd bench && $(LINT) run ./...

$(LINT):
	GOBIN=$(dir $@) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv $(dir $@)golangci-lint $@
