# The package sprof, ready to import from python/ in the build folder. setup.py makes a wheel of it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED CONFIG)
find_package(LibArchive REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
Python_add_library(sprof_python MODULE WITH_SOABI ${sources}
  ${PROJECT_SOURCE_DIR}/tools/common/unpack.cpp)
sprof_configure_target(sprof_python)
sprof_use_llvm_headers(sprof_python)
set_target_properties(sprof_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY sprof)
target_include_directories(sprof_python PRIVATE ${PROJECT_SOURCE_DIR}/tools ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(sprof_python PRIVATE SPROF_LLVM_VERSION="${SPROF_LLVM_VERSION}"
  SPROF_HAS_IR=$<TARGET_EXISTS:sprof_ir> SPROF_HAS_GEN=$<TARGET_EXISTS:sprof_gen>)
# The bindings only convert, so they are built for size, which also takes less time.
target_compile_options(sprof_python PRIVATE $<$<CONFIG:Release>:-Os>)
# A process that has loaded other releases of the codecs, as conda's Python does, would compress to
# other bytes than the tools. Like them, the module takes in the archives that it finds.
target_link_libraries(sprof_python PRIVATE $<TARGET_FILE:sprof>)
foreach(codec z deflate zstd)
  find_library(SPROF_${codec}_ARCHIVE lib${codec}.a)
  if(SPROF_${codec}_ARCHIVE)
    target_link_libraries(sprof_python PRIVATE ${SPROF_${codec}_ARCHIVE})
  endif()
endforeach()
target_link_libraries(sprof_python PRIVATE $<TARGET_NAME_IF_EXISTS:sprof_ir>
  $<TARGET_NAME_IF_EXISTS:sprof_gen> sprof pybind11::headers LibArchive::LibArchive)
# Its copy of LLVM stays private, so that it can share a process with another, such as Numba's.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(sprof_python PRIVATE LINKER:--version-script=${exports})
set_target_properties(sprof_python PROPERTIES LINK_DEPENDS ${exports})

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  sprof/*.py sprof/*.pyi sprof/*.typed)
foreach(file IN LISTS files)
  configure_file(${file} ${file} COPYONLY)
endforeach()

if(SPROF_BUILD_TESTS)
  add_subdirectory(tests)
endif()
