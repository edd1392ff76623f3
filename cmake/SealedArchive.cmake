# package/libsprof.a takes in the parts of LLVM Support that it uses and makes their symbols local.
# Its users then need no LLVM, or can link another version. It is the static library that is
# installed, and the core of each plugin.
set(archives)
foreach(library IN LISTS SPROF_LLVM_LIBRARIES)
  get_target_property(library ${library} LOCATION)
  list(APPEND archives ${library})
endforeach()
# A cross build needs the target's binutils.
find_program(SPROF_GNU_LD NAMES ${CMAKE_LIBRARY_ARCHITECTURE}-ld.bfd ld.bfd ld REQUIRED)
find_program(SPROF_GNU_OBJCOPY NAMES ${CMAKE_LIBRARY_ARCHITECTURE}-objcopy objcopy REQUIRED)
set(sprof_sealed_archive ${PROJECT_BINARY_DIR}/package/libsprof.a)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
add_custom_command(OUTPUT ${sprof_sealed_archive}
  COMMAND ${SPROF_GNU_LD} --relocatable --force-group-allocation -o sprof.o
    --whole-archive $<TARGET_FILE:sprof> --no-whole-archive --start-group ${archives} --end-group
  COMMAND ${SPROF_GNU_OBJCOPY} --wildcard --keep-global-symbol=sprof_*
    --keep-global-symbol=*5sprof* --remove-section=.llvm_addrsig sprof.o
  COMMAND ${CMAKE_AR} rcs libsprof.a sprof.o
  DEPENDS sprof
  WORKING_DIRECTORY package
  VERBATIM)
add_custom_target(sprof_archive ALL DEPENDS ${sprof_sealed_archive})

set(SPROF_STATIC_LIBRARIES z deflate zstd stdc++ m pthread dl)
if(LLVM_ENABLE_TERMINFO)
  list(APPEND SPROF_STATIC_LIBRARIES tinfo)
endif()
