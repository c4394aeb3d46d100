add_compile_options(${graft_warnings})

add_executable(graft-cli cli/main.cpp)
# The first library gives the inline functions that both have, and its copies are the optimized ones.
target_link_libraries(graft-cli PRIVATE graft::compiled graft::command)
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT CMAKE_CXX_FLAGS MATCHES sanitize)
  # Loading these libraries takes a tenth of a short run, and relocating the operator tables another.
  target_link_options(graft-cli PRIVATE -static-libstdc++ -static-libgcc -no-pie)
endif()
if(MINGW)
  enable_language(RC)
  target_sources(graft-cli PRIVATE cli/windows.rc)
  target_link_options(graft-cli PRIVATE -static)
endif()

add_subdirectory(host_compiler EXCLUDE_FROM_ALL)
# It spends its time in the library, so its sources share their headers and are hardly optimized.
set_target_properties(graft-cc PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
target_compile_options(graft-cc PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O0>)

add_executable(first EXCLUDE_FROM_ALL first.cpp)
target_link_libraries(first PRIVATE graft::compiled)

set_target_properties(graft-cli PROPERTIES OUTPUT_NAME graft)
set_target_properties(graft-cli graft-cc first PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(mlir)
endif()
