target_sources(bisect-test PRIVATE
  core/random_profile.cpp stored_descriptions/described.cpp toolbox/tools.cpp)
target_include_directories(bisect-test PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bisect-test PRIVATE ZLIB::ZLIB)
add_dependencies(bisect-test sprof-bisect sprof-dump sprof-merge)
