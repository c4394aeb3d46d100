"""How onnxruntime and its tools fare on simplified models. usage: neighbours.py GRAFT [--time-only] MODEL...

For each model it prints the simplified one's time over the original's, with one thread and default optimizations; the
fused operators that the transformer optimizer finds only in the original; and whether `quant_pre_process` fails only
on the simplified one. The inputs have the first sizes in NAME.truth.json, beside NAME.onnx.
"""

import contextlib
import io
import json
import logging
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnxruntime.quantization.shape_inference import quant_pre_process
from onnxruntime.transformers.optimizer import optimize_model

ort.set_default_logger_severity(4)
logging.disable(logging.CRITICAL)
SECONDS = 0.6
# Whether a bias or a sum goes into a fused node depends on whether the model still has one.
FAMILIES = ("GroupNorm", "LayerNormalization", "Gelu", "Attention", "RotaryEmbedding")


class RuntimeFailure(Exception):
    pass


def slowdown(original, simplified):
    options = ort.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    sessions = [ort.InferenceSession(path, options) for path in (original, simplified)]
    sizes = json.loads(original.with_suffix(".truth.json").read_text())["inputs"]
    feed = {}
    for port in onnx.load(original).graph.input:
        if port.name in sizes:
            kind = onnx.helper.tensor_dtype_to_np_dtype(port.type.tensor_type.elem_type)
            dims = sizes[port.name][0]
            feed[port.name] = np.asarray(
                np.random.default_rng(0).random(dims) if kind.kind == "f" else np.ones(dims), kind
            )
    best, end = [float("inf")] * 2, time.perf_counter() + SECONDS
    while time.perf_counter() < end:
        for k, session in enumerate(sessions):
            start = time.perf_counter()
            try:
                session.run(None, feed)
            except Exception:
                raise RuntimeFailure(f"the {('original', 'simplified model')[k]} does not run here") from None
            best[k] = min(best[k], time.perf_counter() - start)
    return best[1] / best[0]


def fusions(path):
    """Those that the optimizer makes. The model may have some already, of which graft merges the equal ones."""
    count = lambda graph: Counter(family for node in graph.node for family in FAMILIES if family in node.op_type)
    found = Counter()
    for kind in ("bert", "unet") if b"InstanceNormalization" in path.read_bytes() else ("bert",):
        with contextlib.suppress(Exception):
            found |= count(optimize_model(str(path), kind, opt_level=0).model.graph)
    return found - count(onnx.load(path).graph)


def is_prepared(path, folder):
    with contextlib.suppress(Exception), contextlib.chdir(folder):
        quant_pre_process(path, folder / "prepared.onnx")
        return True
    return False


for model in (Path(word).resolve() for word in sys.argv[2:] if word != "--time-only"):
    with tempfile.TemporaryDirectory() as scratch:
        simple = Path(scratch, "simple.onnx")
        subprocess.run([sys.argv[1], "simplify", model, "-o", simple], check=True, capture_output=True)
        try:
            line = f"{model.stem}: time {slowdown(model, simple):.2f}"
        except RuntimeFailure as fault:
            line = f"{model.stem}: {fault}"
        if "--time-only" not in sys.argv:
            with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                lost = fusions(model) - fusions(simple)
                hinders = not is_prepared(simple, Path(scratch)) and is_prepared(model, Path(scratch))
            line += f", loses {dict(lost)}" * bool(lost) + ", hinders quant_pre_process" * hinders
        print(line, flush=True)
