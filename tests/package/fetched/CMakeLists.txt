cmake_minimum_required(VERSION 3.22)
project(user VERSION 7 LANGUAGES CXX)

function(get_settings out)
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  get_directory_property(includes INCLUDE_DIRECTORIES)
  set(${out} "${options}|${definitions}|${includes}|${CMAKE_BUILD_TYPE}|${CMAKE_CXX_FLAGS}|\
${CMAKE_CXX_STANDARD}|${CMAKE_MODULE_PATH}|${CMAKE_PROJECT_VERSION}|${BUILD_SHARED_LIBS}|\
${CMAKE_INSTALL_LIBDIR}|${LLVM_DIR}" PARENT_SCOPE)
endfunction()

get_settings(before)
include(FetchContent)
FetchContent_Declare(sprof GIT_REPOSITORY ${URL} GIT_TAG main)
FetchContent_MakeAvailable(sprof)
get_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "sprof changed its parent's settings from\n${before}\nto\n${after}")
endif()

add_executable(with-sprof ${EXAMPLE})
target_link_libraries(with-sprof PRIVATE sprof::sprof)
