#!/bin/sh
# Prints the line coverage of include/ by the tests of tests/run.sh, which has to be run first.
set -eu
cd "$(dirname "$0")/../.."
examples/install-dependencies.sh clang llvm libclang-rt-dev
cmake -B build-coverage -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DGRAFT_PYTHON="$PWD/build/venv/bin/python" \
  -DCMAKE_CXX_FLAGS="-fprofile-instr-generate -fcoverage-mapping"
cmake --build build-coverage --target graft-checks --parallel "$(nproc)"
cd build-coverage
rm -f ./*.profraw
LLVM_PROFILE_FILE=$PWD/%m.profraw ctest --parallel "$(nproc)" --label-exclude slow --exclude-regex '^(compile-fail|docs)$'
llvm-profdata merge ./*.profraw -o all.profdata
llvm-cov report tests/graft-tests -object graft -instr-profile all.profdata ../include |
  awk '$1 == "TOTAL" {print "lines covered:", $10}'
