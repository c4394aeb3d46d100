"""Models that lower give the same outputs when raised again. usage: deployed.py GRAFT FOLDER AT_LEAST"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

sys.path.insert(0, "../shared/tools")
from rewritten import run, same

graft, folder, at_least = sys.argv[1:]
noise, agreeing = np.random.default_rng(0), 0


def lowers(*arguments):
    return subprocess.run([graft, "lower", *arguments], capture_output=True).returncode == 0


def with_unsigned_weights(path):
    """The same model. Without VNNI, onnxruntime lets sums of uint8 times int8 saturate, but not those of two uint8."""
    model = onnx.load(path)
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    input_zero, weight, weight_zero = 2, 3, 5
    shifted = {}
    for node in model.graph.node:
        if node.op_type not in ("QLinearConv", "QLinearMatMul", "QGemm"):
            continue
        kinds = [getattr(stored.get(node.input[port]), "dtype", None) for port in (input_zero, weight, weight_zero)]
        if kinds == [np.uint8, np.int8, np.int8]:
            for port in (weight, weight_zero):
                name = node.input[port]
                node.input[port] = f"{name}/unsigned"
                shifted[node.input[port]] = (stored[name].astype(int) + 128).astype(np.uint8)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(data, name) for name, data in shifted.items())
    return model


def feeds_of(path):
    shapes = json.loads(path.with_suffix(".truth.json").read_text())["inputs"]
    inputs = [entry for entry in onnx.load(path).graph.input if entry.name in shapes]
    kinds = [onnx.helper.tensor_dtype_to_np_dtype(entry.type.tensor_type.elem_type) for entry in inputs]
    for sizes in zip(*(shapes[entry.name] for entry in inputs)):
        yield {
            entry.name: np.asarray(noise.random(size) if kind.kind == "f" else np.ones(size), kind)
            for entry, size, kind in zip(inputs, sizes, kinds)
        }


with tempfile.TemporaryDirectory() as scratch:
    air, raised = Path(scratch, "lowered.air"), Path(scratch, "raised.onnx")
    for path in sorted(Path(folder).glob("*.onnx")):
        if not lowers(path, "-o", air) or not lowers(air, "--to=onnx", "-o", raised):
            print(f"  {path.stem}: refused")
            continue
        original = with_unsigned_weights(path)
        for feed in feeds_of(path):
            wanted, got = run(original, feed), run(raised, feed)
            if isinstance(wanted, str) or isinstance(got, str) or not same(wanted, got):
                sys.exit(
                    f"{path.stem}: {next((one for one in (wanted, got) if isinstance(one, str)), 'other outputs')}"
                )
        agreeing += 1
print(f"{agreeing} models lower and give the same outputs")
sys.exit(agreeing < int(at_least))
