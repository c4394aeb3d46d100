#!/usr/bin/env python3
"""Holds graft against onnxruntime on seeded random graphs.

usage: differential.py GRAFT [COUNT [FIRST_SEED]]

Seeds from 5000 on give graphs whose dims change places, those from 6000 on networks that are worth tiling, those from
7000 on graphs that compute with large sizes, and those from 8000 on what exporters write. With 150 or more of the last
kind, every rewrite has to be applied at least once.
A run also fails if it compares too little: see `LEAST_SHARES`.
Needs onnx, onnxruntime and numpy. Each disagreement is printed with its seed, and the exit status is then 1.
"""

import json
import math
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from random_graph import RandomGraph, run
from random_idiom_graph import RandomIdiomGraph
from random_image_graph import RandomImageGraph
from random_size_graph import RandomSizeGraph
from random_wide_graph import RandomWideGraph

KINDS = {0: RandomGraph, 5000: RandomImageGraph, 6000: RandomWideGraph, 7000: RandomSizeGraph, 8000: RandomIdiomGraph}
ENOUGH_IDIOMS = 150
SMALL_INPUT = 100_000
# For each kind of graph, the least share of the graphs on which each job has to be compared, and of the values that have
# to be exact. A tiling counts only if it cuts something.
TILINGS = ("tiled", "tiled in a Loop", "tiled to a budget", "tiled at any size")
LEAST_SHARES = {
    kind: {"simplified": 0.9, "raised": raised, "exact": exact, **dict(zip(TILINGS, tiled, strict=True))}
    for kind, raised, exact, tiled in [
        (RandomGraph, 0.85, 0.97, (0.7, 0.4, 0.01, 0.02)),
        (RandomImageGraph, 0.85, 0.97, (0.8, 0.4, 0.02, 0.02)),
        (RandomWideGraph, 0.85, 0.97, (0.9, 0.9, 0.05, 0.6)),
        (RandomSizeGraph, 0.85, 0.97, (0, 0, 0, 0)),
        (RandomIdiomGraph, 0.85, 0.97, (0.8, 0.6, 0.02, 0.03)),
    ]
}


class Disagreement(Exception):
    pass


def graft(*words):
    done = subprocess.run([sys.argv[1], *map(str, words), "--json"], capture_output=True, text=True, timeout=60)
    if done.returncode not in (0, 1):
        raise Disagreement(f"{words[0]} ended with status {done.returncode}")
    return json.loads(done.stdout) if done.returncode == 0 else done.stderr


def evaluate(formula, sizes):
    return eval(str(formula), {"__builtins__": {"min": min, "max": max}}, sizes)


def broken(conditions, sizes):
    """Those of the conditions that are false. One that is a remark, or names other symbols, is not."""

    def is_false(condition):
        try:
            return not evaluate(condition, sizes)
        except (NameError, SyntaxError, ZeroDivisionError):
            return False

    return [condition for condition in conditions if is_false(condition)]


def check_claims(answer, sizes, arrays):
    sizes = dict(sizes)
    if exceeded := broken(answer["presumes"], sizes):
        if math.prod(sizes.values()) <= SMALL_INPUT:
            raise Disagreement(f"{exceeded[0][:200]} is presumed, which excludes {sizes}")
        return

    def agrees(claim, real):
        if isinstance(claim, str) and claim.isidentifier():
            return sizes.setdefault(claim, real) == real
        try:
            return evaluate(claim, sizes) == real
        except NameError:
            return True

    for name, array in arrays.items():
        claim = answer["values"].get(name, {})
        for member, real in (("shape", array.shape), ("value", array.ravel().tolist())):
            listed = claim.get(member)
            if listed is not None and (len(listed) != len(real) or not all(map(agrees, listed, real))):
                raise Disagreement(f"{name} has the {member} {real} at {sizes}, not {str(listed)[:200]}")
        if claim.get("dtype") not in (None, array.dtype.name):
            raise Disagreement(f"{name} is {array.dtype}, not {claim['dtype']}")
    for guard in answer["guards"]:
        if not agrees(guard, True):
            raise Disagreement(f"the guard {guard[:200]} is false at {sizes}, which runs")


def same(want, got, signed):
    if (want.shape, want.dtype) != (got.shape, got.dtype):
        return False
    if want.dtype.kind != "f":
        return np.array_equal(want, got)
    if signed and not np.array_equal(np.signbit(want), np.signbit(got)):
        return False
    scale = max(1.0, float(np.abs(want[np.isfinite(want)]).max(initial=0)))
    return np.allclose(want, got, 0, 1e-4 * scale, equal_nan=True)


def check_outputs(what, path, report, graph, runs):
    """Returns how many of the runs were compared."""
    model, compared = onnx.load(path), 0
    try:
        found = run(model, [{name: arrays[name] for name in graph.inputs} for _, arrays in runs])
    except Exception as fault:
        raise Disagreement(f"the {what} model does not load: {str(fault)[-200:]}") from None
    for (sizes, arrays), results in zip(runs, found):
        excluded = broken(report["assumes"].split("; "), sizes)
        if isinstance(results, Exception) and (excluded or (0 in sizes.values() and report["assumes"])):
            continue
        if isinstance(results, Exception):
            raise Disagreement(f"the {what} model does not run at {sizes}: {str(results)[-200:]}")
        compared += 1
        for port, got in zip(model.graph.output, results):
            if not same(arrays[port.name], got, port.name in graph.signed):
                raise Disagreement(f"the {what} model gives another {port.name} at {sizes}")
    return compared


def has_valid_types(model):
    try:
        return bool(onnx.shape_inference.infer_shapes(model, check_type=True))
    except onnx.shape_inference.InferenceError:
        return False


def check_interface(source, result, names):
    inputs = lambda model: [port for port in model.graph.input if port.name in names]
    if inputs(source) != inputs(result):
        raise Disagreement("the simplified model declares its inputs differently")
    if has_valid_types(source) and not has_valid_types(result):
        raise Disagreement("the simplified model has a node that its opset does not allow")


def kind_of(seed):
    return KINDS[max(first for first in KINDS if first <= seed)]


def check(seed, folder, tally, applied):
    graph = kind_of(seed)(seed)
    source, air, out = folder / "source/model.onnx", folder / "lowered.air", folder / "out.onnx"
    source.parent.mkdir()
    onnx.save(graph.model(), source, save_as_external_data=seed % 4 == 1, location="weights", size_threshold=48)
    answer = graft("infer", source)
    if isinstance(answer, str):
        raise Disagreement(f"a model that runs is refused: {answer}")
    try:
        run(graph.model(), [])
        edges = graph.edge_runs()
    except Exception:
        # With ceil_mode, the shapes that onnxruntime infers as it loads can differ from those that it computes.
        tally["not loaded"] += 1
        return
    shapes = [value["shape"] for value in answer["values"].values()]
    tally["values"] += len(shapes)
    tally["exact"] += sum(shape is not None and "unknown" not in str(shape) for shape in shapes)
    disputed = any("onnxruntime" in warning for warning in answer["warnings"])
    tally["disputed"] += disputed
    for sizes, arrays in [] if disputed else graph.runs + edges:
        if 0 not in sizes.values():
            check_claims(answer, sizes, arrays)

    named = {dim for dims in graph.inputs.values() for dim in dims}
    fixed = [f"--bind={name}={size}" for name, size in graph.runs[0][0].items() if name in named]
    jobs = {
        "simplified": [("simplify", source, "-o", out)],
        # A lowering follows the specification.
        "raised": [] if disputed else [("lower", source, "-o", air), ("lower", air, "--to=onnx", "-o", out)],
        "tiled": [("tile", source, *fixed, "--tiles=2x3", "-o", out)],
        "tiled in a Loop": [("tile", source, *fixed, "--tiles=3x2", "--loop", "-o", out)],
        "tiled to a budget": [("tile", source, *fixed, f"--max-memory={2000 << seed % 5}", "-o", out)],
        "tiled at any size": [
            ("tile", source, "--along=" + ("h,w", "w", "h")[seed % 3], f"--piece={seed % 4 + 1}", "-o", out)
        ],
    }
    for what, commands in jobs.items():
        report = None
        for command in commands:
            if isinstance(report := graft(*command), str):
                break
        if what == "simplified" and isinstance(report, str):
            raise Disagreement(f"simplifying is refused: {report}")
        if isinstance(report, str) and ("not valid" in report or "cannot run on a tile: " in report):
            raise Disagreement(f"{what}: {report}")
        if not isinstance(report, dict):
            continue
        is_fixed = any(option in commands[0] for option in fixed)
        compared = check_outputs(what, out, report, graph, graph.runs[:1] if is_fixed else graph.runs)
        tally[what] += bool(compared and report.get("stretches", True))
        if not is_fixed:
            tally["runs at edge sizes"] += check_outputs(what, out, report, graph, edges)
        if what == "simplified":
            applied.update(report["rewrites"])
            check_interface(graph.model(), onnx.load(out), graph.inputs)


def main():
    count, first = (int(word) for word in (sys.argv[2:] + ["10000", "0"][len(sys.argv) - 2 :]))
    tally, applied = Counter(), Counter()
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            try:
                check(seed, Path(folder), tally, applied)
            except Disagreement as fault:
                tally["failed"] += 1
                print(f"seed {seed}: {fault}", flush=True)
    print(f"{count - tally['failed']} passed, {tally['failed']} failed; compared {dict(tally)}")
    kinds = Counter(map(kind_of, range(first, first + count)))
    wanted = {job: sum(LEAST_SHARES[kind][job] * n for kind, n in kinds.items()) for job in LEAST_SHARES[RandomGraph]}
    wanted["exact"] *= max(tally["values"], 1) / count
    if too_few := {job: math.ceil(least) for job, least in wanted.items() if tally[job] < least}:
        print(f"too little was compared; the least would be {too_few}")
    idle = []
    if kinds[RandomIdiomGraph] >= ENOUGH_IDIOMS:
        idle = [row["name"] for row in graft("simplify", "--list-rewrites")["rewrites"] if row["name"] not in applied]
        print(f"rewrites that were never applied: {idle}")
    return int(tally["failed"] > 0 or bool(idle) or bool(too_few))


if __name__ == "__main__":
    sys.exit(main())
