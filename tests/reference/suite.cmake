get_property(tools GLOBAL PROPERTY SPROF_TOOLS)
list(JOIN tools " " tools)
target_compile_definitions(reference-test PRIVATE SPROF_TOOLS="${tools}"
  SPROF_CMAKE="${CMAKE_COMMAND}" SPROF_LLVM_DIR="${LLVM_DIR}")
