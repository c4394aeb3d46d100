#!/bin/sh
# usage: run.sh BUILD_FOLDER
# Builds projects outside the checkout: the host compiler from the CPack tarball, and a consumer from a git URL.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

(cd "$1" && cpack -B "$work/pack")
cd "$work"
mkdir prefix && tar -xzf pack/graft-*.tar.gz -C prefix --strip-components=1
cp -r "$root/examples/host_compiler" host
cmake -S host -B host/build -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
  -DCMAKE_CXX_FLAGS="-Wall -Wextra -Wconversion -Werror -fno-rtti"
cmake --build host/build --parallel 2
prefix/bin/graft convert host/model.json -o model.json
host/build/graft-cc model.json -o model.c
cc -Wall -Werror -fsanitize=address -I. model.c "$here/check_numbers.c" -lm -o model
./model

mkdir own && cp "$root/examples/custom_command.cpp" own && cp "$here/installed.cmake" own/CMakeLists.txt
cmake -S own -B own/build -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build own/build
own/build/my-graft ops | grep Halve

c++ -std=c++20 -fsyntax-only $(PKG_CONFIG_PATH=prefix/share/pkgconfig pkg-config --cflags graft) "$root/examples/custom_operator.cpp"

git init -q -b main origin
cp -r "$root/CMakeLists.txt" "$root/LICENSE" "$root/.cmake" "$root/include" "$root/examples" "$root/tests" origin
git -C origin add -A
git -C origin -c user.name=test -c user.email=test@example.invalid commit -qm "Copy graft"
mkdir consumer && cp "$here/CMakeLists.txt" "$root/examples/custom_registry.cpp" consumer
cmake -S consumer -B consumer/build -DGRAFT_URL="file://$work/origin"
cmake --build consumer/build
consumer/build/consumer
