# graft-opt, where MLIR 19 is installed. MLIR's own CMake package is not used, since it stops the whole configuration
# when any of its tools is missing.
find_path(GRAFT_MLIR_PREFIX include/mlir/Tools/mlir-opt/MlirOptMain.h HINTS ${MLIR_ROOT} /usr/lib/llvm-19)
if(NOT GRAFT_MLIR_PREFIX OR NOT EXISTS ${GRAFT_MLIR_PREFIX}/include/llvm/ADT/StringRef.h)
  return()
endif()

add_executable(graft-opt EXCLUDE_FROM_ALL main.cpp)
target_include_directories(graft-opt SYSTEM PRIVATE ${GRAFT_MLIR_PREFIX}/include)
target_compile_options(graft-opt PRIVATE -fno-rtti -fno-exceptions -O0)  # it spends its time in the libraries
target_link_directories(graft-opt PRIVATE ${GRAFT_MLIR_PREFIX}/lib)
target_link_libraries(graft-opt PRIVATE graft::compiled MLIROptLib MLIR LLVM)
set_target_properties(graft-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
