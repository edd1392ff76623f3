# The plugin's own code takes LLVM from the program that loads it, so that there is one set of
# command-line options. The core inside it is the sealed archive, which serves any release.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# `release` is empty for the LLVM that the rest of sprof is built with.
function(sprof_add_plugin name release)
  add_library(${name}_objects OBJECT ${sources})
  sprof_configure_llvm_target(${name}_objects "${release}")
  target_compile_definitions(${name}_objects PRIVATE SPROF_VERSION="${PROJECT_VERSION}")

  # With weak references to LLVM the plugin loads into any program, and host_check.cpp can run.
  set(objects $<TARGET_OBJECTS:${name}_objects> $<TARGET_OBJECTS:sprof_ir${release}_describe>)
  add_custom_command(OUTPUT ${name}.o
    COMMAND ${SPROF_GNU_LD} --relocatable -o ${name}.o ${objects}
    COMMAND ${SPROF_GNU_OBJCOPY} --wildcard --weaken-symbol=*4llvm*
      --remove-section=.llvm_addrsig ${name}.o
    DEPENDS ${name}_objects sprof_ir${release}_describe ${objects}
    COMMAND_EXPAND_LISTS VERBATIM)

  add_library(${name} MODULE ${name}.o)
  sprof_configure_target(${name})
  set_target_properties(${name} PROPERTIES PREFIX "" LINKER_LANGUAGE CXX LINK_DEPENDS ${exports})
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:--hash-style=gnu)
  target_link_libraries(${name} PRIVATE ${sprof_sealed_archive} ${SPROF_CODEC_LIBRARIES}
    ${CMAKE_DL_LIBS} Threads::Threads $<$<BOOL:${LLVM_ENABLE_TERMINFO}>:tinfo>)
  add_dependencies(${name} sprof_archive)
  set_property(GLOBAL APPEND PROPERTY SPROF_PLUGINS ${name})
endfunction()

if(SPROF_BUILD_IR)
  sprof_add_plugin(sprof-plugin "")
endif()
foreach(release IN LISTS sprof_other_llvms)
  sprof_add_plugin(sprof-plugin-${release} ${release})
endforeach()
