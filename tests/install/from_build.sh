#!/usr/bin/env bash
# After `cmake --install` and a move of the prefix, the library and every tool work.

# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

export HOME=$scratch
unset XDG_CACHE_HOME
ln -s "$BUILD_DIR" build
cmake --install build --prefix ~/.local >/dev/null
prefix=$scratch/moved
mv ~/.local "$prefix"

[[ -z $(find "$prefix" -type l) ]] || fail "the installation has a link, which may lead out of it"
if grep -rlIF -e "$SOURCE_DIR/" -e "$BUILD_DIR/" -e "$HOME/.local" --exclude='*.patch' \
  --exclude='*.md' "$prefix"; then
  fail "those files name the checkout, the build or the first prefix"
fi

build_with_find_package "$prefix" CXX tree.cpp
expect_tree_works found/my_runtime
build_with_find_package "$prefix" C stack.c
expect_stack_works_under_zeal found/my_runtime

build_with_pkg_config "$prefix"
expect_output '^sum 5050, moved$' ./stack
expect_stack_works_under_zeal ./stack

# The whole program, main included, goes into the shared object.
read -ra flags < <(pkg-config --cflags --libs midden)
cc -std=c11 -Wall -Wextra -Wpedantic -Werror -shared -fPIC stack.c -o libstack.so "${flags[@]}" \
  -Wl,--no-undefined,-z,text
cc "$PWD/libstack.so" -o stack-from-library
expect_stack_works_under_zeal ./stack-from-library

export PATH=$prefix/bin:$PATH
midden-stress --seeds 4 -- ./stack

expect_campaign_passes "$prefix" --scenarios 200
expect_output tsan midden-fuzz run --all-lanes --list-lanes
expect_json '.scenarios > 0' midden-fuzz report campaign --coverage

cases=$prefix/share/midden/cases
for flavour in '' --real-threads --release; do
  expect_json '.digest != null' midden-repro replay "$cases/tags-survive-moves.scn" $flavour
done

# With one case left, the count shows which folder was read.
find "$cases" -name '*.scn' ! -name tags-survive-moves.scn -delete
expect_json '.conformance.scenarios == 1' midden-prove --only conformance

expect_output 'PASSED  \] [1-9]' midden-props --gtest_filter='Harness.ACounterexample*'

echo 'print 6 * 7;' >answer.lox
expect_output '^42$' midden-lox answer.lox

diff <(cd build/libexec/midden && echo peer-*) <(cd "$prefix/libexec/midden" && echo peer-*)
expect_json '.checks | length > 0' midden-bench ratchet --rows churn_alloc
rm "$prefix/share/midden/ratchet.json"
[[ $(midden-bench ratchet 2>&1) == *"$prefix/share/midden/ratchet.json"* ]] ||
  fail "midden-bench read pins from outside the prefix"
expect_output "default: $HOME/.cache/midden/" midden-bench compare --help
