# The core is an object library, so that the plugin can link it without LLVM Support.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/src/(ir|binary|recording(/[a-z]+)?)/[^/]*$")
add_library(sprof_objects OBJECT ${sources})
sprof_configure_target(sprof_objects)
sprof_use_llvm_headers(sprof_objects)
set_target_properties(sprof_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_source_files_properties(c/basics.cpp PROPERTIES
  COMPILE_DEFINITIONS SPROF_VERSION="${PROJECT_VERSION}")
# Unique symbols cannot be made private to the installed archive.
target_compile_options(sprof_objects PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
target_include_directories(sprof_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(sprof_objects SYSTEM PRIVATE ${ZLIB_INCLUDE_DIRS}
  ${SPROF_DEFLATE_INCLUDE_DIR} ${SPROF_ZSTD_INCLUDE_DIR} ${SPROF_XXHASH_INCLUDE_DIR})
if(SPROF_PROTOZERO_INCLUDE_DIR)
  target_include_directories(sprof_objects SYSTEM PRIVATE ${SPROF_PROTOZERO_INCLUDE_DIR})
  set_source_files_properties(report/pprof.cpp PROPERTIES COMPILE_DEFINITIONS SPROF_HAVE_PROTOZERO)
endif()

add_library(sprof STATIC $<TARGET_OBJECTS:sprof_objects>)
add_library(sprof_shared SHARED $<TARGET_OBJECTS:sprof_objects>)
foreach(library sprof sprof_shared)
  sprof_configure_target(${library})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE
    ${SPROF_LLVM_LIBRARIES} ${SPROF_CODEC_LIBRARIES} Threads::Threads)
endforeach()

# Its copy of LLVM Support stays private, so that it can share a process with any other LLVM. Until
# version 1, each minor release may change the ABI.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(sprof_shared PRIVATE LINKER:--version-script=${exports} LINKER:--exclude-libs,ALL)
set_target_properties(sprof_shared PROPERTIES
  OUTPUT_NAME sprof
  LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The tools and the optional libraries use more than the shared library exports.
if(BUILD_SHARED_LIBS AND NOT SPROF_BUILD_TOOLS AND NOT SPROF_BUILD_IR AND NOT SPROF_BUILD_GEN)
  add_library(sprof::sprof ALIAS sprof_shared)
else()
  add_library(sprof::sprof ALIAS sprof)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(sprof sprof_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
