#!/bin/sh
# The repository's HEAD gives an sdist, that alone gives a wheel, and the wheel works in a new environment which has nothing else.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

python3 -m venv env
python3 -m venv tools
tools/bin/pip install --quiet build
git clone --quiet "$root" checkout
# Optimizing would only make the test longer.
tools/bin/python -m build --config-setting=cmake.build-type=None --outdir wheels checkout/examples/python >build.log || { cat build.log && exit 1; }
tar -tf wheels/graft_onnx-*.tar.gz | grep -q /LICENSE
env/bin/pip install --quiet --no-index wheels/graft_onnx-*.whl
cp "$root/examples/models/llama.onnx" .
env/bin/graft infer llama.onnx | grep -q '196 of 196 values'
env/bin/python -m graft simplify llama.onnx --check -o simple.onnx 2>&1 | grep -q 'onnxruntime is not installed'
env/bin/python -c '
import graft, importlib.metadata, pathlib
assert importlib.metadata.version("graft-onnx") == graft.__version__
assert any(file.name == "LICENSE" for file in importlib.metadata.files("graft-onnx"))
assert graft.infer("simple.onnx")["linear_14"].shape[1].evaluate(seq=7) == 7
assert pathlib.Path(graft.__file__).with_name("py.typed").exists()'
