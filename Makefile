# VERSION defaults to the chart's. IMAGE names a repository to push to.
VERSION ?=
IMAGE ?=
DIST ?= dist
IMAGE_PLATFORMS ?= linux/amd64,linux/arm64
DIST_PLATFORMS ?= linux/amd64,linux/arm64,darwin/arm64,windows/amd64
NODES ?= 1000
PODS ?= 30000
CASES ?= 200
TESTFLAGS ?=
BENCHFLAGS ?=
PICTURES ?=

.PHONY: build tools test e2e agreement e2e-slow dashboards race fuzz lint generate bench bench-dumps bench-shapes bench-whatif bench-rules image dist

build:
	go build -o workload_exporter ./cmd/workload_exporter

# Tests get what they need themselves, but `go test` hides their progress. So these targets get it first.
TEST_TOOLS = promtool amtool
E2E_TOOLS = promtool prometheus etcd etcd@3.4 kube-apiserver kubectl helm karpenter
GET_TOOLS = go run ./test/tools/get

tools:
	$(GET_TOOLS) $(TEST_TOOLS) $(E2E_TOOLS)

test:
	$(GET_TOOLS) $(TEST_TOOLS)
	go test -timeout 40m $(TESTFLAGS) ./...

# These mostly wait, so two run side by side, the longest first.
e2e:
	$(GET_TOOLS) $(E2E_TOOLS)
	go test -tags e2e -count 1 -p 2 -timeout 60m $(TESTFLAGS) ./test/kubelet ./test/e2e ./test/agreement ./deploy

agreement:
	$(GET_TOOLS) etcd kube-apiserver kubectl karpenter
	go test -tags e2e -count 1 -timeout 120m -v $(TESTFLAGS) ./test/agreement -cases $(CASES) -karpenter

# These sit out Kubernetes' own waits and those of the unmodified rules.
e2e-slow:
	$(GET_TOOLS) $(E2E_TOOLS)
	go test -tags e2e -count 1 -p 1 -timeout 60m -run '^TestSlow' -v $(TESTFLAGS) ./test/e2e ./test/kubelet -slow

# Needs Node 20.11 and Chromium. PICTURES names a folder in which to keep what is drawn.
# The packages are installed again only if the lock file's content has changed.
dashboards:
	cd test/grafana && { cmp -s package-lock.json node_modules/.lock || { npm ci --no-audit --no-fund --loglevel error && cp package-lock.json node_modules/.lock; }; }
	$(GET_TOOLS) promtool prometheus
	PICTURES='$(abspath $(PICTURES))' go test -tags grafana -count 1 -timeout 60m $(TESTFLAGS) ./test/grafana

# Only these tests have goroutines that share anything. The rest would just run ten times slower.
race:
	go test -race -timeout 20m ./collector/internal/source/watch ./cmd/workload_exporter/internal/server
	go test -race -timeout 20m -run Crowd ./cmd/workload_exporter/internal/pages
	go test -race -timeout 20m -run 'Concurrent|OptionalResources' ./collector

# A count takes a few seconds, and unlike a time it does the same work on a busy machine.
fuzz:
	go test ./collector/internal/source/dump -run '^$$' -fuzz FuzzRead -fuzztime 2000x -fuzzminimizetime 10x
	go test ./collector/internal/source/dump -run '^$$' -fuzz FuzzArchive -fuzztime 2000x -fuzzminimizetime 10x

lint:
	go vet -tags e2e,grafana ./...
	golangci-lint run

generate:
	go run ./rules/internal/generate
	go run ./dashboards/internal/generate
	UPDATE_GENERATED=1 go test -count 1 -run Generated ./collector ./collector/internal/metrics
	UPDATE_GENERATED=1 go test -count 1 -run Generated -tags e2e ./deploy

# Releases are built without cgo, which changes the program's size.
bench:
	CGO_ENABLED=0 go run ./test/bench -nodes $(NODES) -pods $(PODS) $(BENCHFLAGS)

bench-dumps:
	go run ./test/bench -dumps -nodes $(NODES) -pods $(PODS)

bench-shapes:
	go test ./collector -run '^$$' -timeout 60m -bench Scrape -benchtime 10x

bench-whatif:
	go test ./collector -run '^$$' -timeout 60m -bench 'WhatIf|Gate' -benchtime 1x

# BENCHFLAGS="-against REVISION" also measures the rules of an earlier commit.
bench-rules:
	$(GET_TOOLS) promtool prometheus
	go run ./test/rulecost $(BENCHFLAGS)

image:
	go run ./deploy/release -version '$(VERSION)' -platforms '$(IMAGE_PLATFORMS)' -output '$(DIST)' -push '$(IMAGE)' image

dist:
	go run ./deploy/release -version '$(VERSION)' -platforms '$(DIST_PLATFORMS)' -output '$(DIST)' dist
