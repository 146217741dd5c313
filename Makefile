export CGO_ENABLED = 0

LINTER_VERSION = v2.15.0
LINTER = bin/golangci-lint-$(LINTER_VERSION)
ACTIONLINT = github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

.PHONY: build test test-all test-servers test-race test-faults lint dist fuzz bench bench-go bench-servers bench-shapes bench-million bench-service bench-gate

build:
	go build -o bin/grind ./cmd/grind

test:
	$(NICE) go test -timeout 60m ./...

# Needs Docker, etcd, kube-apiserver and kube-controller-manager. GRIND_TEST_STORES=scylla runs the same suite on ScyllaDB.
# The tests on servers often wait, so the others run in the time that they leave.
test-all:
	$(MAKE) -j 2 test test-servers NICE=nice

# One package at a time, since each starts servers of its own.
SERVER_PACKAGES = $(sort $(dir $(shell grep -rl --include='*_test.go' '^//go:build databases' .)))
test-servers:
	go test -tags databases -count 1 -p 1 -timeout 60m $(SERVER_PACKAGES)

# Needs a C compiler. These are the packages whose goroutines share state. The walk of the table of features takes every
# domain through the run loop, faults and workers.
RACE_PACKAGES = ./sim/load ./sim/fault ./sim/progress ./sim/workload ./service/api ./service/redelivery \
	./service/store/web ./service/store/embedded ./sim/support
test-race:
	CGO_ENABLED=1 go test -race -short -timeout 15m $(RACE_FLAGS) $(RACE_PACKAGES)

test-faults:
	go test -tags databases -count 1 -timeout 2h -v -run SurviveFaults ./integration -schedules 50
	go test -tags databases -count 1 -timeout 2h -v -run SurviveFaults ./integration -schedules 50 -leaderboards

lint: $(LINTER)
	go vet -tags databases ./...
	$(LINTER) run ./...
	go run $(ACTIONLINT) docs/examples/ci/github.yaml

$(LINTER):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
	mv bin/golangci-lint $@

PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
dist:
	packaging/dist.sh $(PLATFORMS)

FUZZ_TIME = 30s
fuzz:
	for target in $$(go test -list Fuzz ./fuzz | grep ^Fuzz); do go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 5x ./fuzz || exit; done

# Needs Linux, two cores, Docker, cargo, and k6 and wrk on the PATH.
bench: bin/vegeta bin/latte
	PATH="$(CURDIR)/bin:$$PATH" go test -tags databases -run '^$$' -bench Peers -benchtime 1x -timeout 1h ./integration
	go test -run '^$$' -bench Pacer -benchtime 1x ./sim/load

bin/vegeta:
	GOBIN=$(CURDIR)/bin go install github.com/tsenart/vegeta/v12@v12.13.0

bin/latte:
	cargo install latte-cli --version 0.29.0 --locked --no-track --root .

bench-go:
	go test -run '^$$' -bench . -benchtime 1x ./sim

bench-servers:
	go test -tags databases -run '^$$' -bench 'Backfill|ClientCPU|Plan' -benchtime 1x -timeout 2h ./integration

# Needs Docker.
bench-shapes: build
	for store in memory embedded; do bench/shapes.sh bin/grind $$store xp leaderboards profiles; done
	for store in serve mongo; do SCALE=10 bench/shapes.sh bin/grind $$store xp leaderboards profiles; done
	SCALE=10 bench/shapes.sh bin/grind cassandra xp leaderboards

bench-million: build
	bench/million.sh bin/grind memory
	bench/million.sh bin/grind embedded
	bench/million.sh bin/grind embedded leaderboards
	bench/million.sh bin/grind embedded profiles
	bench/million.sh bin/grind embedded docs/examples/one-board.yaml

# Needs Linux, two cores and Docker. The first two count false alarms of the default gate, and the last the latency gates' errors.
bench-gate:
	go test -run '^$$' -bench SameCode -benchtime 1x -timeout 1h ./reports/gate -gate-runs 100
	go test -tags databases -run '^$$' -bench SameCode -benchtime 1x -timeout 3h ./integration -gate-runs 100
	go test -run '^$$' -bench 'Gate$$' -benchtime 1x -timeout 1h ./sim -gate-runs 100

# Needs k6.
bench-service: build
	bench/service.sh bin/grind
