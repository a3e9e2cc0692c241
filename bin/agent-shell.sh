#!/bin/sh
# `yarp` for an agent's shell: it runs under the host's Node, whichever one the project puts on PATH.
exec "${YARP_NODE:-node}" "${0%/*}/../bin/yarp" "$@"
