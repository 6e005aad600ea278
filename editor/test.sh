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
window() {
	unshare $user --net --pid --kill-child --mount-proc sh -c \
		'ip link set lo up && node --enable-source-maps --test --test-reporter=spec "$0"; exit' "$1"
}
# VS Code drops a gesture now and then. A fault of ours fails in the second window too.
for test in dist/test/*.test.js; do
	window "$test" || { echo "$test failed. Trying once more, in a new window." >&2 && window "$test"; }
done
