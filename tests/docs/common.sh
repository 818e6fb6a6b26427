# shellcheck shell=bash
# Shared by the scripts that run the manual's commands. They run in a stand-in for a checkout, whose
# build is the real one. There, ci/build only checks that its targets exist.

# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../install/common.sh"

unset MIDDEN_BUILD_DIR
mkdir ci
ln -s "$BUILD_DIR" build
cp "$SOURCE_DIR"/ci/{common.sh,fuzz} ci
cat >ci/build <<'SCRIPT'
#!/bin/sh
exec ninja -C "$BUILD_DIR" -t query "${@:-all}" >/dev/null
SCRIPT
chmod +x ci/build
ln -s "$(type -P true)" ci/setup

pages=("$SOURCE_DIR/README.md" "$SOURCE_DIR"/docs/*.md)

# blocks_of LANGUAGE PAGE
blocks_of() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$2"; }

# shown NAME    Prints the block that follows <!-- output NAME -->.
shown() {
  sed -n "/^<!-- output $1 -->\$/{n;:line;n;/^\`\`\`\$/q;p;b line}" "${pages[@]}" | grep . ||
    fail "no page shows the output '$1'"
}

without_numbers() { sed -E 's/0x[0-9a-f]+|[0-9]+/N/g'; }

# expect_shown NAME STATUS COMMAND...    It ends with that status, and prints each line of the block,
# but for its numbers.
expect_shown() {
  local output lines line status=0
  output=$("${@:3}" 2>&1) || status=$?
  ((status == $2)) || fail "'${*:3}' ended with status $status: $output"
  lines=$(shown "$1" | without_numbers)
  while IFS= read -r line; do
    [[ $(without_numbers <<<"$output") == *"$line"* ]] || fail "no line '$line' in: $output"
  done <<<"$lines"
}

# expect_status STATUS COMMAND...
expect_status() {
  local status=0
  "${@:2}" || status=$?
  ((status == $1)) || fail "'${*:2}' ended with status $status"
}

# with 'FLAG...' COMMAND...    Adds flags that cut a long command short.
with() {
  local flags
  read -ra flags <<<"$1"
  "${@:2}" "${flags[@]}"
}

# not_run PROGRAM ARGUMENT...    For what would build another tree, install packages, change the
# checkout or take long. The program must exist, and its help must name each flag.
not_run() {
  local program=("$1") help argument
  case $1 in
    ci/*) program=("$SOURCE_DIR/$1") ;;
    *midden-bench) program+=("$2") ;;
  esac
  help=$("${program[@]}" --help)
  for argument in "${@:2}"; do
    [[ $argument != --* || $help == *"$argument"* ]] || fail "$1 has no flag $argument"
  done
}
