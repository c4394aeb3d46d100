#!/bin/sh
# usage: run.sh [SECONDS]
# Fuzzes each reader under ASan and UBSan, by default for ten minutes. What it finds is left in build-fuzz/.
set -eu
cd "$(dirname "$0")/../.."
examples/install-dependencies.sh clang libclang-rt-dev python3
flags="-std=c++20 -O1 -gline-tables-only -Iinclude -Iexamples/cli -D_GLIBCXX_ASSERTIONS"
flags="$flags -fsanitize=address,undefined -fno-sanitize-recover=all"
mkdir -p build-fuzz
clang++ $flags -fsanitize=fuzzer-no-link -c examples/cli/inference_table.cpp -o build-fuzz/rules.o
for reader in onnx air om json expr; do
  seeds=build-fuzz/$reader
  mkdir -p "$seeds"
  find tests examples -name "*.$reader" -exec cp {} "$seeds" \;
  clang++ $flags -fsanitize=fuzzer "-DGRAFT_READER=\"$reader\"" tests/fuzz/fuzzer.cpp build-fuzz/rules.o -o "$seeds-fuzzer"
  "$seeds-fuzzer" "$seeds" -max_total_time="${1:-600}" -max_len=6000 -timeout=5 -artifact_prefix="$seeds-"
done
