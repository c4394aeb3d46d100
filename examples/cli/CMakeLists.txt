graft_require_header(cli11 CLI11 CLI/CLI.hpp libcli11-dev)

# The built-in tables, compiled once for the command and the tests, and as an LLVM-based host would compile them.
add_library(graft-tables STATIC inference_table.cpp lowering_table.cpp raising_table.cpp rewrite_table.cpp slicing_table.cpp)
target_link_libraries(graft-tables PUBLIC graft-strict)
target_include_directories(graft-tables PUBLIC .)
target_compile_options(graft-tables PRIVATE -fno-rtti -fno-exceptions)

add_executable(graft-cli main.cpp analyse.cpp files.cpp heap.cpp infer.cpp lower.cpp ops.cpp output.cpp rewrite.cpp slice.cpp)
target_link_libraries(graft-cli PRIVATE graft-tables)
target_include_directories(graft-cli SYSTEM PRIVATE ${cli11})
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT CMAKE_CXX_FLAGS MATCHES sanitize)
  # Loading these libraries takes a tenth of a short run, and relocating the operator tables another.
  target_link_options(graft-cli PRIVATE -static-libstdc++ -static-libgcc -no-pie)
endif()
set_target_properties(graft-cli PROPERTIES OUTPUT_NAME graft RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
