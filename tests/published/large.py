"""Takes a model of 2.3 GB through every verb that writes, and runs each result. usage: large.py GRAFT

It needs 12 GB of disk and about as much memory, so CI does not run it.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper, numpy_helper

WIDTH, LAYERS = 8000, 9
noise = np.random.default_rng(0)


def perceptron():
    ports = [[helper.make_tensor_value_info(f"v{k}", onnx.TensorProto.FLOAT, ["n", WIDTH])] for k in (0, LAYERS)]
    model = helper.make_model(
        helper.make_graph([], "g", *ports), opset_imports=[helper.make_opsetid("", 18)], ir_version=10
    )
    for k in range(LAYERS):
        weight = noise.standard_normal((WIDTH, WIDTH), np.float32) / np.float32(WIDTH**0.5)
        model.graph.initializer.append(numpy_helper.from_array(weight, f"w{k}"))
        model.graph.node.append(helper.make_node("MatMul", [f"v{k}", f"w{k}"], [f"v{k + 1}"]))
    return model


with tempfile.TemporaryDirectory() as name:
    folder, feed = Path(name), {"v0": noise.standard_normal((2, WIDTH), np.float32)}
    (folder / "source").mkdir()
    onnx.save(perceptron(), folder / "source/m.onnx", save_as_external_data=True, location="weights")
    wanted = ort.InferenceSession(folder / "source/m.onnx").run(None, feed)[0]
    for command in (
        "convert source/m.onnx -o copy.onnx",
        "simplify source/m.onnx -o simple.onnx",
        "lower source/m.onnx -o source/m.air",
        "lower source/m.air --to onnx -o raised.onnx",
    ):
        subprocess.run([Path(sys.argv[1]).resolve(), *command.split()], cwd=folder, check=True)
        if command.endswith(".onnx"):
            found = ort.InferenceSession(folder / command.split()[-1]).run(None, feed)[0]
            np.testing.assert_array_equal(found, wanted)
print("all results give the same outputs")
