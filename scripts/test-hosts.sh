#!/bin/sh
# Drives the real hosts, which are too large to be dependencies of the project itself.
set -eu
if ! cmp -s test/hosts/package-lock.json test/hosts/node_modules/.installed-lock.json; then
  (cd test/hosts && npm ci --include=dev --ignore-scripts --no-audit --no-fund)
  cp test/hosts/package-lock.json test/hosts/node_modules/.installed-lock.json
fi
node scripts/build.ts
node --test --test-concurrency=2 --test-timeout=600000 --test-reporter=spec 'test/hosts/*.host.ts'
