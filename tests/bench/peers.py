"""Times the Python package beside other tools, in one process. usage: peers.py MODEL

It needs graft-onnx, onnx and onnxruntime, and tries onnx-shape-inference, onnxslim, onnxsim and onnxscript where they
are installed. Each job starts from the model's path.
"""

import importlib
import logging
import sys
import tempfile
import time
import warnings

import graft
import onnx

logging.disable(logging.CRITICAL)
warnings.simplefilter("ignore")
module = importlib.import_module

# onnxsim refuses a model whose outputs have no shapes.
folder = tempfile.TemporaryDirectory()
PATH = f"{folder.name}/model.onnx"
typed = graft.infer_shapes(onnx.load(sys.argv[1]))
del typed.graph.value_info[:]
onnx.save(typed, PATH)


def seconds(job):
    """The best of as many as 15 runs, or of those that fit into five seconds."""
    times = []
    while len(times) < 15 and sum(times) < 5:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def compare(ours, theirs):
    own = seconds(ours)
    print(f"graft: {own * 1e3:.1f} ms")
    for name, job in theirs.items():
        try:
            peer = module(name)
        except ImportError:
            continue
        spent = seconds(lambda: job(peer))
        print(f"  {name}: {spent * 1e3:.0f} ms, {spent / own:.1f} times as long", flush=True)


compare(
    lambda: graft.infer(PATH),
    {
        "onnx.shape_inference": lambda peer: peer.infer_shapes(onnx.load(PATH), data_prop=True),
        "onnxruntime.tools.symbolic_shape_infer": lambda peer: peer.SymbolicShapeInference.infer_shapes(
            onnx.load(PATH), auto_merge=True
        ),
        "onnx_shape_inference": lambda peer: peer.infer_symbolic_shapes(module("onnx_ir").load(PATH)),
    },
)
compare(
    lambda: graft.simplify(PATH),
    {
        "onnxslim": lambda peer: peer.slim(onnx.load(PATH)),
        "onnxsim": lambda peer: peer.simplify(onnx.load(PATH)),
        "onnxscript.optimizer": lambda peer: peer.optimize(onnx.load(PATH)),
    },
)
