# A project outside the checkout that takes graft from a git URL.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

set(flags_before "${CMAKE_CXX_FLAGS}|${CMAKE_CXX_FLAGS_RELEASE}|${CMAKE_BUILD_TYPE}|${CMAKE_CXX_STANDARD}")

# [fetch]
include(FetchContent)
FetchContent_Declare(graft GIT_REPOSITORY ${GRAFT_URL} GIT_TAG main)
FetchContent_MakeAvailable(graft)

add_executable(consumer custom_registry.cpp)
target_link_libraries(consumer PRIVATE graft::graft)
# [end]

get_target_property(options graft INTERFACE_COMPILE_OPTIONS)
if(TARGET graft-cli OR TARGET graft-tests OR options
   OR NOT flags_before STREQUAL "${CMAKE_CXX_FLAGS}|${CMAKE_CXX_FLAGS_RELEASE}|${CMAKE_BUILD_TYPE}|${CMAKE_CXX_STANDARD}")
  message(FATAL_ERROR "graft added targets or flags to its host")
endif()
