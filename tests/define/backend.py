"""The definitions give the expected outputs of ONNX's backend tests. usage: backend.py INTERPRETER

A test counts if all its inputs are tensors of numbers, and every one of its operators has a definition.
"""

import re
import sys
import warnings

import numpy as np
import onnx
from interpreted import difference, interpret, with_constants
from onnx.backend.test.case.node import collect_testcases

LEAST = 1700
# Where a definition says itself that it has none for a node.
DECLINED = ("lacks ", "it draws random numbers")
# The specification leaves a real outside a narrow integer undefined, and these expect 0 for it.
UNDEFINED = r"test_cast(like)?_FLOAT(16)?_to_U?INT[24](_expanded)?"
# Its mean counts what lies past the padding. onnxruntime does not, and gives what the definition gives.
DISPUTED = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"


def is_numeric(array):
    if isinstance(array, onnx.TensorProto):
        return array.data_type != onnx.TensorProto.STRING
    return isinstance(array, np.ndarray | np.generic) and array.dtype.kind not in "OSU"


with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # some cases overflow on purpose
    cases = [
        case for case in collect_testcases() if all(map(is_numeric, [*case.data_sets[0][0], *case.data_sets[0][1]]))
    ]
cases = [case for case in cases if not re.fullmatch(f"{UNDEFINED}|{DISPUTED}", case.name)]

faults, compared = [], 0
results = interpret(sys.argv[1], [with_constants(case.model, case.data_sets[0][0]) for case in cases])
for case, found in zip(cases, results, strict=True):
    if isinstance(found, str) and any(reason in found for reason in DECLINED):
        continue
    compared += 1
    if fault := found if isinstance(found, str) else difference(case.data_sets[0][1], found):
        faults.append(f"{case.name}: {fault}")
print(*faults, f"{compared - len(faults)} of {compared} tests give the expected outputs", sep="\n")
sys.exit(bool(faults) or compared < LEAST)
