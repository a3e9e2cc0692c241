#!/bin/sh
# Runs the tests again with line coverage, over every process that they start, and fails under 85%.
set -eu
node scripts/build.ts --for-coverage
trap 'node scripts/build.ts' EXIT
# Three tests concern what the shipped bundles leave out, and this build leaves out nothing.
c8 node --test --test-concurrency=2 --test-timeout=300000 --test-reporter=dot \
  --test-skip-pattern="only the broker's bundle|a bundle that throws at import|loads a costly module" 'test/**/*.test.ts'
