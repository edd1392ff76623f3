cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

find_package(sprof 0.1 REQUIRED)
foreach(library sprof static)
  add_executable(with-${library} ${EXAMPLE})
  target_link_libraries(with-${library} PRIVATE sprof::${library})
endforeach()

if(WITH_IR)
  enable_language(C) # For LLVM's package.
  find_package(sprof REQUIRED COMPONENTS ${WITH_IR})
  add_executable(with-ir ${EXAMPLE})
  target_link_libraries(with-ir PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,sprof::${WITH_IR}>)
endif()

if(WITH_GEN)
  enable_language(C)
  find_package(sprof REQUIRED COMPONENTS gen)
  add_executable(with-gen ${EXAMPLE})
  target_link_libraries(with-gen PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,sprof::gen>)
endif()
