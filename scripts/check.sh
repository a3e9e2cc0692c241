#!/bin/sh
# The static checks: format, lint (all code), types (source only) and layers.
set -eu
node scripts/compile-validators.ts
oxfmt --check
oxlint --type-aware --deny-warnings
tsc
depcruise src hooks bin
