#!/bin/sh
# Builds and runs all tests in build/. Arguments go to CMake.
set -eu
cd "$(dirname "$0")/.."
examples/install-dependencies.sh clang python3 git pkg-config
cmake -B build "$@"
cmake --build build --target graft-checks --parallel "$(nproc)"
ctest --test-dir build --output-on-failure --parallel "$(nproc)"
