#!/usr/bin/env bash
# Runs .clusterfuzzlite/build.sh as ClusterFuzzLite would, and then each target on its seeds. To be
# quick, it neither optimises nor sanitises.
#
#   clusterfuzzlite.sh SOURCE_DIR SCRATCH_DIR

set -euo pipefail

cd "$1"
export WORK=$2/work OUT=$2/out
export CXXFLAGS='-O0 -fsanitize=fuzzer-no-link' LIB_FUZZING_ENGINE=-fsanitize=fuzzer
rm -rf "$OUT"
.clusterfuzzlite/build.sh

cd "$OUT"
for target in fuzz-midgc fuzz-lifecycle fuzz-protection; do
  # The machine that runs the targets has neither library.
  if ldd "$target" | grep -E 'libfmt|libboost'; then exit 1; fi
  cmake -E tar xf "${target}_seed_corpus.zip"
  "./$target" id-is-the-same-after-every-move.scn
  "./$target" -seed=1 -runs=20 2>&1 | tee log
  grep -q 'inline 8-bit counters' log
  grep -qE 'DONE +cov: [0-9]{3}' log
done
