# Each source file here is a program, example-NAME, that the docs quote and the tests run.
file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(example-${name} ${source})
  sprof_configure_target(example-${name})
  target_link_libraries(example-${name} PRIVATE sprof::sprof)
endforeach()

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_executable(soft-lbr demo/soft-lbr.c)
  sprof_configure_target(soft-lbr)
endif()
