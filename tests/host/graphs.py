"""The C of seeded random graphs agrees with onnxruntime at several sizes. usage: graphs.py GRAFT_CC [COUNT]

It takes COUNT graphs of each kind that differential.py has.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from programs import PROCESSORS, Refused, run_c, write_c

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "fuzz"))
from differential import KINDS, same
from random_graph import run

COMPILER, COUNT = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 6
LEAST_SHARE = 0.6


def judge(seed, graph, folder):
    """How many runs were compared, or else what is wrong."""
    model = graph.model()
    try:
        run(model, [])
    except Exception:  # with ceil_mode, the shapes that onnxruntime infers as it loads can differ from its results
        return 0
    try:
        if "onnxruntime" in write_c(COMPILER, model, folder):  # a warning that it departs from the specification
            return 0
    except Refused as refusal:
        return 0 if "these nodes cannot be compiled" in str(refusal) else f"it is refused: {refusal}"
    constants = {weight.name for weight in model.graph.initializer}
    runs = graph.runs + graph.edge_runs()
    feeds = [[arrays[port.name] for port in model.graph.input if port.name not in constants] for _, arrays in runs]
    types = [runs[0][1][port.name].dtype for port in model.graph.output]
    compared = 0
    for (sizes, arrays), found in zip(
        runs, run_c(folder, feeds, types, PROCESSORS[seed % len(PROCESSORS)]), strict=True
    ):
        if isinstance(found, str) and (0 in sizes.values() or "presumes" in found):
            continue
        if isinstance(found, str):
            return f"{sizes} is refused: {found}"
        for port, got in zip(model.graph.output, found, strict=True):
            if not same(arrays[port.name], got, port.name in graph.signed):
                return f"{port.name} differs at {sizes}"
        compared += 1
    return compared


faults, tally = [], Counter()
for first, kind in KINDS.items():
    for seed in range(first, first + COUNT):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                verdict = judge(seed, kind(seed), scratch)
            except AssertionError as crash:
                verdict = str(crash)
        if isinstance(verdict, str):
            faults.append(f"seed {seed}: {verdict}")
        else:
            tally.update(graphs=int(verdict > 0), runs=verdict)
print(*faults, f"compared {dict(tally)}", sep="\n")
sys.exit(bool(faults) or tally["graphs"] < LEAST_SHARE * COUNT * len(KINDS))
