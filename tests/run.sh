#!/bin/sh
# Builds and runs the tests in build/. Arguments go to CMake. .ci/run adds the slow ones.
set -eu
cd "$(dirname "$0")/.."
examples/install-dependencies.sh clang python3 python3-dev python3-venv
[ -x build/venv/bin/pip ] || python3 -m venv build/venv
build/venv/bin/pip install --quiet -r tests/requirements.txt
cmake -B build -DGRAFT_TEST_PYTHON_PACKAGE=ON "$@"
cmake --build build --target graft-checks --parallel "$(nproc)"
ctest --test-dir build --output-on-failure --parallel "$(nproc)" --label-exclude slow
