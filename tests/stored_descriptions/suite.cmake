target_sources(stored_descriptions-test PRIVATE core/random_profile.cpp)
target_include_directories(stored_descriptions-test PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(stored_descriptions-test PRIVATE ZLIB::ZLIB)
add_dependencies(stored_descriptions-test sprof-dump sprof-merge sprof-diff)
