# Runs at install time. It copies the manual and the examples from sprof_source_dir to sprof_doc_dir,
# with every file that a page links to. Each keeps its relative path, so that the same links work in
# the repository and in any prefix.
cmake_policy(VERSION 3.22)

set(paths README.md CHANGELOG.md docs examples)
file(GLOB_RECURSE pages RELATIVE ${sprof_source_dir} ${sprof_source_dir}/docs/*.md)
list(APPEND pages README.md CHANGELOG.md)
while(pages)
  list(POP_FRONT pages page)
  cmake_path(GET page PARENT_PATH folder)
  file(READ ${sprof_source_dir}/${page} text)
  # The "]" before each link would keep CMake from splitting the list.
  string(REPLACE "](" "<link>" text "${text}")
  string(REGEX MATCHALL "<link>[A-Za-z0-9_./-]+[#)]" links "${text}")
  foreach(link IN LISTS links)
    string(REGEX REPLACE "<link>(.*).$" "\\1" link "${link}")
    cmake_path(APPEND folder "${link}" OUTPUT_VARIABLE path)
    cmake_path(NORMAL_PATH path)
    if(NOT path IN_LIST paths AND EXISTS ${sprof_source_dir}/${path})
      list(APPEND paths ${path})
      if(path MATCHES "\\.md$")
        list(APPEND pages ${path})
      endif()
    endif()
  endforeach()
endwhile()

cmake_path(ABSOLUTE_PATH sprof_doc_dir BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
foreach(path IN LISTS paths)
  string(REGEX REPLACE "/$" "" path ${path})
  cmake_path(GET path PARENT_PATH folder)
  file(INSTALL ${sprof_source_dir}/${path} DESTINATION "${sprof_doc_dir}/${folder}"
    USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
endforeach()
