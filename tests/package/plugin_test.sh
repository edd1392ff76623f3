#!/usr/bin/env bash
# usage: plugin_test.sh TOOLS CLANG
# Where the plugin fits, MATCH still repairs with sprof-match, unless that cannot run.
set -euo pipefail
tools=$1 clang=$2
# shellcheck source=/dev/null
source "$(dirname "$0")/project.sh"
need "$clang"
lay_out_package "$tools"
ln -s "$tools/../lib/sprof-plugin.so" prefix/lib

cat >old.prof <<'END'
count_steps:990000:9000
 2: 90000
 3: 90000
 4: 90000
 6: 9000
main:90000:1
 2: 9000
 3: 9000 count_steps:9000
 4: 9000
 5: 9000
END
rename_hot_function
sed -i '1i #include "written.h"' main.c
echo 'int main(void) { return 0; }' >writer.c
# Only this directory finds the package, and each target has a call of its own.
printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(app C)' 'add_subdirectory(lib)' >CMakeLists.txt
cat >lib/CMakeLists.txt <<'END'
find_package(sprof REQUIRED)
if(WITHOUT_TOOL)
  set(SPROF_MATCH "")
endif()
set(CMAKE_INCLUDE_CURRENT_DIR ON)
add_library(steps steps.c)
add_executable(writer ../writer.c)
add_custom_command(OUTPUT written.h COMMAND writer > written.h)
add_executable(app ../main.c ${HEADER})
target_link_libraries(app steps)
if(NOT HEADER)
  add_custom_target(header DEPENDS written.h)
  add_dependencies(app header)
endif()
if(ALL)
  sprof_use_profile(writer PROFILE ../old.prof)
  sprof_use_profile(ALL PROFILE ../old.prof MATCH)
else()
  sprof_use_profile(steps PROFILE ../old.prof MATCH)
  sprof_use_profile(app PROFILE ../old.prof MATCH)
endif()
target_link_libraries(writer ${WRITER_LINKS})
END

# build FOLDER OPTION...
build() {
  {
    cmake -S . -B "$1" -G Ninja -DCMAKE_C_COMPILER="$clang" -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_PREFIX_PATH="$PWD/prefix" "${@:2}" && cmake --build "$1" --verbose
  } >"$1.log" 2>&1 || fail "$(<"$1.log")"
  grep -q -- '-fpass-plugin=.*steps\.c' "$1.log" || fail "$1: the plugin does not load the profile"
}

expect_tool() {
  build "$@"
  ! grep -E -- '-sprof-match|Warning|^sprof-match: ' "$1.log" || fail "$1: the repair was not sprof-match's alone"
  # Clang puts a function in .text.hot only if counts for it arrived.
  grep -qa '\.text\.hot' "$1/lib/libsteps.a" || fail "$1: no counts reached the renamed function"
}

expect_plugin() {
  build "$@"
  grep -q -- '-sprof-match .*steps\.c' "$1.log" || fail "$1: the plugin does not repair"
  ! grep 'sprof-match -p' "$1.log" || fail "$1: sprof-match ran too"
  grep -q 'CMake Warning' "$1.log" || fail "$1: there was no warning"
}

expect_tool named -DHEADER=written.h
expect_tool all -DALL=ON
expect_plugin without-tool -DWITHOUT_TOOL=ON
# The generator needs the repaired profile, and sprof-match would need the generated header.
expect_plugin cycle-by-source -DWRITER_LINKS=steps -DHEADER=written.h
expect_plugin cycle-by-target -DWRITER_LINKS=steps
