#!/bin/sh
set -eu
sh scripts/check.sh
node scripts/build.ts
node --test --test-concurrency=3 --test-timeout=120000 --test-reporter=spec 'test/**/*.test.ts'
