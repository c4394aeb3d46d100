cmake_minimum_required(VERSION 3.21)
project(host_compiler CXX)

find_package(graft 0.2 REQUIRED)

add_executable(host_compiler main.cpp dialect.cpp emit_c.cpp)
target_link_libraries(host_compiler PRIVATE graft::compiled)
