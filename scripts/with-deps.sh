#!/bin/sh
# Runs its arguments in the project's root, with a new enough Node and the locked dependencies.
set -eu
cd "$(dirname "$0")/.."
if ! cmp -s package-lock.json node_modules/.installed-lock.json; then
  sh scripts/with-node.sh npm ci --include=dev --ignore-scripts --no-audit --no-fund >&2
  cp package-lock.json node_modules/.installed-lock.json
fi
exec sh scripts/with-node.sh "$@"
