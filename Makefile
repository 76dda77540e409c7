# `make test` needs only Go. Each other test target says what it needs, and
# .ci/run installs that and runs them all.

GOLANGCI_VERSION := v2.15.0
GOLANGCI         := bin/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
MODULES          := . bench runtime/wasmtime
TAGS             := bash,codex,corpus,e2e,install,limits,node,sandbox,tools,validate
PLATFORMS        := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
FUZZTIME         ?= 20s

# CORPUS is a directory of public data; docs/performance.md says what is in it.
export WASMAPPROVE_CORPUS := $(abspath $(CORPUS))
export WASMAPPROVE_CODEX  := $(CURDIR)/e2e/node_modules/codex-0.150/vendor/x86_64-unknown-linux-musl/bin/codex

.PHONY: build dist test race lint lint-web fuzz bench bench-web playground need-corpus \
	test-bash test-codex test-install test-limits test-node test-sandbox test-tools test-wasmtime test-web e2e corpus

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/wasmapprove

dist: # needs zip and shasum
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/} CGO_ENABLED=0; dir=wasmapprove-$$GOOS-$$GOARCH; echo dist/$$dir; \
		go build -trimpath -ldflags=-s -o dist/$$dir/ ./cmd/wasmapprove; \
		scripts/notices ./cmd/wasmapprove > dist/$$dir/NOTICES; \
		cp -R LICENSE README.md docs dist/$$dir; \
		( cd dist; if [ $$GOOS = windows ]; then zip -qrX $$dir.zip $$dir; else tar -czf $$dir.tar.gz $$dir; fi; rm -r $$dir ); \
	done
	cd dist && shasum -a 256 wasmapprove-* > SHA256SUMS

test:
	go test ./...

race: # needs cgo
	go test -race ./approval/... ./internal/appserver ./journal/... ./policy

test-bash: # needs bash and GNU coreutils
	go test -tags bash -run Bash ./internal/shell

test-codex: e2e/node_modules
	go test -tags codex -run Codex ./approval/filestore ./internal/appserver

test-install: # needs git, zip, unzip, shasum and wat2wasm
	go test -tags install -run '^TestInstall$$' ./cmd/wasmapprove

test-limits: # needs a gigabyte of memory
	go test -p 1 -tags limits -run '^TestLimit' ./...

test-node: # needs Node and wasm-validate
	go test -tags node,validate -run 'NodeClient|ValidElsewhere' ./cmd/wasmapprove

test-sandbox: # needs bubblewrap
	go test -tags sandbox -run Sandbox ./cmd/wasmapprove

test-tools: # needs OpenSSH, oras and docker-registry
	go test -tags tools -run Tools ./cmd/wasmapprove

test-wasmtime: # needs cgo
	cd runtime/wasmtime && go test ./...

test-web: web/node_modules # needs Chromium
	cd web && npm test

e2e: e2e/node_modules # needs bubblewrap
	go test -tags e2e ./e2e

corpus: need-corpus e2e/node_modules # needs cgo
	go test -tags corpus ./internal/shell ./rules/std
	go test -tags corpus -run Public ./cmd/wasmapprove
	cd runtime/wasmtime && go test -tags corpus -run Corpus .

fuzz:
	@set -e; for file in $$(git grep -l '^func Fuzz'); do for target in $$(grep -o '^func Fuzz\w*' $$file | cut -c6-); do \
		echo $$target; go test ./$$(dirname $$file) -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x; \
	done; done

lint: $(GOLANGCI)
	@set -e; for module in $(MODULES); do echo $$module; ( cd $$module; \
		go mod tidy -diff; go vet -tags $(TAGS) ./...; $(CURDIR)/$(GOLANGCI) run --build-tags $(TAGS) ); \
	done
	GOOS=js GOARCH=wasm $(GOLANGCI) run ./web/... ./policy
	GOOS=darwin go vet ./cmd/wasmapprove
	GOOS=windows go vet ./cmd/wasmapprove

lint-web: web/node_modules
	cd web && npm run lint

bench: need-corpus e2e/node_modules
	cd bench && go run . $(BENCHFLAGS)

bench-web: need-corpus web/node_modules
	cd web && npm run bench

playground: web/node_modules
	cd web && npm run playground

need-corpus:
	@test -d "$(CORPUS)" || { echo "give CORPUS=DIR: see docs/performance.md" >&2; exit 1; }

%/node_modules: %/package-lock.json
	npm ci --prefix $* --no-audit --no-fund
	@touch $@

$(GOLANGCI):
	GOBIN=$(CURDIR)/$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
