#!/bin/sh
# Builds the command as build/graft, and infers the bundled Llama.
set -eu
cd "$(dirname "$0")/.."
examples/install-dependencies.sh
cmake -B build
cmake --build build --target graft-cli --parallel "$(nproc)"
build/graft infer examples/models/llama.onnx
