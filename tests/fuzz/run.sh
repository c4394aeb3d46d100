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
# The reader is chosen by the environment, so one program serves for all, and they run side by side.
clang++ $flags -fsanitize=fuzzer tests/fuzz/fuzzer.cpp build-fuzz/libgraft-compiled.a -o build-fuzz/fuzzer
readers="onnx air om json txt pbtxt expr"
for reader in $readers; do
  mkdir -p "build-fuzz/$reader"
  find tests examples -name "*.$reader" -exec cp {} "build-fuzz/$reader" \;
done
printf '%s\n' $readers | xargs -P "$(nproc)" -I{} env GRAFT_READER={} build-fuzz/fuzzer build-fuzz/{} \
  -max_total_time="${1:-600}" -max_len=6000 -timeout=10 -artifact_prefix=build-fuzz/{}-
