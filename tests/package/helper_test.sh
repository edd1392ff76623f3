#!/usr/bin/env bash
# usage: helper_test.sh TOOLS COMPILER GENERATOR
# Records a project, renames its hot function, and expects MATCH to follow without the plugin.
set -euo pipefail
tools=$1 compiler=$2 generator=$3
here=$(realpath "$(dirname "$0")")
# shellcheck source=/dev/null
source "$here/project.sh"
need "$compiler"

lay_out_package "$tools"

# The sources need three generated headers: one from a program of the project, one from a custom
# target in another directory, and one that only OBJECT_DEPENDS names.
sed -i '1i #include "written.h"\n#include "touched.h"' main.c
sed -i '1i #include "steps.h"' lib/steps.c
echo 'int main(void) { return 0; }' >writer.c
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(app C)
find_package(sprof REQUIRED)
set(CMAKE_INCLUDE_CURRENT_DIR ON)
add_subdirectory(lib)
add_executable(writer writer.c)
add_custom_command(OUTPUT written.h COMMAND writer > written.h)
add_custom_command(OUTPUT touched.h COMMAND touch touched.h)
add_executable(app main.c written.h)
set_property(SOURCE main.c PROPERTY OBJECT_DEPENDS ${CMAKE_BINARY_DIR}/touched.h)
target_link_libraries(app steps)
target_precompile_headers(app PRIVATE <stdio.h>)
if(USE)
  sprof_use_profile(writer PROFILE recorded.prof)
  sprof_use_profile(ALL PROFILE recorded.prof MATCH)
else()
  sprof_record_profile(ALL)
endif()
END
cat >lib/CMakeLists.txt <<'END'
add_custom_command(OUTPUT steps.h COMMAND touch steps.h)
add_custom_target(steps-header DEPENDS steps.h)
add_library(steps steps.c)
add_dependencies(steps steps-header)
END

build() {
  cmake -S . -B "$1" -G "$generator" -DCMAKE_C_COMPILER="$compiler" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_PREFIX_PATH="$PWD/prefix" "${@:2}" >/dev/null
  cmake --build "$1" --verbose >"$1.log" 2>&1 || fail "$(<"$1.log")"
}

build record -DCMAKE_C_FLAGS=-gz
grep -q -- '-g1 .*steps\.c' record.log || fail "-gz kept -g1 from the library"
perf record -q -e cpu-clock:u -F 20000 -o perf.data -- record/app
"$tools/sprof-gen" --binary record/app perf.data -o recorded.prof

rename_hot_function
build use -DUSE=ON -DCMAKE_C_FLAGS=-H '-DCMAKE_C_FLAGS_RELEASE=-O2 -g'
! grep -q -- ' -g1 ' use.log || fail "-g1 overrides the configuration's -g"
grep -qE -- '-f(auto-profile|profile-sample-use)=.*steps\.c' use.log || fail "the library has no profile"
[[ $compiler != *gcc* ]] || grep -q '^! .*\.gch' use.log || fail "the precompiled header is unused"
! grep -E '^sprof-(match|merge): ' use.log || fail "the tools had something to say"
used=$(grep -oP -- '-f(auto-profile|profile-sample-use)=\K\S+(?=.*steps\.c)' use.log)
# A gcov file starts with its magic number and its version.
[[ $compiler != *gcc* ]] || cmp -n 8 "$used" recorded.prof || fail "sprof-gen chose another gcov version"
"$tools/sprof-merge" "$used" --format text -o used.txt
grep -q '^count_moves:[1-9]' used.txt || fail "the rename was not followed"

cmake --build use >again.log 2>&1
! grep -q 'Building C' again.log || fail "an unchanged project was rebuilt"

"$tools/sprof-merge" recorded.prof recorded.prof -o recorded.prof
cmake --build use >changed.log 2>&1
grep -q 'Building C.*steps\.c' changed.log || fail "a new profile rebuilt nothing"
