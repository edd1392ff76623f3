# A program that holds the shared library and a libLLVM of another version.
set(other_llvm 14)
if(LLVM_VERSION_MAJOR EQUAL 14)
  set(other_llvm ${SPROF_LLVM_VERSION})
endif()
find_library(SPROF_OTHER_LLVM LLVM-${other_llvm} HINTS /usr/lib/llvm-${other_llvm}/lib)
if(SPROF_OTHER_LLVM)
  add_executable(beside-llvm api/programs/beside_llvm.cpp)
  sprof_configure_target(beside-llvm)
  # First in the search order, so that it would capture any LLVM symbol that sprof left open.
  target_link_libraries(beside-llvm PRIVATE ${SPROF_OTHER_LLVM} sprof_shared Threads::Threads)
  add_dependencies(api-test beside-llvm)
endif()

add_dependencies(api-test sprof_shared example-build_profile example-c_api example-c_slice
  example-first_program example-match_rename example-merge_and_trim example-print_function
  example-repair_profile)
target_compile_definitions(api-test PRIVATE SPROF_INSTRUMENTED=${sprof_instrumented}
  SPROF_HAS_MATCH_TOOL=$<TARGET_EXISTS:sprof-match> SPROF_VERSION="${PROJECT_VERSION}"
  SPROF_CXX="${CMAKE_CXX_COMPILER}")

# The C API as a C compiler sees it.
add_executable(c-arguments api/programs/c_arguments.c)
sprof_configure_target(c-arguments)
target_link_libraries(c-arguments PRIVATE sprof_shared)
add_dependencies(api-test c-arguments)
target_sources(api-test PRIVATE api/compiler_in_c.c)
set_target_properties(api-test c-arguments PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
# For a look inside a handle.
target_include_directories(api-test PRIVATE ${PROJECT_SOURCE_DIR}/src)
