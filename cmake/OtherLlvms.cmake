# Finds the other releases of LLVM for which sprof::ir and the plugin are built too. They are asked
# through llvm-config, because a project can load only one of LLVM's CMake packages.

set(sprof_oldest_host 19)
# This one has the names without a number.
set(main_release 0)
if(SPROF_BUILD_IR)
  set(main_release ${SPROF_LLVM_VERSION})
endif()
set(found)
foreach(release RANGE ${sprof_oldest_host} ${SPROF_LLVM_VERSION})
  unset(config)
  if(release EQUAL LLVM_VERSION_MAJOR)
    find_program(config llvm-config PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH NO_CACHE)
  else()
    find_program(config llvm-config-${release} NO_CACHE)
  endif()
  if(config)
    list(APPEND found ${config})
  endif()
endforeach()
if(DEFINED SPROF_LLVM_CONFIGS)
  set(found ${SPROF_LLVM_CONFIGS})
endif()

# For each release N in sprof_other_llvms, sets sprof_llvmN_{version,headers,rtti,package}.
set(sprof_other_llvms)
foreach(config IN LISTS found)
  execute_process(COMMAND ${config} --version --includedir --has-rtti --cmakedir
    OUTPUT_VARIABLE answers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" answers "${answers}")
  string(REGEX MATCH "^[0-9]+" release "${answers}")
  list(POP_FRONT answers sprof_llvm${release}_version sprof_llvm${release}_headers
    sprof_llvm${release}_rtti sprof_llvm${release}_package)
  if(release EQUAL main_release)
    continue()
  elseif(release GREATER_EQUAL sprof_oldest_host
      AND EXISTS ${sprof_llvm${release}_headers}/llvm/IR/Module.h)
    list(APPEND sprof_other_llvms ${release})
  elseif(DEFINED SPROF_LLVM_CONFIGS)
    message(FATAL_ERROR
      "SPROF_LLVM_CONFIGS: ${config} is not that of LLVM ${sprof_oldest_host} or later with headers")
  endif()
endforeach()
