# Finds what the core needs: LLVM Support, zlib, libdeflate, zstd and xxHash.

# LLVM's package accepts only its own major version, so ask for none and look newest first.
set(sprof_llvm_hints)
foreach(version RANGE 22 14 -1)
  list(APPEND sprof_llvm_hints /usr/lib/llvm-${version})
endforeach()
find_package(LLVM REQUIRED CONFIG HINTS ${sprof_llvm_hints})
if(LLVM_VERSION_MAJOR LESS 14)
  message(FATAL_ERROR "sprof needs LLVM 14 or later; ${LLVM_DIR} has ${LLVM_PACKAGE_VERSION}")
endif()

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_library(SPROF_DEFLATE_LIBRARY deflate REQUIRED)
find_library(SPROF_ZSTD_LIBRARY zstd REQUIRED)
find_path(SPROF_DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_path(SPROF_ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_path(SPROF_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# The Itanium canonicaliser moved from Support to ProfileData in LLVM 17. That archive is linked by
# path, because its CMake target would bring most of LLVM with it.
set(SPROF_LLVM_LIBRARIES LLVMSupport LLVMDemangle)
if(LLVM_VERSION_MAJOR GREATER_EQUAL 17)
  list(PREPEND SPROF_LLVM_LIBRARIES "$<TARGET_FILE:LLVMProfileData>")
endif()
set(SPROF_CODEC_LIBRARIES ZLIB::ZLIB ${SPROF_DEFLATE_LIBRARY} ${SPROF_ZSTD_LIBRARY})
