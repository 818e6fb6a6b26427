# shellcheck shell=bash
# Shared by the tests here. Each runs in an empty folder outside the checkout, as a new user would.
# CMakeLists.txt gives them SOURCE_DIR and BUILD_DIR.

set -euo pipefail
: "${SOURCE_DIR:?}" "${BUILD_DIR:?}"

scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
trap 'echo "${BASH_SOURCE[0]}:$LINENO: this failed: $BASH_COMMAND" >&2' ERR
set -o errtrace
cd "$scratch"

fail() {
  echo "$*" >&2
  exit 1
}

# expect_output REGEX COMMAND...    The command succeeds, and prints a match.
expect_output() {
  local output
  output=$("${@:2}") || fail "'${*:2}' ended with status $?: $output"
  [[ $output =~ $1 ]] || fail "'${*:2}' printed no match for '$1': $output"
}

# expect_json JQ_FILTER COMMAND...    The command passes, and the filter holds of its report.
expect_json() {
  local report
  report=$("${@:2}" --json) || fail "'${*:2}' ended with status $?: $report"
  jq -e ".verdict == \"pass\" and ($1)" <<<"$report" >/dev/null || fail "not $1: $report"
}

expect_tree_works() {
  expect_output $'^latest: 200000 keys\nsnapshot: 1000 keys, moved\n.*\nsnapshot: freed$' "$1"
}

expect_stack_works_under_zeal() {
  export MIDDEN_ZEAL=1 MIDDEN_PROTECT_FROMSPACE=1 MIDDEN_VERIFY=1 MIDDEN_REQUIRE=forced,moved
  expect_output '^sum 5050, ' "$1"
  unset MIDDEN_ZEAL MIDDEN_PROTECT_FROMSPACE MIDDEN_VERIFY MIDDEN_REQUIRE
}

# build_with_find_package PREFIX LANGUAGE EXAMPLE    Leaves ./found/my_runtime.
build_with_find_package() {
  rm -rf found finder
  cp -r "$SOURCE_DIR/tests/install/finder" .
  cmake -S finder -B found -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$1" \
    -DLANGUAGE="$2" -DEXAMPLE="$1/share/doc/midden/gc/examples/$3"
  grep -q "^midden_DIR:PATH=$1/" found/CMakeCache.txt || fail "CMake found another Midden"
  cmake --build found
}

# build_with_pkg_config PREFIX    Leaves ./stack, and pkg-config looking only there.
build_with_pkg_config() {
  PKG_CONFIG_LIBDIR=$(dirname "$(find "$1" -name midden.pc)")
  export PKG_CONFIG_LIBDIR PKG_CONFIG_PATH=
  cp "$1/share/doc/midden/gc/examples/stack.c" .
  # shellcheck disable=SC2046
  cc -g stack.c -o stack $(pkg-config --cflags --libs midden)
}

# expect_campaign_passes PREFIX FLAG...    A lane passes only if its canary is caught and replayed.
expect_campaign_passes() {
  expect_json '.collections > 0' "$1/bin/midden-fuzz" run --out campaign --jobs 1 --seed 1 "${@:2}"
}
