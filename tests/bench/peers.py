"""Times the Python package beside other tools, in one process. usage: peers.py MODEL...

It needs graft-onnx, onnx and onnxruntime, and tries onnx-shape-inference, onnxslim, onnxsim and onnxscript where they
are installed. Each job starts from a model's path, and the times are totals over the models.
"""

import contextlib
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
PATHS = [f"{folder.name}/{number}.onnx" for number in range(len(sys.argv) - 1)]
for source, path in zip(sys.argv[1:], PATHS):
    typed = graft.infer_shapes(onnx.load(source))
    del typed.graph.value_info[:]
    onnx.save(typed, path)


def seconds(job):
    """The best of as many as 15 runs, or of those that fit into five seconds. A model that a tool fails on counts too."""
    times = []
    while len(times) < 15 and sum(times) < 5:
        start = time.perf_counter()
        for path in PATHS:
            with contextlib.suppress(Exception):
                job(path)
        times.append(time.perf_counter() - start)
    return min(times)


def compare(ours, theirs):
    for path in PATHS:
        ours(path)  # which must not fail
    own = seconds(ours)
    print(f"graft: {own * 1e3:.1f} ms")
    for name, job in theirs.items():
        try:
            peer = module(name)
        except ImportError:
            continue
        spent = seconds(lambda path: job(peer, path))
        print(f"  {name}: {spent * 1e3:.0f} ms, {spent / own:.1f} times as long", flush=True)


compare(
    graft.infer,
    {
        "onnx.shape_inference": lambda peer, path: peer.infer_shapes(onnx.load(path), data_prop=True),
        "onnxruntime.tools.symbolic_shape_infer": lambda peer, path: peer.SymbolicShapeInference.infer_shapes(
            onnx.load(path), auto_merge=True
        ),
        "onnx_shape_inference": lambda peer, path: peer.infer_symbolic_shapes(module("onnx_ir").load(path)),
    },
)
compare(
    graft.simplify,
    {
        "onnxslim": lambda peer, path: peer.slim(onnx.load(path)),
        "onnxsim": lambda peer, path: peer.simplify(onnx.load(path)),
        "onnxscript.optimizer": lambda peer, path: peer.optimize(onnx.load(path)),
    },
)
