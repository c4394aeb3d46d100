# graft::compiled and graft::command. Neither is built unless something links it.

set(sources ${PROJECT_SOURCE_DIR}/include/graft/compiled)
# The largest come first, so that parallel jobs end together.
add_library(graft-compiled STATIC EXCLUDE_FROM_ALL
            ${sources}/builtin.cpp ${sources}/driver.cpp ${sources}/passes.cpp ${sources}/pieces.cpp
            ${sources}/padding.cpp ${sources}/inference.cpp ${sources}/definitions.cpp ${sources}/fusion.cpp ${sources}/mathematics.cpp
            ${sources}/files.cpp)
target_link_libraries(graft-compiled PUBLIC graft::graft)
target_compile_definitions(graft-compiled PUBLIC GRAFT_COMPILED)
set(graft_libraries compiled)

if(GRAFT_BUILD_COMMAND_LIBRARY OR GRAFT_BUILD_CLI OR GRAFT_BUILD_TESTS)
  add_library(graft-cli11 INTERFACE)
  graft_depend_on(graft-cli11 CLI11 TARGET CLI11::CLI11 HEADER CLI/CLI.hpp DEBIAN libcli11-dev FOLDER include
                  URL https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.4.2.tar.gz
                  SHA256 f2d893a65c3b1324c50d4e682c0cdc021dd0477ae2c048544f39eed6654b699a)
  add_library(graft-command STATIC EXCLUDE_FROM_ALL ${sources}/command.cpp)
  target_link_libraries(graft-command PUBLIC graft-compiled PRIVATE $<BUILD_INTERFACE:graft-cli11>)
  list(APPEND graft_libraries command)
endif()

foreach(name ${graft_libraries})
  add_library(graft::${name} ALIAS graft-${name})
  set_target_properties(graft-${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_compile_options(graft-${name} PRIVATE ${graft_warnings} -fno-semantic-interposition
                         $<$<BOOL:${MINGW}>:-Wa,-mbig-obj>)
endforeach()

function(graft_compile_with option)
  list(TRANSFORM ARGN REPLACE "(.+)" "${sources}/\\1.cpp")
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS ${option})
endfunction()

# Only the formats throw, and they do so even in a host that is built without exceptions.
graft_compile_with(-fno-exceptions builtin definitions fusion inference mathematics padding passes pieces)
graft_compile_with(-fexceptions command driver files)
# These are large and spend their time in the others, so optimizing them further would only lengthen the build.
graft_compile_with($<$<CONFIG:Release,RelWithDebInfo>:-O1> builtin definitions fusion padding pieces)
graft_compile_with($<$<CONFIG:Release,RelWithDebInfo>:-Og> command driver)
