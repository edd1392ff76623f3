target_link_libraries(robustness-test PRIVATE sprof_fuzz_common ZLIB::ZLIB)
target_compile_definitions(robustness-test PRIVATE SPROF_INSTRUMENTED=${sprof_instrumented})
add_dependencies(robustness-test sprof-dump sprof-merge sprof-diff)
