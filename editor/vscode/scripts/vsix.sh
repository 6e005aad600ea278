#!/bin/sh
# Packages the extension with the binary inside, and prints the package's path.
# GOOS and GOARCH choose the platform, and VERSION is what "sandline --version" will say.
set -eu
cd "$(dirname "$0")/.."
root=$(cd ../.. && pwd)
target=$(go env GOOS | sed s/windows/win32/)-$(go env GOARCH | sed s/amd64/x64/)
vsix=$root/dist/sandline-$target.vsix

scripts/install.sh >&2
npm run --silent build
rm -rf bin
CGO_ENABLED=0 go build -trimpath -o bin/ \
	-ldflags "-s -w -X sandline/cmd/sandline/internal/cli.version=${VERSION:-}" "$root/cmd/sandline"
"$root/.ci/notices" >bin/NOTICES
cp "$root/LICENSE" .
npm ls --omit=dev --all --parseable | tail -n +2 | while read -r package; do
	printf '\n== %s ==\n\n' "${package##*/}"
	cat "$package"/[Ll][Ii][Cc][Ee][Nn]*
done >dist/bundled-licenses.txt
mkdir -p "$root/dist"
node_modules/.bin/vsce package --no-dependencies --allow-missing-repository --target "$target" --out "$vsix" >&2
echo "$vsix"
