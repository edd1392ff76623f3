#!/usr/bin/env bash
# usage: recipe_test.sh TOOLS CLANG {CMake | Make | Meson}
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
printf '%s\n' "project('app', 'c')" "executable('app', 'main.c', 'lib/steps.c')" >meson.build

# block LANGUAGE NUMBER
block() {
  awk -v heading="## $section" -v opening="\`\`\`$1" -v wanted="$2" '
    /^## / { inside = $0 == heading }
    /^```$/ { printing = 0 }
    printing
    inside && $0 == opening { printing = ++seen == wanted }' "$here/../../docs/guide.md"
}

if [[ $section == CMake ]]; then
  printf '%s\n' 'cmake_minimum_required(VERSION 3.15)' 'project(app C)' \
    'add_library(steps OBJECT lib/steps.c)' 'add_executable(app main.c)' \
    'target_link_libraries(app steps)' "$(block cmake 3)" >CMakeLists.txt
  lay_out_package "$tools"
  export CC=clang CMAKE_PREFIX_PATH=$PWD/prefix
fi

eval "$(block sh 1)"
rename_hot_function
eval "$(block sh 2)"

# Clang puts a function in .text.hot only if counts for it arrived.
symbols=$(find . -name '*steps*.o' -exec objdump -t {} +)
grep -q '\.text\.hot.*count_moves' <<<"$symbols" || fail "no counts reached the renamed function"
