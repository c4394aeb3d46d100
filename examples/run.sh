#!/bin/sh
# Builds the command as build/graft and first.cpp as build/first, and infers the bundled Llama.
set -eu
cd "$(dirname "$0")/.."
examples/install-dependencies.sh
cmake -B build
cmake --build build --target graft-cli first --parallel "$(nproc)"
build/graft infer examples/models/llama.onnx
