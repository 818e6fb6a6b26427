#!/usr/bin/env bash
# Builds the fuzz targets for ClusterFuzzLite or OSS-Fuzz. Run it from the root of the source, with
# CXX, CXXFLAGS, LIB_FUZZING_ENGINE and OUT set.
#
# The engine chooses the sanitiser and the C++ library, so this bypasses the CMake tree, which has
# flags of its own and links libraries that were built for another. It keeps the checked flavour's
# assertions and scheduler. fmt is used as headers, and Boost.Context only for its assembly.

set -euo pipefail

: "${CXX:?}" "${CXXFLAGS:?}" "${LIB_FUZZING_ENGINE:?}" "${OUT:?}"
read -ra flags <<<"$CXXFLAGS"
read -ra engine <<<"$LIB_FUZZING_ENGINE"
flags+=(-std=c++20 -pthread -DMIDDEN_CHECKED -DFMT_HEADER_ONLY -I. -Igc/include -Igc/src)

objects=$(mktemp -d "${WORK:-${TMPDIR:-/tmp}}/midden.XXXXXX")
trap 'rm -rf "$objects"' EXIT

# Only the collector should guide the engine. The steps count, as its fast paths are inlined there.
unguiding=-fno-sanitize=fuzzer-no-link
shopt -s extglob globstar

# unit NAME FLAG SOURCE...    Compiles the sources as one, in the background.
compilers=()
unit() {
  printf '#include "%s"\n' "${@:3}" >"$objects/$1.cpp"
  "$CXX" "${flags[@]}" "$2" -c "$objects/$1.cpp" -o "$objects/$1.o" &
  compilers+=($!)
}

# Tracing comparisons slows pointer scans fourfold, and stack depth means nothing across fibers.
guiding=-fno-sanitize-coverage=trace-cmp,stack-depth
unit gc "$guiding" gc/src/**/*.cpp
unit steps "$guiding" repro/runner/@(*_steps|objects).cpp
unit runner "$unguiding" repro/runner/!(*_steps|objects|real_threads).cpp
unit oracle "$unguiding" repro/oracle/*.cpp repro/oracle/*/*.cpp
unit scenario "$unguiding" repro/scenario/*.cpp
unit generator "$unguiding" fuzz/generator/*.cpp
unit worker "$unguiding" fuzz/worker/!(entry_points).cpp repro/report/report.cpp repro/tally/*.cpp \
  repro/child/signal_guard.cpp
for compiler in "${compilers[@]}"; do wait "$compiler"; done

for lane in midgc lifecycle protection; do
  target=$OUT/fuzz-$lane
  "$CXX" "${flags[@]}" "$unguiding" -DMIDDEN_FUZZ_LANE=$lane -c fuzz/worker/entry_points.cpp \
    -o "$objects/entry.obj"
  "$CXX" "${flags[@]}" "$objects/entry.obj" "$objects"/*.o "${engine[@]}" \
    -l:libboost_context.a -o "$target"

  rm -f "${target}_seed_corpus.zip"
  zip --quiet --junk-paths "${target}_seed_corpus.zip" repro/cases/*.scn
  # Finding uses after return would give every fiber a second, fake stack.
  printf '[libfuzzer]\nmax_len = 16384\n\n[asan]\ndetect_stack_use_after_return = 0\n' \
    >"$target.options"
done
