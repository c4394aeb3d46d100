add_compile_options(${graft_warnings})
add_library(graft-doctest INTERFACE)
graft_depend_on(graft-doctest doctest HEADER doctest/doctest.h DEBIAN doctest-dev FOLDER .
                URL https://github.com/doctest/doctest/archive/refs/tags/v2.4.11.tar.gz
                SHA256 632ed2c05a7f53fa961381497bf8069093f0d6628c5f26286161fbd32a560186)

file(GLOB sources CONFIGURE_DEPENDS check/*.cpp driver/*.cpp expr/*.cpp formats/*.cpp infer/*.cpp ir/*.cpp lower/*.cpp ops/*.cpp
     registry/*.cpp rewrite/*.cpp serial/*.cpp slice/*.cpp support/*.cpp fuzz/replay.cpp)
add_executable(graft-tests main.cpp ${sources})
target_link_libraries(graft-tests PRIVATE graft::compiled graft-doctest)
target_include_directories(graft-tests PRIVATE .)
target_compile_definitions(graft-tests PRIVATE GRAFT_SOURCE="${PROJECT_SOURCE_DIR}" DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# The tests run for a moment and compile for a long time, so they share their headers and are not optimized.
target_compile_options(graft-tests PRIVATE -O0 -UNDEBUG)
set_target_properties(graft-tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_test(NAME library COMMAND graft-tests)

add_executable(graft-bench bench/passes.cpp)
target_link_libraries(graft-bench PRIVATE graft::compiled)
target_include_directories(graft-bench PRIVATE .)
set_target_properties(graft-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_library(GRAFT_ISL_LIBRARY isl)
if(GRAFT_ISL_LIBRARY)
  add_executable(graft-prover-bench bench/prover.cpp)
  target_link_libraries(graft-prover-bench PRIVATE graft::compiled ${GRAFT_ISL_LIBRARY})
  target_include_directories(graft-prover-bench PRIVATE .)
  set_target_properties(graft-prover-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

add_custom_target(graft-checks DEPENDS graft-cli graft-tests first)
add_test(NAME example-first COMMAND first ${PROJECT_SOURCE_DIR}/examples/models/llama.onnx)
set_tests_properties(example-first PROPERTIES PASS_REGULAR_EXPRESSION "linear_14: float32.batch, seq, 64.")

add_executable(verbs ../examples/verbs.cpp)
target_link_libraries(verbs PRIVATE graft::compiled)
target_compile_options(verbs PRIVATE -O0)
add_dependencies(graft-checks verbs)
add_test(NAME example-verbs COMMAND verbs WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

foreach(example command context contract expansion lowering operator registry rewrite serializer slice_inferer)
  add_executable(custom_${example} ../examples/custom_${example}.cpp)
  target_link_libraries(custom_${example} PRIVATE graft::command)
  target_compile_options(custom_${example} PRIVATE -O0 -fno-rtti $<$<NOT:$<STREQUAL:${example},serializer>>:-fno-exceptions>)
  add_dependencies(graft-checks custom_${example})
  if(NOT example STREQUAL command)
    add_test(NAME example-${example} COMMAND custom_${example})
  endif()
endforeach()

# tests/run.sh makes this environment, with onnxruntime in it.
set(GRAFT_PYTHON ${PROJECT_BINARY_DIR}/venv/bin/python CACHE FILEPATH "The Python that runs the tests")
function(graft_script_test name script)
  add_test(NAME ${name} COMMAND ${GRAFT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
endfunction()

set(graft $<TARGET_FILE:graft-cli>)
graft_script_test(command cli/command.py ${graft} $<TARGET_FILE:custom_command>)
graft_script_test(attention lower/attention.py ${graft})
graft_script_test(expansions lower/expansions.py ${graft})
graft_script_test(raisings lower/raisings.py ${graft})
graft_script_test(runtime ops/runtime.py ${graft})
graft_script_test(kernels rewrite/kernels.py ${graft})
graft_script_test(docs project/docs.py ${graft})
graft_script_test(layers project/layers.py)
graft_script_test(compile-fail compile_fail/run.py)
graft_script_test(random-graphs fuzz/differential.py ${graft} 150 0)
graft_script_test(random-idioms fuzz/differential.py ${graft} 150 8000)
graft_script_test(random-images fuzz/differential.py ${graft} 100 5000)
graft_script_test(random-sizes fuzz/differential.py ${graft} 40 7000)

# The Python package as pip would lay it out, but on the library that is already built.
option(GRAFT_TEST_PYTHON_PACKAGE "Build and test the Python package, with the nanobind of GRAFT_PYTHON" OFF)
if(GRAFT_TEST_PYTHON_PACKAGE)
  set(Python_EXECUTABLE ${GRAFT_PYTHON})
  add_subdirectory(../examples/python python)
  set(package ${PROJECT_BINARY_DIR}/python/graft)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  add_custom_target(graft-python DEPENDS _core
                    COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/examples/python/src/graft ${package})
  add_dependencies(graft-checks graft-python)
  add_test(NAME python COMMAND ${GRAFT_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

# These compile the library without graft::compiled, or many times over, so only .ci/run has time for them.
graft_script_test(headers project/headers.py)
graft_script_test(linking project/linking.py)
graft_script_test(released released/run.py)
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/run.sh ${PROJECT_BINARY_DIR})
add_test(NAME dependencies COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/dependencies.sh)
add_test(NAME python-wheel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/python.sh)
set_tests_properties(headers linking released package dependencies python-wheel PROPERTIES LABELS slow)
