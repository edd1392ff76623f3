# Finds what the core needs: LLVM Support, zlib, libdeflate, zstd and xxHash.

# LLVM's package accepts only its own major version, so ask for none and look newest first.
set(sprof_oldest_llvm 14)
set(sprof_llvm_hints)
foreach(version RANGE ${SPROF_LLVM_VERSION} ${sprof_oldest_llvm} -1)
  list(APPEND sprof_llvm_hints /usr/lib/llvm-${version})
endforeach()
set(sprof_chosen_llvm "$CACHE{LLVM_DIR}")
find_package(LLVM REQUIRED CONFIG HINTS ${sprof_llvm_hints})
if(LLVM_VERSION_MAJOR LESS sprof_oldest_llvm)
  message(FATAL_ERROR
    "sprof needs LLVM ${sprof_oldest_llvm} or later; ${LLVM_DIR} has ${LLVM_PACKAGE_VERSION}")
endif()
if((NOT LLVM_VERSION_MAJOR EQUAL SPROF_LLVM_VERSION OR NOT TARGET LLVMCore)
    AND (SPROF_BUILD_IR OR SPROF_BUILD_GEN OR SPROF_BUILD_BENCHMARKS))
  message(STATUS "sprof: leaving out sprof::ir, sprof-match, sprof::gen, sprof-gen and the "
    "benchmarks, which need all the archives of LLVM ${SPROF_LLVM_VERSION}; ${LLVM_DIR} lacks them")
  set(SPROF_BUILD_IR OFF)
  set(SPROF_BUILD_GEN OFF)
  set(SPROF_BUILD_BENCHMARKS OFF)
endif()
# A parent project that looks for LLVM later must make its own choice.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT sprof_chosen_llvm)
  unset(LLVM_DIR CACHE)
endif()

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_library(SPROF_DEFLATE_LIBRARY deflate REQUIRED)
find_library(SPROF_ZSTD_LIBRARY zstd REQUIRED)
find_path(SPROF_DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_path(SPROF_ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_path(SPROF_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(SPROF_PROTOZERO_INCLUDE_DIR protozero/pbf_builder.hpp)
if(NOT SPROF_PROTOZERO_INCLUDE_DIR)
  message(STATUS "sprof: leaving out pprof output, which needs protozero")
endif()

# Some distributions ship no other part of LLVM as an archive.
set(SPROF_LLVM_LIBRARIES LLVMSupport LLVMDemangle)
set(SPROF_CODEC_LIBRARIES ZLIB::ZLIB ${SPROF_DEFLATE_LIBRARY} ${SPROF_ZSTD_LIBRARY})
