target_sources(edits-test PRIVATE
  core/random_profile.cpp stored_descriptions/described.cpp toolbox/tools.cpp)
target_include_directories(edits-test PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(edits-test PRIVATE ZLIB::ZLIB)
add_dependencies(edits-test sprof-dump sprof-merge)
