# The manual, and the reference that is generated: man pages and shell completion from each tool's
# --help, and HTML from the public headers. A part that cannot be made here is left out.
include(GNUInstallDirs)

set(reference ${PROJECT_BINARY_DIR}/reference)
set(reference_files)

# Installs what `tool --generate kind` prints as `folder`/`name`.
function(sprof_generate_reference tool kind name folder)
  set(file ${reference}/${kind}/${name})
  add_custom_command(OUTPUT ${file}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${reference}/${kind}
    COMMAND ${tool} --generate ${kind} > ${file}
    DEPENDS ${tool}
    VERBATIM)
  install(FILES ${file} DESTINATION ${folder})
  set(reference_files ${reference_files} ${file} PARENT_SCOPE)
endfunction()

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "sprof: no man pages or completion, since the tools cannot run here")
else()
  foreach(tool IN LISTS sprof_tools)
    sprof_generate_reference(${tool} man ${tool}.1 ${CMAKE_INSTALL_MANDIR}/man1)
    sprof_generate_reference(${tool} bash ${tool} ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    sprof_generate_reference(${tool} zsh _${tool} ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  endforeach()
endif()

find_package(Doxygen QUIET)
if(DOXYGEN_FOUND)
  file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/sprof/*.h)
  configure_file(cmake/Doxyfile.in ${reference}/Doxyfile @ONLY)
  add_custom_command(OUTPUT ${reference}/html/index.html
    # Doxygen would leave the pages of whatever the headers no longer have.
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${reference}/html
    COMMAND Doxygen::doxygen ${reference}/Doxyfile
    DEPENDS ${headers} ${reference}/Doxyfile cmake/doxygen.sed cmake/doxygen.md
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    VERBATIM)
  list(APPEND reference_files ${reference}/html/index.html)
  install(DIRECTORY ${reference}/html/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/reference)
else()
  message(STATUS "sprof: no API reference, since Doxygen was not found")
endif()
add_custom_target(sprof-reference ALL DEPENDS ${reference_files})

install(CODE "set(sprof_source_dir [[${PROJECT_SOURCE_DIR}]])
  set(sprof_doc_dir [[${CMAKE_INSTALL_DOCDIR}]])")
install(SCRIPT cmake/InstallManual.cmake)
