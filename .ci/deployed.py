"""Models that lower give the same outputs when raised again. usage: deployed.py GRAFT FOLDER AT_LEAST"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

sys.path.insert(0, "../shared/tools")
from rewritten import run, same

graft, folder, at_least = sys.argv[1:]
noise, agreeing = np.random.default_rng(0), 0


def lowers(*arguments):
    return subprocess.run([graft, "lower", *arguments], capture_output=True).returncode == 0


def feeds_of(path):
    shapes = json.loads(path.with_suffix(".truth.json").read_text())["inputs"]
    inputs = [entry for entry in onnx.load(path).graph.input if entry.name in shapes]
    kinds = [onnx.helper.tensor_dtype_to_np_dtype(entry.type.tensor_type.elem_type) for entry in inputs]
    for sizes in zip(*(shapes[entry.name] for entry in inputs)):
        yield {
            entry.name: np.asarray(noise.random(size) if kind.kind == "f" else np.ones(size), kind)
            for entry, size, kind in zip(inputs, sizes, kinds)
        }


with tempfile.TemporaryDirectory() as scratch:
    air, raised = Path(scratch, "lowered.air"), Path(scratch, "raised.onnx")
    for path in sorted(Path(folder).glob("*.onnx")):
        if not lowers(path, "-o", air) or not lowers(air, "--to=onnx", "-o", raised):
            print(f"  {path.stem}: refused")
            continue
        for feed in feeds_of(path):
            wanted, got = run(path, feed), run(raised, feed)
            if isinstance(wanted, str) or isinstance(got, str) or not same(wanted, got):
                sys.exit(
                    f"{path.stem}: {next((one for one in (wanted, got) if isinstance(one, str)), 'other outputs')}"
                )
        agreeing += 1
print(f"{agreeing} models lower and give the same outputs")
sys.exit(agreeing < int(at_least))
