#!/usr/bin/env bash
# usage: helper_test.sh TOOLS COMPILER GENERATOR
# Records a project, renames its hot function, and expects MATCH to follow without the plugin.
set -euo pipefail
tools=$1 compiler=$2 generator=$3
here=$(realpath "$(dirname "$0")")
helper=$here/../../cmake/SprofProfile.cmake
# shellcheck source=/dev/null
source "$here/project.sh"
need "$compiler"

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(app C)
set(SPROF_MERGE "$tools/sprof-merge")
set(SPROF_DUMP "$tools/sprof-dump")
set(SPROF_MATCH "$tools/sprof-match")
include("$helper")
add_subdirectory(lib)
add_executable(app main.c)
target_link_libraries(app steps)
target_precompile_headers(app PRIVATE <stdio.h>)
if(USE)
  sprof_use_profile(ALL PROFILE recorded.prof MATCH)
else()
  sprof_record_profile(ALL)
endif()
END
echo 'add_library(steps steps.c)' >lib/CMakeLists.txt

build() {
  cmake -S . -B "$1" -G "$generator" -DCMAKE_C_COMPILER="$compiler" -DCMAKE_BUILD_TYPE=Release \
    "${@:2}" >/dev/null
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
"$tools/sprof-merge" use/sprof-*.prof --format text -o used.txt
grep -q '^count_moves:[1-9]' used.txt || fail "the rename was not followed"

cmake --build use >again.log 2>&1
! grep -q 'Building C' again.log || fail "an unchanged project was rebuilt"

"$tools/sprof-merge" recorded.prof recorded.prof -o recorded.prof
cmake --build use >changed.log 2>&1
grep -q 'Building C.*steps\.c' changed.log || fail "a new profile rebuilt nothing"
