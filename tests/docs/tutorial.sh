#!/usr/bin/env bash
# Follows docs/tutorial.md with the program that the page itself holds, and tries the rooting guide's
# recipe on it.

# shellcheck source=tests/docs/common.sh
source "$(dirname "$0")/common.sh"

export HOME=$scratch

ci/build
cmake --install build --prefix ~/.local >/dev/null
export PATH=~/.local/bin:$PATH PKG_CONFIG_PATH=~/.local/lib/pkgconfig

compile() {
  # shellcheck disable=SC2046
  c++ -std=c++20 -g runtime.cpp -o my-runtime $(pkg-config --cflags --libs midden)
  expect_output '^5050$' ./my-runtime
}

under_instruments() {
  MIDDEN_ZEAL=1 MIDDEN_PROTECT_FROMSPACE=1 MIDDEN_VERIFY=1 MIDDEN_REQUIRE=forced,moved ./my-runtime
}

blocks_of cpp "$SOURCE_DIR/docs/tutorial.md" >runtime.cpp
compile
expect_shown tutorial-summary 0 under_instruments
expect_shown summary 0 under_instruments

touch input.txt
MIDDEN_ZEAL=1 MIDDEN_PROTECT_FROMSPACE=1 MIDDEN_VERIFY=1 MIDDEN_REQUIRE=forced,moved ./my-runtime test.js
midden-stress -- ./my-runtime test.js
midden-stress --seeds 100 -- ./my-runtime test.js < input.txt

{
  printf '%s\n' '--- a/runtime.cpp' '+++ b/runtime.cpp' '@@ -9 +9 @@'
  blocks_of diff "$SOURCE_DIR/docs/tutorial.md"
} | git apply --recount
compile
expect_shown tutorial-mistake 139 under_instruments
expect_status 1 midden-stress -- ./my-runtime
