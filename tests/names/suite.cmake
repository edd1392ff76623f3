# The name parser is private to the library.
target_include_directories(names-test PRIVATE ${PROJECT_SOURCE_DIR}/src)
sprof_use_llvm_headers(names-test)
