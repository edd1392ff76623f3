# An object library, which the optional libraries that read binaries take in. They also link
# SPROF_BINARY_LIBRARIES.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sprof_binary OBJECT ${sources})
sprof_configure_target(sprof_binary)
sprof_use_llvm_headers(sprof_binary)
set_target_properties(sprof_binary PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(sprof_binary PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
target_compile_options(sprof_binary PRIVATE $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)

set(libraries LLVMDebugInfoDWARF LLVMObject LLVMMC LLVMMCDisassembler)
foreach(processor X86 AArch64)
  list(APPEND libraries LLVM${processor}Disassembler LLVM${processor}Desc LLVM${processor}Info)
endforeach()
set(SPROF_BINARY_LIBRARIES ${libraries} PARENT_SCOPE)
