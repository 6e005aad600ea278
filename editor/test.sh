#!/bin/sh
# The slow tests in real editors: Helix in tmux, Emacs, and the packaged extension in code-server.
# They need Linux, with hx, emacs, tmux, code-server, chromium and ip on PATH.
set -eu
cd "$(dirname "$0")"
go test -count=1 -tags editors -run 'Helix|Emacs' .

cd vscode
VSIX=$(scripts/vsix.sh)
CHROMIUM=$(command -v chromium || command -v chromium-browser)
export VSIX CHROMIUM
rm -rf dist/test dist/screenshots
npm run --silent build:test
# With a network of its own, nobody else can reach the editor, which has no password here. With
# process ids of their own, nothing outlives an interrupted run.
[ "$(id -u)" = 0 ] && user= || user=--map-root-user
unshare $user --net --pid --kill-child --mount-proc sh -c \
	'ip link set lo up && node --enable-source-maps --test --test-concurrency=1 --test-reporter=spec dist/test/*.test.js; exit'
