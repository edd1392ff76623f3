include(${CMAKE_CURRENT_LIST_DIR}/../ir/suite.cmake)
