VERSION ?= 0.1.0
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
BINARY ?= bin/sandline
DIST ?= dist
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

export CGO_ENABLED = 0
tools = ./cmd/internal/dev
root = $(DESTDIR)$(PREFIX)

.PHONY: build demo test test-platform test-install test-editors conformance lint bench install dist vsix clean

build:
	go build -trimpath -ldflags '-s -w -X sandline/cmd/sandline/internal/cli.version=$(VERSION)' -o '$(BINARY)' ./cmd/sandline

demo: build
	@.ci/need bwrap
	@go run $(tools)/demo '$(BINARY)'

test:
	@.ci/need bwrap git curl python3 venv
	go test -timeout 30m ./...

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
	for os in linux darwin windows; do GOOS=$$os go vet -tags install,editors,conformance ./... || exit; done
	go tool -modfile=.ci/lint.mod golangci-lint run --build-tags install,editors,conformance
	editor/vscode/scripts/lint.sh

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
