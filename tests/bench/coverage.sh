#!/bin/sh
# Prints the line coverage of include/ by the library's and the command's tests.
set -eu
cd "$(dirname "$0")/../.."
examples/install-dependencies.sh clang llvm libclang-rt-dev doctest-dev python3
cmake -B build-coverage -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS="-fprofile-instr-generate -fcoverage-mapping"
cmake --build build-coverage --target graft-cli graft-tests --parallel "$(nproc)"
cd build-coverage
rm -f ./*.profraw
LLVM_PROFILE_FILE=$PWD/%m.profraw ctest -R '^(library|command)$'
llvm-profdata merge ./*.profraw -o all.profdata
llvm-cov report tests/graft-tests -object graft -instr-profile all.profdata ../include |
  awk '$1 == "TOTAL" {print "lines covered:", $10}'
