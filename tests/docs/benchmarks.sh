#!/usr/bin/env bash
# Runs the commands of docs/benchmarks.md. tests/bench/ tests the rest against stand-ins.

# shellcheck source=tests/docs/common.sh
source "$(dirname "$0")/common.sh"

export PATH=$BUILD_DIR/bin:$PATH

ci/build midden-bench
build/bin/midden-bench run retain churn_alloc

blocks_of json "$SOURCE_DIR/docs/benchmarks.md" >objective.json
expect_output 'Copy less of what survives' midden-bench explain objective.json

JDK_JAVA_OPTIONS='-XX:+UseSerialGC -XX:+UseTransparentHugePages' build/libexec/midden/peer-java run ring

not_run midden-bench compare HEAD --rows retain,interp --pairs 20
not_run midden-bench compare --sweep nursery=16m,4m,1m
not_run midden-bench compare main --sweep tenuring_age=1,2,3
not_run midden-bench ratchet --pin --reason "Survivors are tenured sooner"
not_run ci/setup peers && ci/build midden-bench
not_run build/bin/midden-bench peers --plot peers.svg
