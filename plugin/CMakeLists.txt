# The plugin carries no part of LLVM. The program that loads it supplies all of that, so that there
# is one set of command-line options.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sprof-plugin MODULE ${sources}
  $<TARGET_OBJECTS:sprof_objects> $<TARGET_OBJECTS:sprof_ir_describe>)
sprof_configure_target(sprof-plugin)
sprof_use_llvm_headers(sprof-plugin)
set_target_properties(sprof-plugin PROPERTIES PREFIX "" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(sprof-plugin PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(sprof-plugin PRIVATE SPROF_VERSION="${PROJECT_VERSION}")
target_compile_options(sprof-plugin PRIVATE $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
target_link_options(sprof-plugin PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(sprof-plugin PRIVATE ${SPROF_CODEC_LIBRARIES} Threads::Threads)
