find_package(Catch2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(sprof_test_support STATIC ${sources})
sprof_configure_target(sprof_test_support)
target_include_directories(sprof_test_support PUBLIC .)
target_link_libraries(sprof_test_support PUBLIC sprof::sprof Catch2::Catch2)
# Catch2 uses __COUNTER__, which clang calls an extension.
target_compile_options(sprof_test_support PUBLIC -O0 $<$<CXX_COMPILER_ID:Clang>:-Wno-c2y-extensions>)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
target_compile_definitions(sprof_test_support PRIVATE SPROF_EMULATOR="${emulator}"
  SPROF_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SPROF_BINARY_DIR="${PROJECT_BINARY_DIR}"
  SPROF_LLVM_VERSION="${SPROF_LLVM_VERSION}")

# Each folder of *_test.cpp files is one program and one CTest test.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM tests REPLACE "/.*" "" OUTPUT_VARIABLE suites)
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${suite}-test ${sources})
  sprof_configure_target(${suite}-test)
  target_link_libraries(${suite}-test PRIVATE sprof_test_support)
  add_test(NAME ${suite} COMMAND ${suite}-test)
  include(${CMAKE_CURRENT_SOURCE_DIR}/${suite}/suite.cmake OPTIONAL)
endforeach()
