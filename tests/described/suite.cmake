include(${CMAKE_CURRENT_LIST_DIR}/../ir/suite.cmake)
if(SPROF_BUILD_IR)
  add_dependencies(described-test sprof-match sprof-merge)
endif()
