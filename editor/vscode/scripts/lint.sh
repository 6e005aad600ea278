#!/bin/sh
# Type-checks and lints the extension, its tests and the npm package's launcher.
set -eu
cd "$(dirname "$0")/.."
scripts/install.sh
npm run --silent lint
cd ../../cmd/packaging/npm
tools=../../../editor/vscode
$tools/node_modules/.bin/tsc --noEmit --strict --checkJs --skipLibCheck --module nodenext --types node --typeRoots $tools/node_modules/@types sandline.js
$tools/node_modules/.bin/eslint --config $tools/eslint.config.mjs sandline.js
