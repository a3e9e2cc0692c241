#!/bin/sh
# npm's `prepare`: builds a package that comes from git.
set -eu

# To prepare a git URL, `npm install -g` runs a second `npm install` in a temporary clone, which
# inherits `-g`. That one installs no dependencies there, moves aside the folder that the first is
# filling, and leaves a link to the clone in its place. Both are put right here.
if [ -n "${_PACOTE_NO_PREPARE_:-}" ] && [ "${npm_config_global:-}" = true ]; then
  target="$npm_config_global_prefix/lib/node_modules/$npm_package_name"
  if [ -L "$target" ] && [ "$target" -ef . ]; then
    rm "$target"
    for moved in "${target%/*}/.$npm_package_name-"????????; do
      if [ -d "$moved" ] && [ ! -e "$target" ]; then mv "$moved" "$target"; fi
    done
  fi
  npm ci --global=false --omit=dev --ignore-scripts --no-audit --no-fund
fi
exec node scripts/build.ts
