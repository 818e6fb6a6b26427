# shellcheck shell=bash
# The variables and functions that the scripts in ci/ share.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034  # for the scripts that source this
build_dir=$(realpath -m "${MIDDEN_BUILD_DIR:-$root/build}")

say() { printf 'ci/%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
  say "$@"
  exit 2
}

has() { command -v "$1" >/dev/null; }

# Prints the comment that opens the running script.
print_help() { sed -n '2,/^$/s/^# \{0,1\}//p' "$0"; }

# The suite needs C++20's library, libFuzzer, the sanitisers, and a symboliser to name crashes by.
can_build_suite() {
  has "$1" && has "$("$1" -print-prog-name=llvm-symbolizer 2>/dev/null)" &&
    "$1" -std=c++20 -fsanitize=fuzzer,address,undefined -x c++ - -o /dev/null 2>/dev/null <<'PROGRAM'
#include <ranges>
#include <source_location>
extern "C" int LLVMFuzzerTestOneInput(const char*, unsigned long) {
  return *(std::views::iota(0U, std::source_location::current().line()) | std::views::drop(1)).begin();
}
PROGRAM
}

# Prints the path of a clang that can build the suite. It tries $CXX, then the version that CI uses,
# and then every other clang, newest first.
find_clang() {
  local candidate
  for candidate in ${CXX:+"$CXX"} clang++-19 clang++ $(compgen -c clang++- | sort -urV); do
    if can_build_suite "$candidate"; then
      command -v "$candidate"
      return
    fi
  done
  return 1
}

# configure SOURCE_DIR BUILD_DIR
# Runs CMake, unless BUILD_DIR is configured already. ccache hashes paths relative to SOURCE_DIR, so a
# copy of the tree reuses the objects that were compiled for the original.
configure() {
  local from=$1 into=$2
  [[ -f $into/build.ninja ]] && return
  local clang launcher="env;CCACHE_BASEDIR=$from;CCACHE_NOHASHDIR=1;ccache"
  clang=$(find_clang) || die "found no clang that can link libFuzzer; run ci/setup"
  cmake -S "$from" -B "$into" -G Ninja --log-level=WARNING \
    -DCMAKE_CXX_COMPILER="$clang" -DCMAKE_{C,CXX}_COMPILER_LAUNCHER="$launcher" >&2
}

# usable_cores BUILD_DIR
# Prints the number that the tools use as the default for --jobs. Unlike nproc, it respects a
# container's CPU quota.
usable_cores() {
  local log
  log=$(cmake --build "$1" --target usable-cores 2>&1) || die "$log"
  "$1/support/usable-cores"
}

# compile BUILD_DIR [TARGET...]
# The build's output goes to stderr, so that a script can keep stdout for a tool's JSON.
compile() {
  local dir=$1 jobs
  shift
  jobs=$(usable_cores "$dir") || return
  cmake --build "$dir" --parallel "$jobs" --target "${@:-all}" >&2
}
