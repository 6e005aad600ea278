#!/bin/sh
# Installs the extension's locked dependencies, unless they are up to date.
set -eu
cd "$(dirname "$0")/.."
if ! cmp -s package-lock.json node_modules/.installed-lock.json; then
	npm ci --ignore-scripts --loglevel=error
	cp package-lock.json node_modules/.installed-lock.json
fi
