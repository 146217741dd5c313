export CGO_ENABLED = 0

LINTER_VERSION = v2.15.0
LINTER = bin/golangci-lint-$(LINTER_VERSION)

.PHONY: build test lint bench bench-million

build:
	go build -o bin/grind ./cmd/grind

test:
	go test ./...

lint: $(LINTER)
	go vet ./...
	$(LINTER) run ./...

$(LINTER):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
	mv bin/golangci-lint $@

# One package at a time, so that no benchmark shares the machine.
bench:
	go test -p 1 -run '^$$' -bench . -benchtime 1x ./sim ./sim/load

bench-million: build
	bench/million.sh bin/grind memory
	bench/million.sh bin/grind embedded
