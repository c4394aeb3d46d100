# The extension module. pip builds this folder as a project of its own, and graft's tests add it to theirs.
cmake_minimum_required(VERSION 3.21)
project(graft-python LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
  set(GRAFT_BUILD_COMMAND_LIBRARY ON)
  if(EXISTS ${PROJECT_SOURCE_DIR}/library)  # in an sdist
    add_subdirectory(library graft EXCLUDE_FROM_ALL)
  else()
    add_subdirectory(../.. graft EXCLUDE_FROM_ALL)
  endif()
endif()

set_directory_properties(PROPERTIES COMPILE_OPTIONS "")  # nanobind's own sources are not held to graft's warnings
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS native/module.cpp)
target_link_libraries(_core PRIVATE graft::compiled graft::command)
target_compile_options(_core PRIVATE ${graft_warnings})
install(TARGETS _core LIBRARY DESTINATION graft)
