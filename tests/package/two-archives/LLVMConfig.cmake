# LLVM's package as Arch and Gentoo ship it: every header, but only two archives. They are those of
# the installation that LLVM_CONFIG describes.
execute_process(COMMAND ${LLVM_CONFIG} --version --includedir --libdir --bindir --has-rtti
  OUTPUT_VARIABLE answers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" answers "${answers}")
list(POP_FRONT answers
  LLVM_PACKAGE_VERSION LLVM_INCLUDE_DIRS LLVM_LIBRARY_DIR LLVM_TOOLS_BINARY_DIR LLVM_ENABLE_RTTI)
string(REGEX MATCH "^[0-9]+" LLVM_VERSION_MAJOR ${LLVM_PACKAGE_VERSION})
foreach(library LLVMSupport LLVMDemangle)
  add_library(${library} STATIC IMPORTED)
  set_target_properties(${library} PROPERTIES
    IMPORTED_LOCATION ${LLVM_LIBRARY_DIR}/lib${library}.a)
endforeach()
set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES LLVMDemangle)
