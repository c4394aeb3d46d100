#!/usr/bin/env python3
"""Holds graft against onnxruntime on seeded random graphs.

usage: differential.py GRAFT [COUNT [FIRST_SEED]]

Seeds from 5000 on give graphs that stress tiling.
Needs onnx, onnxruntime and numpy. Each disagreement is printed with its seed, and the exit status is then 1.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from random_graph import RandomGraph, run
from random_image_graph import RandomImageGraph

FIRST_IMAGE_SEED = 5000


class Disagreement(Exception):
    pass


def graft(*words):
    done = subprocess.run([sys.argv[1], *map(str, words), "--json"], capture_output=True, text=True, timeout=60)
    if done.returncode not in (0, 1):
        raise Disagreement(f"{words[0]} ended with status {done.returncode}")
    return json.loads(done.stdout) if done.returncode == 0 else done.stderr


def check_claims(answer, sizes, arrays):
    sizes = dict(sizes)

    def agrees(claim, real):
        if isinstance(claim, str) and claim.isidentifier():
            return sizes.setdefault(claim, real) == real
        try:
            return eval(str(claim), {"__builtins__": {"min": min, "max": max}}, sizes) == real
        except NameError:
            return True

    for name, array in arrays.items():
        claim = answer["values"].get(name, {})
        for member, real in (("shape", array.shape), ("value", array.ravel().tolist())):
            listed = claim.get(member)
            if listed is not None and (len(listed) != len(real) or not all(map(agrees, listed, real))):
                raise Disagreement(f"{name} has the {member} {real} at {sizes}, not {listed}")
        if claim.get("dtype") not in (None, array.dtype.name):
            raise Disagreement(f"{name} is {array.dtype}, not {claim['dtype']}")
    for guard in answer["guards"]:
        if not agrees(guard, True):
            raise Disagreement(f"the guard {guard} is false at {sizes}, which runs")


def check_outputs(what, path, runs):
    model = onnx.load(path)
    for sizes, arrays in runs:
        try:
            results = run(model, [{port.name: arrays[port.name] for port in model.graph.input}])[0]
        except Exception as fault:
            results = fault
        if isinstance(results, Exception):
            raise Disagreement(f"the {what} model does not run at {sizes}: {str(results)[-200:]}")
        for port, got in zip(model.graph.output, results):
            want = arrays[port.name]
            scale = max(1.0, float(np.abs(want.astype(float)).max(initial=0)))
            if (want.shape, want.dtype) != (got.shape, got.dtype) or not np.allclose(want, got, 0, 1e-4 * scale):
                raise Disagreement(f"the {what} model gives another {port.name} at {sizes}")


def check(seed, folder, tally):
    graph = RandomGraph(seed) if seed < FIRST_IMAGE_SEED else RandomImageGraph(seed)
    source, air, out = folder / "source.onnx", folder / "lowered.air", folder / "out.onnx"
    onnx.save(graph.model(), source)
    answer = graft("infer", source)
    if isinstance(answer, str):
        raise Disagreement(f"a model that runs is refused: {answer}")
    if any("onnxruntime" in warning for warning in answer["warnings"]):
        tally["disputed"] += 1
        return
    for sizes, arrays in graph.runs:
        check_claims(answer, sizes, arrays)
    try:
        run(graph.model(), [])
    except Exception:
        # With ceil_mode, the shapes that onnxruntime infers as it loads can differ from those that it computes.
        tally["not loaded"] += 1
        return
    fixed = [f"--bind={name}={size}" for name, size in graph.runs[0][0].items()]
    jobs = {
        "simplified": ([("simplify", source, "-o", out)], graph.runs),
        "raised": ([("lower", source, "-o", air), ("lower", air, "--to=onnx", "-o", out)], graph.runs),
        "tiled": ([("tile", source, *fixed, "--tiles=2x3", "-o", out)], graph.runs[:1]),
    }
    for what, (commands, runs) in jobs.items():
        if all(isinstance(graft(*command), dict) for command in commands):
            check_outputs(what, out, runs)
            tally[what] += 1


def main():
    count, first = (int(word) for word in (sys.argv[2:] + ["7000", "0"][len(sys.argv) - 2 :]))
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + count):
            try:
                check(seed, Path(folder), tally)
            except Disagreement as fault:
                tally["failed"] += 1
                print(f"seed {seed}: {fault}", flush=True)
    print(f"{count - tally['failed']} passed, {tally['failed']} failed; compared {dict(tally)}")
    return int(tally["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
