# The core is an object library, so that the plugin can link it without LLVM Support.
file(GLOB sources CONFIGURE_DEPENDS
  support/*.cpp format/*.cpp profile/*.cpp reader/*.cpp writer/*.cpp transform/*.cpp matcher/*.cpp report/*.cpp
  slice/*.cpp c/*.cpp)
add_library(sprof_objects OBJECT ${sources})
sprof_configure_target(sprof_objects)
sprof_use_llvm_headers(sprof_objects)
set_target_properties(sprof_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(sprof_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(sprof_objects SYSTEM PRIVATE ${ZLIB_INCLUDE_DIRS}
  ${SPROF_DEFLATE_INCLUDE_DIR} ${SPROF_ZSTD_INCLUDE_DIR} ${SPROF_XXHASH_INCLUDE_DIR})

add_library(sprof $<TARGET_OBJECTS:sprof_objects>)
add_library(sprof::sprof ALIAS sprof)
sprof_configure_target(sprof)
target_include_directories(sprof PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(sprof PRIVATE
  ${SPROF_LLVM_LIBRARIES} ${SPROF_CODEC_LIBRARIES} Threads::Threads)
