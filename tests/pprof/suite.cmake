target_sources(pprof-test PRIVATE toolbox/tools.cpp)
add_dependencies(pprof-test sprof-dump)
