# Also included by the other suites that need sprof::ir, with their own ${suite}.
if(SPROF_BUILD_IR)
  target_link_libraries(${suite}-test PRIVATE sprof::ir)
else()
  set_target_properties(${suite}-test PROPERTIES EXCLUDE_FROM_ALL ON)
  set_tests_properties(${suite} PROPERTIES DISABLED ON)
endif()
