"""Running models by their definitions, through graft-interpret."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx


def with_constants(model, arrays):
    """A copy of the model that has these arrays in place of its inputs."""
    out = onnx.ModelProto.FromString(model.SerializeToString())
    for port, array in zip(out.graph.input, arrays, strict=True):
        data = array if isinstance(array, onnx.TensorProto) else onnx.numpy_helper.from_array(np.asarray(array))
        out.graph.initializer.append(data)
        out.graph.initializer[-1].name = port.name
    del out.graph.input[:]
    return out


def interpret_files(program, paths):
    """For each file its outputs, or the line that says why there are none."""
    lines = subprocess.run([program, *paths], check=True, capture_output=True, text=True).stdout.splitlines()
    return [
        [onnx.numpy_helper.to_array(data) for data in onnx.load(f"{path}.out.onnx").graph.initializer]
        if line == "ok"
        else line
        for path, line in zip(paths, lines, strict=True)
    ]


def save_all(models, folder):
    paths = [Path(folder, f"{number}.onnx") for number in range(len(models))]
    for model, path in zip(models, paths, strict=True):
        onnx.save(model, path)
    return paths


def interpret(program, models):
    with tempfile.TemporaryDirectory() as folder:
        return interpret_files(program, save_all(models, folder))


def difference(wanted, found):
    """How two lists of arrays differ; empty if they agree. Halves may be off by the roundings of a few steps."""
    for port, (want, got) in enumerate(zip(wanted, found, strict=True)):
        want = onnx.numpy_helper.to_array(want) if isinstance(want, onnx.TensorProto) else np.asarray(want)
        if (want.shape, want.dtype) != (got.shape, got.dtype):
            return f"output {port} is {got.dtype}{got.shape}, not {want.dtype}{want.shape}"
        tolerance = {"float16": 4e-3, "bfloat16": 3e-2, "float32": 1e-4, "float64": 1e-6}.get(want.dtype.name, 0)
        if want.dtype.kind in "iub":
            agrees = np.array_equal(want, got)
        else:
            want, got = want.astype(np.float64), got.astype(np.float64)
            scale = max(1, np.abs(want[np.isfinite(want)]).max(initial=0) / 100)
            agrees = np.allclose(got, want, tolerance, tolerance * scale, equal_nan=True)
        if not agrees:
            return f"output {port} is {got.ravel()[:8]}, not {want.ravel()[:8]}"
    return ""
