"""Each operator, with every attribute varied, gives onnxruntime's results at other sizes after each rewrite.

usage: operators.py [STEP], with the Python package on the path. Only every STEP-th case is taken.
Each dim of a node's first input is dynamic in turn.
"""

import copy
import json
import multiprocessing
import sys
import warnings
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import graft
import numpy as np
import onnx
import onnxruntime
from onnx import helper

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "define"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "fuzz"))
from cases import all_cases
from differential import broken
from interpreted import difference

STEP = int(sys.argv[1]) if len(sys.argv) > 1 else 1
BEYOND = 4  # positions past the size that a case has
# Of the nodes that onnxruntime runs at several sizes. The others are refused.
LEAST_SHARES = {"pad": 0.95, "stream": 0.55, "tile": 0.12, "simplify": 0.95, "raise": 0.9}


def session_of(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def model_of(case, dim):
    """The inputs of the first one's shape are fed, and the others are constants."""
    names = [f"x{port}" if array is not None else "" for port, array in enumerate(case.inputs)]
    arrays = {name: array for name, array in zip(names, case.inputs, strict=True) if name}
    fed = {name: array for name, array in arrays.items() if array.shape == case.inputs[0].shape}
    dims = ["n" if k == dim else size for k, size in enumerate(case.inputs[0].shape)]
    outputs = [f"y{port}" for port in range(case.outputs)]
    graph = helper.make_graph(
        [helper.make_node(case.operator, names, outputs, domain=case.domain, **case.attributes)],
        "case",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), dims)
            for name, x in fed.items()
        ],
        [onnx.ValueInfoProto(name=name) for name in outputs],
        [onnx.numpy_helper.from_array(array, name) for name, array in arrays.items() if name not in fed],
    )
    opsets = [helper.make_opsetid("", case.opset), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10), fed


def runs_of(model, fed, dim):
    """The size, the feed and the outputs, wherever the model runs and meets its guards."""
    session, guards, runs = session_of(model), graft.infer(model).guards, []
    for size in range(1, next(iter(fed.values())).shape[dim] + BEYOND + 1):
        feed = {name: array.take(np.arange(size), dim, mode="wrap") for name, array in fed.items()}
        try:
            if all(graft.evaluate(guard.condition, {"n": size}) for guard in guards):
                runs.append((size, feed, session.run(None, feed)))
        except Exception:  # many nodes take only some sizes
            continue
    return runs


def plain(report):
    session = session_of(report.model)
    return lambda feed: session.run(None, feed)


def padded(report):
    session = graft.Padded(session_of(report.model))
    return lambda feed: session.run(None, feed)


def streamed(report):
    streamer = graft.Streamer(session_of(report.model))

    def run(feed):
        streamer.reset()
        first, rest = streamer.push(feed), streamer.flush()
        names = [port.name for port in report.model.graph.output if port.name.startswith("y")]
        if not isinstance(rest, dict):
            first, rest = {} if first is None else {names[0]: first}, {names[0]: rest}
        layout = json.loads({entry.key: entry.value for entry in report.model.metadata_props}["graft.stream"])[
            "outputs"
        ]
        return [np.concatenate([first[y], rest[y]], layout[y]["axis"]) if y in first else rest[y] for y in names]

    return run


def raised(model):
    report = graft.lower(graft.lower(model).model, to="onnx")
    return SimpleNamespace(model=report.model.to_proto(), assumes=report.assumes)


def tiled(model):
    """A node is worth tiling only between others, so it gets neighbours that change no ordinary float."""
    types = {value.name: value.dtype for value in graft.infer(model).values}
    if types["x0"] != "float32" or types["y0"] != "float32":
        raise graft.RequestError("it has no such neighbours")
    model = copy.deepcopy(model)
    (node,) = model.graph.node
    node.input[0], node.output[0] = "before", "after"
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.finfo(np.float32).max, "most"))
    model.graph.node.insert(0, helper.make_node("Min", ["x0", "most"], ["before"]))
    model.graph.node.append(helper.make_node("Min", ["after", "most"], ["y0"]))
    report = graft.tile(model, along="n", piece=2)
    outside = [kept.op_type for kept in report.model.graph.node]
    if "Loop" not in outside or any("after" in kept.output for kept in report.model.graph.node):
        raise graft.RequestError("it is not in a Loop")
    return report


def rewrites(model, most):
    yield "pad", padded, lambda: graft.pad(model, to={"n": most})
    yield "stream", streamed, lambda: graft.stream(model, along="n", chunk=6)
    yield "tile", plain, lambda: tiled(model)
    yield "simplify", plain, lambda: graft.simplify_with_report(model, opset=13)
    yield "raise", plain, lambda: raised(model)


def is_meaningful(case, feed, outputs):
    """onnxruntime lets some input pass for which ONNX defines no result."""
    if case.operator == "GatherND":
        batch = case.attributes.get("batch_dims", 0)
        return feed["x0"].shape[:batch] == feed.get("x1", case.inputs[1]).shape[:batch]
    # A window without elements has no index.
    return case.operator != "MaxPool" or len(outputs) == 1 or outputs[0].min(initial=0) > np.finfo(np.float32).min


def check(case, dim):
    """Returns the verbs that were compared, and the faults."""
    model, fed = model_of(case, dim)
    try:
        runs = [(size, *run) for size, *run in runs_of(model, fed, dim) if is_meaningful(case, *run)]
    except Exception:  # not every combination of attributes is valid
        return [], []
    if len(runs) < 2:
        return [], []
    compared, faults = ["node"], []
    for verb, runner, rewrite in rewrites(model, runs[-1][0]):
        try:
            report = rewrite()
        except graft.Error:
            continue
        covered = [run for run in runs if not broken(report.assumes, {"n": run[0]})]
        compared += [verb] if covered else []
        try:
            run = runner(report)
            found = [f"at {size}, {fault}" for size, feed, want in covered if (fault := difference(want, run(feed)))]
        except Exception as fault:
            found = [str(fault)[-200:]]
        shapes = [getattr(x, "shape", None) for x in case.inputs]
        faults += [
            f"{case.operator} {case.attributes} on {shapes}, {verb} in dim {dim}: {fault}" for fault in found[:1]
        ]
    return compared, faults


def apart(case, dim):
    """In a process of its own, since onnxruntime ends it on some sizes that it does not check."""
    reader, writer = multiprocessing.Pipe(False)
    child = multiprocessing.get_context("fork").Process(target=lambda: writer.send(check(case, dim)))
    child.start()
    child.join()
    return (
        reader.recv()
        if child.exitcode == 0
        else ([], [f"{case.operator} {case.attributes} in dim {dim} ends the process"])
    )


warnings.simplefilter("ignore", graft.GraftWarning)
tally, failed = Counter(), False
for case in all_cases()[::STEP]:
    has_input = case.inputs and case.inputs[0] is not None and case.inputs[0].size > 0
    for dim in range(case.inputs[0].ndim if has_input and not case.rounds else 0):
        compared, faults = apart(case, dim)
        tally.update(compared)
        failed = failed or bool(faults)
        for fault in faults:
            print(fault, flush=True)
print(f"compared {dict(tally)}")
sys.exit(failed or not tally or any(tally[verb] < share * tally["node"] for verb, share in LEAST_SHARES.items()))
