graft_require_header(doctest doctest doctest/doctest.h doctest-dev)
find_package(Python3 COMPONENTS Interpreter)

file(GLOB sources CONFIGURE_DEPENDS expr/*.cpp formats/*.cpp infer/*.cpp ir/*.cpp lower/*.cpp ops/*.cpp registry/*.cpp
     rewrite/*.cpp serial/*.cpp slice/*.cpp support/*.cpp fuzz/replay.cpp)
add_executable(graft-tests main.cpp ${sources})
target_link_libraries(graft-tests PRIVATE graft-tables)
target_include_directories(graft-tests PRIVATE .)
target_include_directories(graft-tests SYSTEM PRIVATE ${doctest})
target_compile_definitions(graft-tests PRIVATE GRAFT_SOURCE="${PROJECT_SOURCE_DIR}" DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# The tests run for a moment and compile for a long time, so they share their headers and are not optimized.
target_compile_options(graft-tests PRIVATE -O0 -UNDEBUG)
set_target_properties(graft-tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_test(NAME library COMMAND graft-tests)

add_executable(graft-bench bench/passes.cpp)
target_link_libraries(graft-bench PRIVATE graft-tables)
set_target_properties(graft-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_custom_target(graft-checks DEPENDS graft-cli graft-tests)

foreach(example lowering operator registry rewrite serializer slice_inferer)
  add_executable(custom_${example} ../examples/custom_${example}.cpp)
  target_link_libraries(custom_${example} PRIVATE graft-strict)
  target_compile_options(custom_${example} PRIVATE -O0 -fno-rtti $<$<NOT:$<STREQUAL:${example},serializer>>:-fno-exceptions>)
  add_dependencies(graft-checks custom_${example})
  add_test(NAME example-${example} COMMAND custom_${example})
endforeach()

set(graft $<TARGET_FILE:graft-cli>)
add_test(NAME command COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/cli/command.py ${graft})
add_test(NAME docs COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/project/docs.py ${graft})
foreach(check compile_fail/run project/headers project/layers project/linking)
  add_test(NAME ${check} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${check}.py)
endforeach()
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/run.sh ${PROJECT_BINARY_DIR})
