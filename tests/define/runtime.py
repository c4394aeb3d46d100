"""The definitions agree with onnxruntime, with every attribute varied. usage: runtime.py GRAFT INTERPRETER

The same holds after lowering, wherever all of GE's operators in the result have definitions. And a node that
`simplify` folds gives the same numbers too.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict

import onnx
import onnxruntime
from cases import all_cases
from interpreted import difference, interpret_files, save_all
from onnx import helper

GRAFT, INTERPRETER = sys.argv[1:3]
LEAST_LOWERED, LEAST_FOLDED = 700, 1000
# Attributes that only say how to round, or of which onnxruntime takes just one value. The backend tests vary most.
UNVARIED = {"stash_type", "softmax_precision", "precision", "saturate", "round_mode", "layout", "hidden_size"}
UNVARIED |= {"SpaceToDepth.mode", "DequantizeLinear.output_dtype", "Constant.*"}
# Attributes of opsets that onnxruntime does not have yet.
UNVARIED |= {
    "HammingWindow.alpha",
    "HammingWindow.beta",
    "MeanVarianceNormalization.epsilon",
    "CausalConvWithState.dilation",
}
# onnxruntime has no kernel for these.
UNRUN = {"Expm1", "GeGLU", "GroupedMatMul", "Log1p", "SwiGLU", "MemcpyFromHost", "MemcpyToHost"}


def model_of(case):
    names = [f"x{port}" if array is not None else "" for port, array in enumerate(case.inputs)]
    outputs = [f"y{port}" for port in range(case.outputs)]
    node = helper.make_node(case.operator, names, outputs, domain=case.domain, **case.attributes)
    data = [onnx.numpy_helper.from_array(array, name) for name, array in zip(names, case.inputs, strict=True) if name]
    graph = helper.make_graph([node], "case", [], [onnx.ValueInfoProto(name=name) for name in outputs], data)
    opsets = [helper.make_opsetid("", case.opset), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def run(path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    try:
        return onnxruntime.InferenceSession(path, options).run(None, {})
    except Exception:  # not every combination of attributes is valid
        return None


def rewritten(verb, path, suffix):
    out = path.with_suffix(suffix)
    return out if subprocess.run([GRAFT, verb, path, "-o", out], capture_output=True).returncode == 0 else None


def unvaried(cases):
    """The operators of ONNX with a definition that no case has, and the attributes that have the same value in all."""
    seen = defaultdict(list)
    for case in cases:
        seen[case.operator].append(case.attributes)
    listed = json.loads(subprocess.run([GRAFT, "ops", "--json"], capture_output=True, check=True).stdout)["operators"]
    for name in {op["name"] for op in listed if op["domain"] == "ai.onnx" and "definition" in op["traits"]} - UNRUN:
        if onnx.defs.has(name) and not seen[name]:
            yield name
        for attribute in onnx.defs.get_schema(name).attributes if onnx.defs.has(name) and seen[name] else ():
            is_excused = {attribute, f"{name}.{attribute}", f"{name}.*"} & UNVARIED
            if not is_excused and len({str(given.get(attribute)) for given in seen[name]}) < 2:
                yield f"{name}.{attribute}"


faults, lowered, folded = [], 0, 0
with tempfile.TemporaryDirectory() as folder:
    cases = all_cases()
    ran = [
        (case, path, want)
        for case, path in zip(cases, save_all([*map(model_of, cases)], folder), strict=True)
        if (want := run(path))
    ]

    def judge(case, how, want, found):
        if fault := found if isinstance(found, str) else difference(want, found):
            faults.append(
                f"{case.operator} {case.attributes} on {[getattr(x, 'shape', None) for x in case.inputs]}, {how}: {fault}"
            )

    for (case, _, want), found in zip(ran, interpret_files(INTERPRETER, [path for _, path, _ in ran]), strict=True):
        if not case.rounds:
            judge(case, "interpreted", want, found)

    in_ge = [
        (case, air, want) for case, path, want in ran if not case.rounds and (air := rewritten("lower", path, ".air"))
    ]
    for (case, _, want), found in zip(in_ge, interpret_files(INTERPRETER, [air for _, air, _ in in_ge]), strict=True):
        if not (isinstance(found, str) and found.startswith("lacks ")):
            lowered += 1
            judge(case, "lowered", want, found)

    for case, path, want in ran:
        simple = rewritten("simplify", path, ".simple.onnx")
        if simple and all(node.op_type in ("Constant", "Identity") for node in onnx.load(simple).graph.node):
            folded += 1
            judge(case, "folded", want, run(simple) or "it does not run")

faults += [f"no case varies {name}" for name in sorted(unvaried(case for case, _, _ in ran))]
print(
    *faults,
    f"{len(ran)} of {len(cases)} nodes run in onnxruntime; {lowered} compared lowered, {folded} folded",
    sep="\n",
)
sys.exit(bool(faults) or lowered < LEAST_LOWERED or folded < LEAST_FOLDED)
