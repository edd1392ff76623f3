# Each tool parses its command line, calls the library and prints.

file(GLOB sources CONFIGURE_DEPENDS common/*.cpp)
add_library(sprof_tool_common STATIC ${sources})
sprof_configure_target(sprof_tool_common)
# The tools link the static library, so they can share its private helpers for paths and names.
target_include_directories(sprof_tool_common PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_include_directories(sprof_tool_common SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_definitions(sprof_tool_common PRIVATE SPROF_VERSION="${PROJECT_VERSION}")

find_package(LibArchive REQUIRED)
target_include_directories(sprof_tool_common SYSTEM PRIVATE ${LibArchive_INCLUDE_DIRS})
set(codecs ${LibArchive_LIBRARIES})

# On a small profile, loading shared libraries would take longer than the work. Archives that
# come straight after sprof's leave the shared codecs that it asks for unneeded.
if(NOT BUILD_SHARED_LIBS AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(sprof_tool_common INTERFACE -static-libstdc++ -static-libgcc)
  target_link_libraries(sprof_tool_common PUBLIC $<TARGET_FILE:sprof>)
  foreach(library archive bz2 lzma lz4 z deflate zstd)
    find_library(SPROF_${library}_ARCHIVE lib${library}.a)
  endforeach()
  # The part of libarchive that the tools use refers to lz4 as well.
  if(SPROF_archive_ARCHIVE AND SPROF_bz2_ARCHIVE AND SPROF_lzma_ARCHIVE AND SPROF_lz4_ARCHIVE)
    set(codecs
      ${SPROF_archive_ARCHIVE} ${SPROF_bz2_ARCHIVE} ${SPROF_lzma_ARCHIVE} ${SPROF_lz4_ARCHIVE})
  endif()
  foreach(codec z deflate zstd)
    if(SPROF_${codec}_ARCHIVE)
      list(APPEND codecs ${SPROF_${codec}_ARCHIVE})
    endif()
  endforeach()
endif()
target_link_libraries(sprof_tool_common PUBLIC ${codecs})
target_link_libraries(sprof_tool_common PUBLIC sprof::sprof LLVMSupport)

# Declares the program sprof-NAME from the sources in the folder NAME. Further arguments are
# libraries that it needs.
function(sprof_add_tool name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/${name}/*.cpp)
  add_executable(sprof-${name} ${sources})
  sprof_configure_target(sprof-${name})
  target_link_libraries(sprof-${name} PRIVATE ${ARGN} sprof_tool_common)
  set_property(GLOBAL APPEND PROPERTY SPROF_TOOLS sprof-${name})
endfunction()

sprof_add_tool(dump)
sprof_add_tool(merge)
sprof_add_tool(diff)
sprof_add_tool(bisect)
if(SPROF_BUILD_IR)
  sprof_add_tool(match sprof::ir sprof::gen)
endif()
if(SPROF_BUILD_GEN)
  sprof_add_tool(gen sprof::gen)
endif()
