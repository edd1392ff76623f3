add_dependencies(toolbox-test sprof-dump sprof-merge sprof-diff sprof-bisect)
