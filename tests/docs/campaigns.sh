#!/usr/bin/env bash
# Runs the commands of a campaign's life, from the evening to the bisection.

# shellcheck source=tests/docs/common.sh
source "$(dirname "$0")/common.sh"

briefly() { with '--target midgc --scenarios 100 --jobs 1 --seed 1' "$@"; }

briefly ci/fuzz
briefly ci/fuzz --time 8h --out night
build/bin/midden-fuzz report night
with '--scenarios 100' build/bin/midden-fuzz resume night

mv campaigns/* left
mv night right
build/bin/midden-fuzz merge left right --out both

briefly ci/fuzz --junit results/fuzz.xml
grep -q "<testcase" results/fuzz.xml

# A campaign that found the README's bug, which this build does not have.
found_as() {
  rm -rf night
  cp -r "$SOURCE_DIR/tests/fuzz/fixtures/version-1" night
  mv night/findings/* "night/findings/$1"
  sed -i "s/lost-object-5901f4dc/$1/g; s/lost-object minor/& slot old/" night/runs/* \
    "night/findings/$1/finding.json"
  blocks_of scn "$SOURCE_DIR/README.md" >"night/findings/$1/minimized.scn"
}

found_as lost-object-f5ef872d
expect_shown recheck 0 with '--schedules 5' build/bin/midden-fuzz recheck night

found_as NAME
build/bin/midden-repro replay night/findings/NAME/minimized.scn
mkdir -p repro/cases
cp night/findings/NAME/minimized.scn repro/cases/bulk-copy-remembers-its-target.scn

not_run ci/bisect night/findings/NAME GOOD
