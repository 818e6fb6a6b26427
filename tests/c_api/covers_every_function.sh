#!/usr/bin/env bash
# The header declares, the library defines and the tests call the very same functions.
#
#   covers_every_function.sh HEADER LIBRARY TEST_OBJECT...

set -euo pipefail

names() { grep -o '\bmidden_[a-z_]*$' | sort -u; }

declared=$(sed 's|//.*||' "$1" | grep -o '\bmidden_[a-z_]*(' | tr -d '(' | names)
diff --label declared --label defined -u <(echo "$declared") <(nm --defined-only "$2" | names)
diff --label declared --label called -u <(echo "$declared") <(nm --undefined-only "${@:3}" | names)
echo "$(wc -l <<<"$declared") functions"
