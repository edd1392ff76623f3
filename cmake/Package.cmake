# Install rules and packages. Nothing installed names its prefix, so the prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The installed libsprof.a takes in the parts of LLVM Support that it uses and makes their symbols
# local. Its users then need no LLVM, or can link another version.
set(archives)
foreach(library IN LISTS SPROF_LLVM_LIBRARIES)
  if(TARGET ${library})
    get_target_property(library ${library} LOCATION)
  endif()
  list(APPEND archives ${library})
endforeach()
find_program(SPROF_GNU_LD NAMES ld.bfd ld REQUIRED)
find_program(SPROF_GNU_OBJCOPY objcopy REQUIRED)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
add_custom_command(OUTPUT package/libsprof.a
  COMMAND ${SPROF_GNU_LD} --relocatable --force-group-allocation -o sprof.o
    --whole-archive $<TARGET_FILE:sprof> --no-whole-archive --start-group ${archives} --end-group
  COMMAND ${SPROF_GNU_OBJCOPY} --wildcard --keep-global-symbol=sprof_*
    --keep-global-symbol=*5sprof* --remove-section=.llvm_addrsig sprof.o
  COMMAND ${CMAKE_AR} rcs libsprof.a sprof.o
  DEPENDS sprof
  WORKING_DIRECTORY package
  VERBATIM)
add_custom_target(sprof_archive ALL DEPENDS package/libsprof.a)

set(SPROF_STATIC_LIBRARIES z deflate zstd stdc++ m pthread dl)
if(LLVM_ENABLE_TERMINFO)
  list(APPEND SPROF_STATIC_LIBRARIES tinfo)
endif()

if(SPROF_BUILD_IR)
  get_target_property(SPROF_IR_LIBRARIES sprof_ir LINK_LIBRARIES)
  list(FILTER SPROF_IR_LIBRARIES INCLUDE REGEX "^LLVM")
endif()

if(SPROF_BUILD_GEN)
  get_target_property(SPROF_GEN_LIBRARIES sprof_gen LINK_LIBRARIES)
  list(FILTER SPROF_GEN_LIBRARIES INCLUDE REGEX "^LLVM")
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sprof)
configure_package_config_file(cmake/sprofConfig.cmake.in package/sprofConfig.cmake
  INSTALL_DESTINATION ${package_dir}
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
# A cross build for another word size can still use the tools and SprofProfile.cmake.
write_basic_package_version_file(package/sprofConfigVersion.cmake COMPATIBILITY SameMinorVersion
  ARCH_INDEPENDENT)

file(RELATIVE_PATH SPROF_PC_TO_INCLUDEDIR
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN SPROF_STATIC_LIBRARIES " -l" SPROF_PC_LIBRARIES)
configure_file(cmake/sprof.pc.in package/sprof.pc @ONLY)

install(TARGETS sprof_shared ${sprof_tools})
foreach(optional sprof_gen sprof_ir sprof-plugin)
  if(TARGET ${optional})
    install(TARGETS ${optional} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endforeach()
install(DIRECTORY include/sprof TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/package/libsprof.a TYPE LIB)
install(FILES ${PROJECT_BINARY_DIR}/package/sprof.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES cmake/SprofProfile.cmake ${PROJECT_BINARY_DIR}/package/sprofConfig.cmake
  ${PROJECT_BINARY_DIR}/package/sprofConfigVersion.cmake DESTINATION ${package_dir})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The sprof developers")
set(CPACK_PACKAGE_VENDOR sprof)
set(CPACK_PACKAGE_DESCRIPTION
  "A library and tools that make, read, merge, compare and repair AutoFDO and CSSPGO profiles.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# The package depends on libarchive only if the tools link it as a shared library.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-${SPROF_LLVM_VERSION}, libdeflate-dev, libzstd-dev, zlib1g-dev")
include(CPack)
