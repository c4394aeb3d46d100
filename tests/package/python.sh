#!/bin/sh
# pip builds a wheel from the repository's HEAD, and that wheel works in a new environment which has nothing else.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

python3 -m venv env
# Optimizing would only make the test longer.
env/bin/pip wheel --quiet --config-settings=cmake.build-type=None --wheel-dir wheels "git+file://$root#subdirectory=examples/python"
env/bin/pip install --quiet --no-index wheels/graft_onnx-*.whl
cp "$root/examples/models/llama.onnx" .
env/bin/graft infer llama.onnx | grep -q '196 of 196 values'
env/bin/python -m graft simplify llama.onnx --check -o simple.onnx 2>&1 | grep -q 'onnxruntime is not installed'
env/bin/python -c '
import graft, pathlib
assert graft.infer("simple.onnx")["linear_14"].shape[1].evaluate(seq=7) == 7
assert pathlib.Path(graft.__file__).with_name("py.typed").exists()'
