#!/usr/bin/env python3
"""Pads seeded random graphs and converts them to other opsets, and holds the results against them in onnxruntime.

usage: padding.py GRAFT [COUNT [FIRST_SEED]]

The kinds of graphs take turns. The padding of the inputs holds NaN, infinities or large numbers. Each disagreement is
printed with its seed, and the exit status is then 1.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from differential import Disagreement, broken, check_outputs, evaluate, graft, same
from random_graph import RandomGraph, crashes, run
from random_idiom_graph import RandomIdiomGraph
from random_image_graph import RandomImageGraph
from random_stream_graph import RandomStreamGraph

KINDS = RandomGraph, RandomImageGraph, RandomIdiomGraph, RandomStreamGraph
JUNK = np.nan, np.inf, -np.inf, 3e38, -7
LEAST_SHARES = {"padded": 0.7, "converted": 0.85}


def padded_feed(model, layout, sizes, arrays, junk):
    feed = {size["input"]: np.int32([sizes[name]]) for name, size in layout["sizes"].items()}
    for port in model.graph.input:
        if port.name in layout["inputs"] and port.name in arrays:
            feed[port.name] = np.full([dim.dim_value for dim in port.type.tensor_type.shape.dim], junk, np.float32)
            feed[port.name][tuple(map(slice, arrays[port.name].shape))] = arrays[port.name]
    return feed


def check_padded(graph, source, out):
    """Returns at how many sizes the models were compared."""
    named = {dim for dims in graph.inputs.values() for dim in dims}
    most = {name: max(sizes[name] for sizes, _ in graph.runs) + graph.dice.randint(0, 3) for name in graph.runs[0][0]}
    report = graft("pad", source, *(f"--to={name}={size}" for name, size in most.items() if name in named), "-o", out)
    if isinstance(report, str):
        if "not valid" in report:
            raise Disagreement(report)
        return 0
    model, compared = onnx.load(out), 0
    layout = json.loads({entry.key: entry.value for entry in model.metadata_props}["graft.pad"])
    if dynamic := [name for name, about in graft("infer", out)["values"].items() if str in map(type, about["shape"])]:
        raise Disagreement(f"{dynamic[0]} has no fixed shape")
    for sizes, arrays in graph.runs + graph.edge_runs():
        if broken(report["assumes"].split("; "), sizes) or any(size > most[name] for name, size in sizes.items()):
            continue
        feeds = [padded_feed(model, layout, sizes, {n: arrays[n] for n in graph.inputs}, graph.dice.choice(JUNK))]
        (found,) = [RuntimeError("it crashes")] if crashes(model, feeds) else run(model, feeds)
        if isinstance(found, Exception):
            raise Disagreement(f"the padded model does not run at {sizes}: {str(found)[-200:]}")
        made = dict(zip((port.name for port in model.graph.output), found))
        sizes = sizes | {name: int(made[size["output"]][0]) for name, size in layout["decided"].items()}
        for name, dims in layout["outputs"].items():
            if not same(arrays[name], made[name][(*(slice(evaluate(dim, sizes)) for dim in dims), ...)], False):
                raise Disagreement(f"the padded model gives another {name} at {sizes}")
        compared += 1
    return compared


def check_converted(graph, source, out):
    report = graft("convert", source, f"--opset={graph.dice.choice([13, 15, 17, 18, 21, 23])}", "-o", out)
    return 0 if isinstance(report, str) else check_outputs("converted", out, {"assumes": ""}, graph, graph.runs)


def check(seed, folder, tally):
    graph, source = KINDS[seed % len(KINDS)](seed), folder / "source.onnx"
    onnx.save(graph.model(), source)
    try:
        run(graph.model(), [])
    except Exception:  # with ceil_mode, onnxruntime may not load what it computes node by node
        return
    if any("onnxruntime" in warning for warning in graft("infer", source)["warnings"]):
        return
    for what, job in ("padded", check_padded), ("converted", check_converted):
        compared = job(graph, source, folder / f"{what}.onnx")
        tally[what] += bool(compared)
        tally["runs"] += compared


def main():
    count, first = (int(word) for word in (sys.argv[2:] + ["2000", "0"][len(sys.argv) - 2 :]))
    tally = Counter()
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            try:
                check(seed, Path(folder), tally)
            except Exception as fault:
                tally["failed"] += 1
                print(f"seed {seed}: {str(fault)[-300:]}", flush=True)
    print(f"of {count} graphs, compared {dict(tally)}")
    return int(tally["failed"] > 0 or any(tally[what] < share * count for what, share in LEAST_SHARES.items()))


if __name__ == "__main__":
    sys.exit(main())
