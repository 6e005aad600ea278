#!/bin/sh
# The slow tests in real editors: Helix in tmux, and the packaged extension in code-server.
# They need Linux, with hx, tmux, code-server, chromium and ip on PATH.
set -eu
cd "$(dirname "$0")"
go test -count=1 -tags editors -run Helix .

cd vscode
VSIX=$(scripts/vsix.sh)
CHROMIUM=$(command -v chromium || command -v chromium-browser)
export VSIX CHROMIUM
rm -rf dist/test dist/screenshots
npm run --silent build:test
# A network of their own keeps the editor, which has no password here, and the browser to themselves.
[ "$(id -u)" = 0 ] && user= || user=--map-root-user
unshare $user --net sh -c \
	'ip link set lo up && exec node --enable-source-maps --test --test-concurrency=1 --test-reporter=spec dist/test/*.test.js'
