#!/usr/bin/env bash
# usage: cross_test.sh TOOLS CLANG
# A build for a 32-bit processor finds the host's package, and has a profile repaired for its code.
set -euo pipefail
tools=$1 clang=$2
# shellcheck source=/dev/null
source "$(dirname "$0")/project.sh"
need "$clang"
lay_out_package "$tools"

# It links nothing, so it needs no libraries for that processor.
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(steps C)
if(NOT CMAKE_SIZEOF_VOID_P EQUAL 4)
  message(FATAL_ERROR "this is not a 32-bit build")
endif()
find_package(sprof REQUIRED)
add_library(steps lib/steps.c)
sprof_use_profile(steps PROFILE old.prof MATCH)
END
printf '%s\n' 'count_steps:9900:900' ' 2: 9000' ' 6: 900' >old.prof

cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_C_COMPILER="$clang" -DCMAKE_C_COMPILER_TARGET=armv7-linux-gnueabihf \
  -DCMAKE_FIND_ROOT_PATH="$PWD/sysroot" -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY \
  -Dsprof_DIR="$PWD/prefix/lib/cmake/sprof"
cmake --build build
grep -qa '\.text\.hot' build/libsteps.a || fail "no counts arrived"
