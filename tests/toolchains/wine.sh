#!/bin/sh
# Builds the command with MinGW-w64 in build-windows/, and runs it under Wine beside the one in build/.
set -eu
cd "$(dirname "$0")/../.."
examples/install-dependencies.sh g++-mingw-w64-x86-64-posix wine wine64

# This compiler brings its own C library, so it must see Debian's dependencies without the rest of /usr/include.
mkdir -p build-windows/headers
ln -sf /usr/include/boost /usr/include/nlohmann /usr/include/protozero /usr/include/CLI build-windows/headers
cmake -B build-windows -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix \
  -DCMAKE_RC_COMPILER=x86_64-w64-mingw32-windres -DCMAKE_INCLUDE_PATH="$PWD/build-windows/headers" \
  -DCMAKE_FIND_ROOT_PATH=/nonexistent -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY -DGRAFT_BUILD_TESTS=OFF -DGRAFT_WERROR=ON
cmake --build build-windows --target graft-cli --parallel "$(nproc)"

export WINEPREFIX="$PWD/build-windows/wine" WINEDEBUG=-all LC_ALL=C.UTF-8
# Without a server that stays, each run would start one and wait for its end.
mkdir -p "$WINEPREFIX"
wineserver --persistent
trap 'wineserver --kill' EXIT
wineboot >/dev/null 2>&1
build/venv/bin/python -B tests/toolchains/windows.py build/graft build-windows/graft.exe
