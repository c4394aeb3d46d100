#!/bin/sh
# Each way in which CMake can come by the dependencies, with the installed headers as the only source.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir host
cat >host/CMakeLists.txt <<HOST
cmake_minimum_required(VERSION 3.21)
project(host CXX)
if(OWN_TARGETS)
  add_library(Boost::headers INTERFACE IMPORTED)
  target_compile_definitions(Boost::headers INTERFACE OWN_BOOST)
  add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
  target_compile_definitions(nlohmann_json::nlohmann_json INTERFACE OWN_JSON)
endif()
add_subdirectory($root graft)
add_executable(user $root/examples/custom_serializer.cpp)
target_link_libraries(user PRIVATE graft::graft)
HOST
configure() {
  folder=$1
  shift
  cmake -S host -B "$folder" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
}
uses() { grep -q -- "$2" "$1/compile_commands.json" || { echo "$1 does not use $2" && exit 1; }; }
hidden="-DCMAKE_FIND_ROOT_PATH=$work -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY"

configure targets -DOWN_TARGETS=ON
uses targets OWN_BOOST
uses targets OWN_JSON

mkdir -p boost-release json-release/include protozero-release/include
ln -s /usr/include/boost boost-release
configure rooted -DBoost_ROOT="$work/boost-release"
uses rooted "$work/boost-release"

configure bare $hidden -DGRAFT_FETCH_DEPENDENCIES=OFF 2>&1 | grep libboost-dev

cp -r /usr/include/nlohmann json-release/include
cp -r /usr/include/protozero protozero-release/include
source_of() {
  tar -cf "$2.tar" "$2-release"
  echo "-DGRAFT_$1_URL=file://$work/$2.tar -DGRAFT_$1_SHA256=$(sha256sum "$2.tar" | cut -d' ' -f1)"
}
sources="$(source_of Boost boost) $(source_of nlohmann_json json) $(source_of protozero protozero)"
rm -r ./*-release
configure fetched $hidden $sources
for name in boost nlohmann_json protozero; do uses fetched "graft_$name-src"; done
cmake --build fetched
fetched/user

if configure tampered $hidden $sources -DGRAFT_protozero_SHA256="$(printf '%064d' 0)" >/dev/null 2>&1; then
  echo "a download with another hash was accepted" && exit 1
fi
