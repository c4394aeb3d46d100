include("${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/graft-targets.cmake")
graft_find_dependencies(graft_dependency_folders)
set_property(TARGET graft::graft APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${graft_dependency_folders})
