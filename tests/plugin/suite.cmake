include(${CMAKE_CURRENT_LIST_DIR}/../ir/suite.cmake)
if(SPROF_BUILD_IR)
  add_dependencies(plugin-test sprof-plugin sprof-match sprof-merge sprof-dump)
endif()
