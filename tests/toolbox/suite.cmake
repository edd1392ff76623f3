add_dependencies(toolbox-test sprof-dump sprof-merge)
if(TARGET sprof-diff)
  add_dependencies(toolbox-test sprof-diff)
endif()
