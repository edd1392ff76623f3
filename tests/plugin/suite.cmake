include(${CMAKE_CURRENT_LIST_DIR}/../ir/suite.cmake)
if(SPROF_BUILD_IR)
  add_dependencies(plugin-test sprof-plugin sprof-match sprof-merge sprof-dump)
endif()
# A stock compiler has no sanitizer runtime for the plugin to call.
if(SPROF_INSTRUMENT MATCHES sanitize)
  set_tests_properties(plugin PROPERTIES DISABLED ON)
endif()
