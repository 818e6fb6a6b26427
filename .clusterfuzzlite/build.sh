#!/usr/bin/env bash
# Builds the fuzz targets for ClusterFuzzLite or OSS-Fuzz. Run it from the root of the source, with
# CXX, CXXFLAGS, LIB_FUZZING_ENGINE and OUT set. It builds in WORK, if that is set.
#
# The sources are those of the usual CMake targets: see cmake/fuzzing_engine.cmake.

set -euo pipefail

: "${CXX:?}" "${CXXFLAGS:?}" "${LIB_FUZZING_ENGINE:?}" "${OUT:?}"
if [[ -z ${WORK:-} ]]; then
  WORK=$(mktemp -d)
  trap 'rm -rf "$WORK"' EXIT
fi
build=$(realpath -m "$WORK/midden")

# Only the collector should guide the engine, and its targets add their own edge counters. The
# engine's clang is newer than ours, so its warnings must not stop the build.
cmake --fresh -S . -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS="$CXXFLAGS -fno-sanitize=fuzzer-no-link -w" \
  -DMIDDEN_FUZZING_ENGINE="$LIB_FUZZING_ENGINE"
cmake --build "$build" --target engine-targets
(cd repro/cases && cmake -E tar cf "$build/seeds.zip" --format=zip -- *.scn)

for program in "$build"/engine/*; do
  target=$OUT/${program##*/}
  install -D "$program" "$target"
  cp "$build/seeds.zip" "${target}_seed_corpus.zip"
  # Finding uses after return would give every fiber a second, fake stack.
  printf '[libfuzzer]\nmax_len = 16384\n\n[asan]\ndetect_stack_use_after_return = 0\n' \
    >"$target.options"
done
