#!/usr/bin/env bash
# Records what a build is made from: a line with the commit, then a patch of all that differs from it.
#
#   fuzz/record_source.sh FILE

set -euo pipefail
exec >"$1"
cd "$(dirname "$0")/.."

if [[ ! -e .git ]] || ! commit=$(git rev-parse --verify --quiet HEAD); then
  echo "no commit: this is not a git checkout"
  exit
fi
echo "commit $commit"

plain_diff=(git --no-optional-locks diff --no-color --no-ext-diff --src-prefix=a/ --dst-prefix=b/)
"${plain_diff[@]}" HEAD
# Of the untracked files, only those that a build can read: a campaign's folder may be among them.
git ls-files -z --others --exclude-standard -- '*.c' '*.cpp' '*.h' '*.cmake' '*CMakeLists.txt' |
  while read -rd '' file; do
    "${plain_diff[@]}" --no-index -- /dev/null "$file" || (($? == 1))
  done
