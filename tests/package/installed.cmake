# A project outside the checkout that makes a command of its own from the installed package.
cmake_minimum_required(VERSION 3.21)
project(own CXX)

# [command]
find_package(graft REQUIRED)
add_executable(my-graft custom_command.cpp)
target_link_libraries(my-graft PRIVATE graft::command)
# [end]
