# Install rules and packages. Nothing installed names its prefix, so the prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(SPROF_OTHER_LLVMS)
foreach(release IN LISTS sprof_other_llvms)
  string(APPEND SPROF_OTHER_LLVMS "_sprof_import(ir${release} ${sprof_llvm${release}_version} "
    "\"${sprof_llvm${release}_package}\" ${SPROF_IR_LIBRARIES})\n")
  install(TARGETS sprof_ir${release})
endforeach()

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
foreach(optional sprof_gen sprof_ir ${sprof_plugins})
  if(TARGET ${optional})
    install(TARGETS ${optional} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endforeach()
install(DIRECTORY include/sprof TYPE INCLUDE)
install(FILES ${sprof_sealed_archive} TYPE LIB)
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
