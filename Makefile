VERSION ?= 0.2.0
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
BINARY ?= bin/sandline
DIST ?= dist
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

export CGO_ENABLED = 0
tools = ./cmd/internal/dev
tags = install,editors,conformance,projects
root = $(DESTDIR)$(PREFIX)

.PHONY: build demo test test-race test-landlock test-projects test-platform test-install test-editors conformance lint vuln bench install dist vsix clean

build:
	go build -trimpath -ldflags '-s -w -X sandline/cmd/sandline/internal/cli.version=$(VERSION)' -o '$(BINARY)' ./cmd/sandline

demo: build
	@.ci/need bwrap
	@go run $(tools)/demo '$(BINARY)'

# Go's cache of results cannot see what a test builds or runs, so it is not used.
test:
	@.ci/need bwrap git curl python3 venv
	go test -count=1 -timeout 30m ./...

# The packages in which goroutines share state. The race detector needs cgo.
test-race:
	@.ci/need bwrap git curl gcc
	CGO_ENABLED=1 go test -race -count=1 -timeout 30m ./exec/... ./server/... ./watch/... ./cmd/sandline/internal/console

# The sandbox with Landlock held to what Debian 12, Ubuntu 24.04 and Linux 6.12 have.
test-landlock:
	@.ci/need bwrap nsenter
	for version in 2 4 6; do \
		go test -count=1 -ldflags "-X sandline/platform/internal/guard.newestLandlock=$$version" -run '^TestSandbox' ./platform || exit; \
	done

# Real dependency trees and package managers, inside the sandbox and outside it.
test-projects:
	@.ci/need bwrap git curl node npm python3 venv
	bin=$$(.ci/tools) && PATH="$$PATH:$$bin" go test -count=1 -timeout 30m -tags projects -run 'RealProjects|OtherToolchains' ./cmd/sandline/internal/runtest

# The tests that bear on this system. On a Mac they include the real Seatbelt.
test-platform:
	@.ci/need bwrap git curl zsh fish
	go test -count=1 -timeout 30m ./platform/... ./watch/... ./exec/... ./cmd/sandline/internal/runtest

test-install:
	@.ci/need bwrap git zip dpkg-deb node npm ruby
	go test -count=1 -timeout 30m -tags install $(tools)/demo

test-editors:
	@.ci/need bwrap curl node npm tmux chromium ip
	editor/test.sh

conformance:
	@.ci/need bwrap socat git curl python3 venv npm
	go run ./policy/conformance/replay $(ARGS)
	go test -tags conformance -timeout 20m -run InClaudeCodesSandbox ./cmd/sandline/internal/runtest

lint:
	@.ci/need node npm
	for os in linux darwin windows; do GOOS=$$os go vet -tags $(tags) ./... || exit; done
	go tool -modfile=.ci/lint.mod golangci-lint run --build-tags $(tags)
	editor/vscode/scripts/lint.sh

# It asks the Go vulnerability database. VULNDB names a mirror of it, which may be a file:// address.
vuln:
	go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 $(if $(VULNDB),-db '$(VULNDB)') ./cmd/sandline

bench: build
	@.ci/need bwrap curl socat rg node npm
	@go run $(tools)/bench '$(BINARY)' $(ONLY)

install: build
	mkdir -p '$(root)/bin' '$(root)/share/bash-completion/completions' '$(root)/share/zsh/site-functions' '$(root)/share/fish/vendor_completions.d'
	install -m 755 '$(BINARY)' '$(root)/bin/sandline'
	'$(BINARY)' completion bash >'$(root)/share/bash-completion/completions/sandline'
	'$(BINARY)' completion zsh >'$(root)/share/zsh/site-functions/_sandline'
	'$(BINARY)' completion fish >'$(root)/share/fish/vendor_completions.d/sandline.fish'

dist:
	@.ci/need zip dpkg-deb npm
	.ci/dist '$(VERSION)' '$(DIST)' $(TARGETS)

vsix:
	@.ci/need node npm
	VERSION='$(VERSION)' editor/vscode/scripts/vsix.sh

clean:
	rm -rf bin dist
