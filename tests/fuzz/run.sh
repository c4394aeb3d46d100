#!/bin/sh
# usage: run.sh [SECONDS [JOBS]]
# Fuzzes each reader and each verb under ASan and UBSan, by default for ten minutes. Logs and finds are left in build-fuzz/.
set -eu
cd "$(dirname "$0")/../.."
examples/install-dependencies.sh clang libclang-rt-dev
flags="-std=c++20 -O1 -gline-tables-only -Iinclude -DGRAFT_COMPILED -D_GLIBCXX_ASSERTIONS"
flags="$flags -fsanitize=address,undefined -fno-sanitize-recover=all"
cmake -B build-fuzz -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="$flags -fsanitize=fuzzer-no-link"
cmake --build build-fuzz --target graft-compiled --parallel "$(nproc)"
# The subject is chosen by the environment, so one program serves for all, and they run side by side.
clang++ $flags -fsanitize=fuzzer -Itests -DGRAFT_SOURCE="\"$PWD\"" tests/fuzz/fuzzer.cpp tests/support/text_graph.cpp \
  build-fuzz/libgraft-compiled.a -o build-fuzz/fuzzer
subjects="onnx air om json txt pbtxt expr check infer slice cost pad batch convert extract stream simplify tile lower"
for subject in $subjects; do
  mkdir -p "build-fuzz/$subject"
  find tests examples -name "*.$subject" -exec cp {} "build-fuzz/$subject" \;
done
# The entropic schedule would take six sevenths of the time, in a program with this many branches.
printf '%s\n' $subjects | xargs -P "${2:-$(nproc)}" -I{} sh -c "GRAFT_FUZZ={} build-fuzz/fuzzer build-fuzz/{} \
  -max_total_time=${1:-600} -entropic=0 -max_len=6000 -timeout=10 -print_funcs=0 \
  -artifact_prefix=build-fuzz/{}- 2>build-fuzz/{}.log
  status=\$?; echo {}: \$(tail -n 1 build-fuzz/{}.log); exit \$status"
