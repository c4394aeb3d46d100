cmake_minimum_required(VERSION 3.21)

file(STRINGS include/graft/version.hpp version_line REGEX "version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(graft VERSION ${version} LANGUAGES CXX
        DESCRIPTION "Symbolic shapes, slices and lowering for machine-learning compilers")

option(GRAFT_BUILD_CLI "Build the graft command" ${PROJECT_IS_TOP_LEVEL})
option(GRAFT_BUILD_TESTS "Add the tests and examples, as the target graft-checks" ${PROJECT_IS_TOP_LEVEL})
option(GRAFT_BUILD_COMMAND_LIBRARY "Add graft::command, for a command with your own operators" OFF)
option(GRAFT_FETCH_DEPENDENCIES "Download a pinned release of each dependency that is not installed" ON)
option(GRAFT_WERROR "Make warnings errors in graft's own targets" OFF)
option(GRAFT_INSTALL "Add install rules and a CPack tarball" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")  # as fast, and quicker to build
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(.cmake/dependencies.cmake)

add_library(graft INTERFACE)
add_library(graft::graft ALIAS graft)
target_compile_features(graft INTERFACE cxx_std_20)
target_include_directories(graft INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
graft_depend_on_libraries(graft)

# The flags of everything that graft builds for itself. They never reach a host.
set(graft_warnings -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${GRAFT_WERROR}>:-Werror>)
include(.cmake/compiled.cmake)

if(GRAFT_BUILD_CLI OR GRAFT_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(GRAFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
if(GRAFT_INSTALL)
  include(.cmake/install.cmake)
endif()
