"""ONNX's backend tests give their outputs at other opsets too. usage: backend.py GRAFT [EVERY_NTH]

A test counts if onnxruntime passes it as it is, and the target has its types. Its small integer inputs become constants,
as they are in real models. The exit status is 1 if a result is wrong or invalid, or if more than 5% are refused.
"""

import collections
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx.backend.test.case.node import collect_testcases

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "define"))
from interpreted import difference

OPSETS, INDICES = (13, 17, 23), (np.int32, np.int64)
GRAFT, STEP = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 1
options = onnxruntime.SessionOptions()
options.log_severity_level, options.intra_op_num_threads = 4, 1
options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL


def with_fixed_lists(case):
    model, feed = onnx.ModelProto.FromString(case.model.SerializeToString()), {}
    for place, (port, array) in enumerate(zip(case.model.graph.input, case.data_sets[0][0], strict=True)):
        if isinstance(array, np.ndarray | np.generic) and array.dtype in INDICES and array.ndim <= min(place, 1):
            model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), port.name))
            model.graph.input.remove(port)
        else:
            feed[port.name] = np.asarray(array) if isinstance(array, np.generic) else array
    return model, feed


def outputs_of(model, feed):
    made = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feed)
    return [array for one in made for array in (one if isinstance(one, list) else [one])]


def fault_of(model, feed, wanted):
    found = outputs_of(model, feed)
    if any(np.asarray(array).dtype.kind in "OSU" for array in wanted):
        return "" if all(map(np.array_equal, wanted, found)) else "other strings"
    return difference(wanted, found)


def has_types_at(model, opset):
    return opset >= 15 or not any(
        port.type.HasField("optional_type") for port in [*model.graph.input, *model.graph.output]
    )


def judge(case, folder, counts):
    model, feed = with_fixed_lists(case)
    try:
        wanted = [array for one in case.data_sets[0][1] for array in (one if isinstance(one, list) else [one])]
        if fault_of(model, feed, wanted):
            return
    except Exception:  # onnxruntime lacks the opset, the operator or the type
        return
    onnx.save(model, folder / "source.onnx")
    for opset in OPSETS:
        command = [GRAFT, "convert", folder / "source.onnx", f"--opset={opset}", "-o", folder / "out.onnx"]
        done = subprocess.run(command, capture_output=True, text=True)
        if " only from opset " in done.stderr or not has_types_at(model, opset):
            continue
        counts[opset, "all"] += 1
        if done.returncode == 1:
            print(f"{case.name} at {opset} is refused:", done.stderr.splitlines()[-1].strip())
            continue
        try:
            onnx.checker.check_model(converted := onnx.load(folder / "out.onnx"), full_check=True)
            fault = fault_of(converted, feed, wanted) if done.returncode == 0 else f"status {done.returncode}"
        except Exception as failure:
            fault = str(failure)[-200:]
        counts[opset, "wrong" if fault else "right"] += 1
        if fault:
            print(f"{case.name} at {opset} is WRONG: {fault}")


with warnings.catch_warnings(), tempfile.TemporaryDirectory() as scratch:
    warnings.simplefilter("ignore")  # some cases overflow on purpose
    tally = collections.Counter()
    for one in collect_testcases()[::STEP]:
        judge(one, Path(scratch), tally)
for target in OPSETS:
    print(
        f"opset {target}: {tally[target, 'right']} of {tally[target, 'all']} agree, and {tally[target, 'wrong']} are wrong"
    )
sys.exit(any(tally[n, "wrong"] or not tally[n, "right"] >= 0.95 * tally[n, "all"] > 0 for n in OPSETS))
