"""Lowered and raised Attention against onnx's reference implementation. usage: attention.py GRAFT"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper
from onnx.reference import ReferenceEvaluator

noise = np.random.default_rng(0)


def feed_for(mask, padded):
    feed = {name: noise.uniform(-2, 2, (2, 2, length, 4)).astype(np.float32) for name, length in zip("qkv", (3, 5, 5))}
    visible = noise.random((3, 5)) < 0.7
    visible[1] = False
    if mask:
        feed["mask"] = visible if mask == "bool" else np.where(visible, 0.5, -np.inf).astype(np.float32)
    if padded:
        feed["lengths"] = np.int64([4, 2])
    return feed


def model_for(feed, **attributes):
    ports = [name if name in feed else "" for name in ("q", "k", "v", "mask", "", "", "lengths")]
    node = helper.make_node("Attention", ports, ["y", "", "", "stage"], **attributes)
    inputs = [
        helper.make_tensor_value_info(k, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape) for k, a in feed.items()
    ]
    outputs = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in ("y", "stage")]
    return helper.make_model(
        helper.make_graph([node], "g", inputs, outputs), opset_imports=[helper.make_opsetid("", 24)]
    )


with tempfile.TemporaryDirectory() as folder:
    source, air, raised = (Path(folder, name) for name in ("source.onnx", "lowered.air", "raised.onnx"))
    for case in itertools.product((None, "bool", "float"), (False, True), (0, 1), (0.0, 1.5), (1, 2, 3)):
        mask, padded, causal, cap, stage = case
        feed = feed_for(mask, padded)
        model = model_for(feed, is_causal=causal, softcap=cap, qk_matmul_output_mode=stage)
        onnx.save(model, source)
        subprocess.run([sys.argv[1], "lower", source, "-o", air], check=True, capture_output=True)
        subprocess.run([sys.argv[1], "lower", air, "--to=onnx", "-o", raised], check=True, capture_output=True)
        found = ort.InferenceSession(raised).run(None, feed)
        for want, got in zip(ReferenceEvaluator(model).run(None, feed), found):
            np.testing.assert_allclose(got, want, atol=1e-5, equal_nan=False, err_msg=str(case))
