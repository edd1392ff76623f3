# The description of a module is an object library of its own, because the plugin needs only that,
# and takes LLVM from its host.
add_library(sprof_ir_describe OBJECT describe.cpp function_bytes.cpp module_state.cpp
  operation_hash.cpp)
add_library(sprof_ir STATIC compile_commands.cpp compile_database.cpp compiler_identity.cpp
  describe_input.cpp description_cache.cpp file_kinds.cpp input_bytes.cpp prepare.cpp process.cpp
  program_linker.cpp  read_program.cpp visit_modules.cpp $<TARGET_OBJECTS:sprof_ir_describe>)
add_library(sprof::ir ALIAS sprof_ir)

foreach(target sprof_ir_describe sprof_ir)
  sprof_configure_target(${target})
  sprof_use_llvm_headers(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(${target} PRIVATE $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
endforeach()

set_target_properties(sprof_ir PROPERTIES EXPORT_NAME ir)
target_link_libraries(sprof_ir PUBLIC sprof::sprof
  PRIVATE LLVMAsmParser LLVMBitReader LLVMObject LLVMScalarOpts LLVMTransformUtils LLVMipo)
