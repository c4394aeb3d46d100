"""Builds padded models with Rockchip's compiler, and runs them in its simulator at a smaller size.

usage: npu.py GRAFT MODEL SYMBOL=LARGEST:TRUE... [-- OPTION...]

The options go to `graft pad`. It needs rknn-toolkit2 2.5.0, which takes Python 3.11, PyTorch up to 2.4, numpy 1.26 and
setuptools below 81. No device is needed. The simulator computes in float16, so the exit status is 1 only if an output
differs from the original's by more than 2% of its largest element.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from rknn.api import RKNN

TOLERANCE, JUNK = 0.02, 3
TYPES = {"tensor(float)": np.float32, "tensor(int64)": np.int64, "tensor(int32)": np.int32}


def simulated(model: Path, feed: list[np.ndarray]) -> list[np.ndarray]:
    compiler = RKNN(verbose=False)
    compiler.config(target_platform="rk3588")
    if compiler.load_onnx(str(model)) or compiler.build(do_quantization=False) or compiler.init_runtime():
        sys.exit(f"{model.name} does not build")
    return compiler.inference(feed, data_format=["nchw"] * len(feed))


def difference(graft: str, source: str, sizes: dict[str, list[int]], options: list[str], out: Path) -> float:
    bounds = [f"--to={name}={most}" for name, (most, _) in sizes.items()]
    command = [graft, "pad", source, *bounds, *options, "--opset=19", "-o", out, "--json"]
    (layout,) = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["models"]
    true, noise = {name: size for name, (_, size) in sizes.items()}, np.random.default_rng(0)
    feed, padded = {}, []
    for port in onnxruntime.InferenceSession(out).get_inputs()[: len(layout["inputs"])]:
        dims, kind = [true.get(dim, dim) for dim in layout["inputs"][port.name]], TYPES[port.type]
        feed[port.name] = noise.uniform(*((-1, 1) if kind == np.float32 else (1, 2)), dims).astype(kind)
        padded.append(np.pad(feed[port.name], [(0, a - b) for a, b in zip(port.shape, dims)], constant_values=JUNK))
    found = simulated(out, padded + [np.int32([true[name]]) for name in layout["sizes"]])
    return max(
        np.abs(want - np.nan_to_num(got[tuple(map(slice, want.shape))], nan=np.inf)).max() / np.abs(want).max()
        for want, got in zip(onnxruntime.InferenceSession(source).run(None, feed), found)
    )


if __name__ == "__main__":
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    given = {name: [*map(int, both.split(":"))] for name, both in (word.split("=") for word in sys.argv[3:end])}
    with tempfile.TemporaryDirectory() as scratch:
        worst = difference(*sys.argv[1:3], given, sys.argv[end + 1 :], Path(scratch, "padded.onnx"))
    print(f"the largest difference is {worst:.1e} of the largest element")
    sys.exit(int(not worst <= TOLERANCE))
