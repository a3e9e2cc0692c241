#!/bin/sh
# Runs its arguments under a Node that is new enough, fetching one into .node when PATH has none.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

is_new_enough() {
  "$1" -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 22 || (a === 22 && b >= 19) ? 0 : 1)' 2>/dev/null
}

if ! is_new_enough node; then
  if ! is_new_enough "$root/.node/bin/node"; then
    if ! command -v micromamba >/dev/null; then
      echo "yarp: needs Node 22.19 or newer. Install it, or install micromamba so that this script can fetch Node 24." >&2
      exit 1
    fi
    echo "Fetching Node 24 from conda-forge into .node" >&2
    micromamba create --yes --quiet --prefix "$root/.node" --override-channels --channel conda-forge nodejs=24 >&2
  fi
  PATH="$root/.node/bin:$PATH"
fi
PATH="$root/node_modules/.bin:$PATH"
export PATH
exec "$@"
