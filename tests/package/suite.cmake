target_compile_definitions(package-test PRIVATE
  SPROF_CMAKE="${CMAKE_COMMAND}" SPROF_CPACK="${CMAKE_CPACK_COMMAND}"
  SPROF_CXX="${CMAKE_CXX_COMPILER}" SPROF_VERSION="${PROJECT_VERSION}"
  SPROF_HAS_GEN=$<TARGET_EXISTS:sprof_gen> SPROF_HAS_IR=$<TARGET_EXISTS:sprof_ir>)
# It takes longest, so it starts first. Users link no sanitizer runtime.
set_tests_properties(package PROPERTIES COST 1000)
if(SPROF_INSTRUMENT)
  set_tests_properties(package PROPERTIES DISABLED ON)
endif()
