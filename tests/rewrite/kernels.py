"""Folding gives the values of ONNX's backend tests, for each operator with a reference kernel. usage: kernels.py GRAFT

A kernel may decline a case, but has to fold at least one.
"""

import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx.backend.test.case import node as cases

OPERATORS = """Acos Acosh Asin Asinh Atan Atanh Conv ConvTranspose Cos Cosh Einsum Elu Erf Exp Gelu Gemm HardSigmoid
LeakyRelu Log MatMul Pow ReduceL2 ReduceMean ReduceSum ReduceSumSquare Resize Sigmoid Sin Sinh Softplus Sqrt Tan Tanh
Trilu""".split()


def folded(case, folder):
    """The first output of the case with its inputs as constants, or None if its node stays."""
    model = onnx.ModelProto.FromString(case.model.SerializeToString())
    for port, array in zip(model.graph.input, case.data_sets[0][0], strict=True):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), port.name))
    del model.graph.input[:]
    onnx.save(model, folder / "in.onnx")
    subprocess.run(
        [sys.argv[1], "simplify", folder / "in.onnx", "-o", folder / "out.onnx"], check=True, capture_output=True
    )
    last = onnx.load(folder / "out.onnx").graph.node[-1]
    return onnx.numpy_helper.to_array(last.attribute[0].t) if last.op_type == "Constant" else None


# Collecting all cases takes half a minute, so only the modules of these operators are imported.
for path in Path(cases.__file__).parent.glob("*.py"):
    if path.stem.replace("_", "") in map(str.lower, OPERATORS):
        importlib.import_module(f"{cases.__name__}.{path.stem}")

faults, count = [], 0
with tempfile.TemporaryDirectory() as scratch:
    for operator in OPERATORS:
        own = [case for case in cases._NodeTestCases if [node.op_type for node in case.model.graph.node] == [operator]]
        results = [(case, got) for case in own if (got := folded(case, Path(scratch))) is not None]
        count += len(results)
        if not results:
            faults.append(f"no case of {operator} is folded")
        for case, got in results:
            want = np.asarray(case.data_sets[0][1][0])
            if (want.shape, want.dtype) != (got.shape, got.dtype) or not np.allclose(want, got, 1e-4, 1e-5, True):
                faults.append(f"{case.name} is folded to other values")
print(*faults, f"{count} cases are folded", sep="\n")
sys.exit(bool(faults))
