"""The C of each operator agrees with onnxruntime, with every attribute varied. usage: operators.py GRAFT_CC [STEP]

Only every STEP-th case is taken. Many cases make one model, since the C compiler takes most of the time.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper
from programs import PROCESSORS, Refused, run_compiled, write_c

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "define"))
from cases import all_cases
from interpreted import difference

COMPILER, STEP = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 1
TOGETHER, LEAST_SHARE = 60, 0.85
ALLOWED = ("C has no type for", "do not follow from those of the inputs", "has a tensor of unknown dims")


def is_fed(number, port, array):
    """Lists of sizes are constants, and so are the weights of every other case."""
    return array is not None and (port == 0 or (array.ndim > 1 and number // STEP % 2 == 0))


def model_of(numbered):
    nodes, inputs, outputs, constants, feed = [], [], [], [], {}
    for number, case in numbered:
        names = [f"x{number}_{port}" if array is not None else "" for port, array in enumerate(case.inputs)]
        made = [f"y{number}_{port}" for port in range(case.outputs)]
        nodes.append(helper.make_node(case.operator, names, made, domain=case.domain, **case.attributes))
        outputs += [onnx.ValueInfoProto(name=name) for name in made]
        for port, (name, array) in enumerate(zip(names, case.inputs, strict=True)):
            if is_fed(number, port, array):
                inputs.append(
                    helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
                )
                feed[name] = array
            elif name:
                constants.append(onnx.numpy_helper.from_array(array, name))
    opsets = [helper.make_opsetid("", numbered[0][1].opset), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "cases", inputs, outputs, constants)
    return helper.make_model(graph, opset_imports=opsets, ir_version=10), feed


def in_onnxruntime(model, feed):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    try:
        return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feed)
    except Exception:  # not every combination of attributes is valid
        return None


faults, by_opset, wanted, ran = [], {}, {}, 0
with tempfile.TemporaryDirectory() as folder:
    for number, case in list(enumerate(all_cases()))[::STEP]:
        model, feed = model_of([(number, case)])
        if case.rounds or not (want := in_onnxruntime(model, feed)):
            continue
        ran += 1
        try:
            write_c(COMPILER, model, folder)
        except Refused as refusal:
            if not any(reason in str(refusal) for reason in ALLOWED):
                faults.append(f"{case.operator} {case.attributes}: {refusal}")
            continue
        wanted[number] = want
        by_opset.setdefault(case.opset, []).append((number, case))

groups = [cases[first : first + TOGETHER] for cases in by_opset.values() for first in range(0, len(cases), TOGETHER)]
for count, group in enumerate(groups):
    model, feed = model_of(group)
    types = [array.dtype for number, _ in group for array in wanted[number]]
    (found,) = run_compiled(COMPILER, model, [feed.values()], types, PROCESSORS[count % len(PROCESSORS)])
    assert not isinstance(found, str), found
    for number, case in group:
        own, found = found[: case.outputs], found[case.outputs :]
        if fault := difference(wanted[number], own):
            faults.append(f"{case.operator} {case.attributes} on {[np.shape(x) for x in case.inputs]}: {fault}")
print(*faults, f"{len(wanted)} of {ran} nodes that onnxruntime runs are compiled and compared", sep="\n")
sys.exit(bool(faults) or len(wanted) < LEAST_SHARE * ran)
