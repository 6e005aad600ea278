#!/bin/sh
# Type-checks and lints the extension and its tests.
set -eu
cd "$(dirname "$0")/.."
scripts/install.sh
npm run --silent lint
