find_package(benchmark REQUIRED)

# Builds everything that ./dev bench runs.
add_custom_target(sprof-benchmarks)

# sprof_add_benchmark(NAME SOURCES files... [LIBRARIES targets...]) declares the program bench-NAME.
function(sprof_add_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(bench-${name} ${arg_SOURCES})
  sprof_configure_target(bench-${name})
  target_link_libraries(bench-${name} PRIVATE ${arg_LIBRARIES})
  add_dependencies(sprof-benchmarks bench-${name})
endfunction()

add_library(sprof_synthetic STATIC synthetic/mangled_name.cpp synthetic/synthetic.cpp)
add_library(sprof_loaders STATIC load/llvm_loader.cpp load/sprof_loader.cpp)
foreach(library sprof_synthetic sprof_loaders)
  sprof_configure_target(${library})
  target_include_directories(${library} PUBLIC .)
  target_link_libraries(${library} PUBLIC sprof::sprof)
endforeach()
sprof_use_llvm_headers(sprof_loaders)
target_link_libraries(sprof_loaders PRIVATE LLVMProfileData LLVMCore)

sprof_add_benchmark(generate SOURCES synthetic/main.cpp LIBRARIES sprof_synthetic sprof_tool_common)
sprof_add_benchmark(load SOURCES load/main.cpp LIBRARIES sprof_loaders -static-libstdc++)
sprof_add_benchmark(library SOURCES load/benchmark.cpp LIBRARIES sprof_loaders benchmark::benchmark)
sprof_add_benchmark(rewrite-in-c SOURCES load/rewrite.c LIBRARIES sprof::sprof)
sprof_add_benchmark(measure SOURCES driver/measure.cpp)
sprof_add_benchmark(match SOURCES match/main.cpp match/accuracy.cpp match/speed.cpp
  LIBRARIES sprof::sprof)
target_include_directories(bench-match PRIVATE .)
