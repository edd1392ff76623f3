target_compile_definitions(package-test PRIVATE
  SPROF_CMAKE="${CMAKE_COMMAND}" SPROF_CPACK="${CMAKE_CPACK_COMMAND}"
  SPROF_CXX="${CMAKE_CXX_COMPILER}" SPROF_VERSION="${PROJECT_VERSION}"
  SPROF_HAS_GEN=$<TARGET_EXISTS:sprof_gen> SPROF_HAS_IR=$<TARGET_EXISTS:sprof_ir>)
# It takes longest, so it starts first. Users link no sanitizer runtime.
set_tests_properties(package PROPERTIES COST 1000)
if(SPROF_INSTRUMENT)
  set_tests_properties(package PROPERTIES DISABLED ON)
endif()

if(TARGET sprof-gen AND SPROF_BUILD_IR)
  set(helper_test ${CMAKE_CURRENT_LIST_DIR}/helper_test.sh $<TARGET_FILE_DIR:sprof-gen>)
  add_test(NAME cmake-helper-gcc COMMAND ${helper_test} gcc Ninja)
  add_test(NAME cmake-helper-old-clang COMMAND ${helper_test} clang-16 "Unix Makefiles")
  add_test(NAME cmake-helper-cross COMMAND ${CMAKE_CURRENT_LIST_DIR}/cross_test.sh
    $<TARGET_FILE_DIR:sprof-gen> clang-${SPROF_LLVM_VERSION})
  add_test(NAME cmake-helper-plugin COMMAND ${CMAKE_CURRENT_LIST_DIR}/plugin_test.sh
    $<TARGET_FILE_DIR:sprof-gen> clang-${SPROF_LLVM_VERSION})
  # A stock compiler has no sanitizer runtime for the plugin to call.
  if(SPROF_INSTRUMENT MATCHES sanitize)
    set_tests_properties(cmake-helper-plugin PROPERTIES DISABLED ON)
  endif()
  foreach(section CMake Make Meson)
    add_test(NAME guide-${section} COMMAND ${CMAKE_CURRENT_LIST_DIR}/recipe_test.sh
      $<TARGET_FILE_DIR:sprof-gen> clang-${SPROF_LLVM_VERSION} ${section})
  endforeach()
endif()
