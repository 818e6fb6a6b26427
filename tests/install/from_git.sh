#!/usr/bin/env bash
# FetchContent builds the library alone from a git URL, with no warning and none of the suite's
# packages. It adds no flag to the project around it, and installs itself only if asked.
#
#   from_git.sh EXAMPLE CMAKE_FLAG...

# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

example=$1
shift

export GIT_CONFIG_GLOBAL=/dev/null
unset CFLAGS CXXFLAGS

mkdir origin
tar -C "$SOURCE_DIR" -c --exclude=./.git --exclude=./campaigns --exclude-tag-all=CMakeCache.txt . |
  tar -C origin -x
git -C origin init --quiet --initial-branch=main
git -C origin add .
git -C origin -c user.name=test -c user.email= commit --quiet --message='The working tree'

warnings='-Wall -Wextra -Wconversion -Werror'
flags=(-G Ninja --log-level=WARNING --no-warn-unused-cli -DCMAKE_CXX_FLAGS="$warnings" "$@")
for package in Boost CLI11 fmt GTest nlohmann_json rapidcheck; do
  flags+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
done

cp -r "$SOURCE_DIR/tests/install/fetcher" "$SOURCE_DIR/gc/examples/$example" .
cmake -S fetcher -B fetched "${flags[@]}" -DEXAMPLE="$PWD/$example" \
  -DMIDDEN_URL="file://$PWD/origin" -DMIDDEN_COMMIT="$(git -C origin rev-parse HEAD)" \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
cmake --build fetched
case $example in
  tree.cpp) expect_tree_works fetched/my_runtime ;;
  *) expect_stack_works_under_zeal fetched/my_runtime ;;
esac

# Beside its own flags and its build type's, the project gets the headers and their standard.
command=$(jq -r '.[].command | select(contains("my_runtime.dir"))' fetched/compile_commands.json)
for word in $command; do
  [[ $word != -* || " $warnings -O3 -DNDEBUG -o -c " == *" $word "* ||
    $word == -I*/gc/include || $word == -std=gnu++20 ]] || fail "$word leaked into: $command"
done

cmake --install fetched --prefix "$PWD/unasked"
[[ ! -e unasked ]] || fail "the project installed Midden without asking to"
cmake fetched -DMIDDEN_INSTALL=ON
cmake --install fetched --prefix "$PWD/asked" >/dev/null
build_with_pkg_config "$PWD/asked"
expect_stack_works_under_zeal ./stack

# At the top level too, the library alone needs none of those packages.
cmake -S origin -B alone "${flags[@]}" -DMIDDEN_SUITE=OFF
