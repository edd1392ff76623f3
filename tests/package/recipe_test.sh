#!/usr/bin/env bash
# usage: recipe_test.sh TOOLS CLANG {Make | Meson}
# Runs a section of docs/guide.md as it is written, with a rename between its two blocks.
set -euo pipefail
tools=$1 clang=$2 section=$3
here=$(realpath "$(dirname "$0")")
# shellcheck source=/dev/null
source "$here/project.sh"
need "$clang"
need "${section,,}"

mkdir bin
ln -s "$(command -v "$clang")" bin/clang
PATH=$PWD/bin:$tools:$PATH
cat >Makefile <<'END'
app: main.o lib/steps.o ; $(CC) $^ -o $@
END
printf '%s
' "project('app', 'c')" "executable('app', 'main.c', 'lib/steps.c')" >meson.build

block() {
  awk -v heading="## $section" -v wanted="$1" '
    /^## / { inside = $0 == heading }
    /^```$/ { printing = 0 }
    printing
    inside && /^```sh$/ { printing = ++seen == wanted }' "$here/../../docs/guide.md"
}

eval "$(block 1)"
rename_hot_function
eval "$(block 2)"

# Clang puts a function in .text.hot only if counts for it arrived.
symbols=$(find . -name '*steps*.o' -exec objdump -t {} +)
grep -q '\.text\.hot.*count_moves' <<<"$symbols" || fail "no counts reached the renamed function"
