cmake_minimum_required(VERSION 3.22)
# LLVM 14's package runs C checks, so C is enabled too.
project(sprof VERSION 0.1.0 DESCRIPTION "Sample profiles for compilers" LANGUAGES C CXX)

option(SPROF_BUILD_TOOLS "Build the command-line tools" ${PROJECT_IS_TOP_LEVEL})
option(SPROF_BUILD_IR "Build sprof::ir, sprof-match and the plugin (needs LLVM 22)" ${PROJECT_IS_TOP_LEVEL})
option(SPROF_BUILD_TESTS "Build the tests and examples" OFF)
option(SPROF_BUILD_BENCHMARKS "Build the benchmarks (needs LLVM 22)" OFF)
option(SPROF_WERROR "Treat warnings as errors" OFF)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
if(SPROF_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(SPROF_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
