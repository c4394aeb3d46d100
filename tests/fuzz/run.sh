#!/bin/sh
# usage: run.sh [SECONDS]
# Fuzzes each reader under ASan and UBSan, by default for ten minutes. What it finds is left in build-fuzz/.
set -eu
cd "$(dirname "$0")/../.."
examples/install-dependencies.sh clang libclang-rt-dev python3
flags="-std=c++20 -O1 -gline-tables-only -Iinclude -DGRAFT_COMPILED -D_GLIBCXX_ASSERTIONS"
flags="$flags -fsanitize=address,undefined -fno-sanitize-recover=all"
cmake -B build-fuzz -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="$flags -fsanitize=fuzzer-no-link"
cmake --build build-fuzz --target graft-compiled --parallel "$(nproc)"
for reader in onnx air om json txt pbtxt expr; do
  seeds=build-fuzz/$reader
  mkdir -p "$seeds"
  find tests examples -name "*.$reader" -exec cp {} "$seeds" \;
  clang++ $flags -fsanitize=fuzzer "-DGRAFT_READER=\"$reader\"" tests/fuzz/fuzzer.cpp build-fuzz/libgraft-compiled.a -o "$seeds-fuzzer"
  "$seeds-fuzzer" "$seeds" -max_total_time="${1:-600}" -max_len=6000 -timeout=5 -artifact_prefix="$seeds-"
done
