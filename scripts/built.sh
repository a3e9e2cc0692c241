#!/bin/sh
# Runs a script that needs a fresh build.
set -eu
node scripts/build.ts
exec node "$@"
