cmake_minimum_required(VERSION 3.21)

# This folder also builds alone, against an installed graft.
if(NOT TARGET graft::compiled)
  project(graft_cc CXX)
  find_package(graft 0.2 REQUIRED)
endif()

add_executable(graft-cc main.cpp dialect.cpp compile.cpp windows.cpp schedule.cpp nests.cpp elements.cpp spelling.cpp
                        function.cpp weights.cpp c_file.cpp)
target_link_libraries(graft-cc PRIVATE graft::compiled)
