#!/bin/sh
# Installs what the tests need, then lints, type-checks and tests. Arguments go to vitest.
# With TAILMEND_TEST_REQUIRE_ALL set, a missing program is a failure rather than a skip.
set -eu
cd "$(dirname "$0")/.."

npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
npm ci --prefix test/tools --ignore-scripts --no-audit --no-fund --loglevel=error

PATH="$PATH:/usr/sbin:/sbin:$PWD/test/tools/conda/bin:$PWD/test/tools/debian/usr/bin"
export PATH
. ./scripts/install-programs.sh

npm run --silent lint
npm run --silent typecheck
npm run --silent build
exec node node_modules/vitest/vitest.mjs run "$@"
