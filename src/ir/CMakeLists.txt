# The description of a module is an object library of its own, because the plugin needs only that,
# and takes LLVM from its host.
set(describe_sources describe.cpp function_bytes.cpp module_state.cpp operation_hash.cpp)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${describe_sources})
set(SPROF_IR_LIBRARIES
  LLVMAsmParser LLVMBitReader LLVMObject LLVMScalarOpts LLVMTransformUtils LLVMipo)
set(SPROF_IR_LIBRARIES ${SPROF_IR_LIBRARIES} PARENT_SCOPE)

# `release` is empty for the LLVM that the rest of sprof is built with.
function(sprof_add_ir release)
  add_library(sprof_ir${release}_describe OBJECT ${describe_sources})
  add_library(sprof_ir${release} STATIC ${sources} $<TARGET_OBJECTS:sprof_ir${release}_describe>)
  sprof_configure_llvm_target(sprof_ir${release}_describe "${release}")
  sprof_configure_llvm_target(sprof_ir${release} "${release}")
endfunction()

if(SPROF_BUILD_IR)
  sprof_add_ir("")
  add_library(sprof::ir ALIAS sprof_ir)
  target_link_libraries(sprof_ir PUBLIC sprof::sprof PRIVATE ${SPROF_IR_LIBRARIES})
endif()
# These are only installed. The package links each with its own LLVM.
foreach(release IN LISTS sprof_other_llvms)
  sprof_add_ir(${release})
endforeach()
