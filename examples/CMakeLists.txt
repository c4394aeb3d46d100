# The flags of everything that graft builds for itself. They never reach a host.
add_library(graft-strict INTERFACE)
target_link_libraries(graft-strict INTERFACE graft::graft)
target_compile_options(graft-strict INTERFACE -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${GRAFT_WERROR}>:-Werror>)

add_subdirectory(cli)
