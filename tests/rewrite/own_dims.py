"""Slice, Concat, Split and Pad are tiled along their own dim, in every form of tile. usage: own_dims.py GRAFT [COUNT]"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper

COUNT = int(sys.argv[2]) if len(sys.argv) > 2 else 40
LONG = 300
FORMS = {
    "grid": ["--bind", f"n={LONG}", "--tiles", "5x1"],
    "loop": ["--bind", f"n={LONG}", "--tiles", "7x1", "--loop"],
    "any size": ["--along", "n", "--piece", "24", "--assume", "n >= 100"],
}


class Chain:
    """Convolutions, between which one signal is cut, padded and joined. It is wide in the middle, so tiling pays."""

    def __init__(self, seed):
        self.dice, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.nodes, self.weights = [], []
        signal = self.convolved("x", 1, 32)
        for _ in range(self.dice.randint(1, 3)):
            signal = self.convolved(
                self.dice.choice([self.sliced, self.padded, self.joined, self.split])(signal), 32, 32
            )
        self.output = self.convolved(signal, 32, 1)

    def add(self, operator, *inputs, outputs=1, **attributes):
        names = [item if isinstance(item, str) else self.constant(item) for item in inputs]
        made = [f"v{len(self.nodes)}_{port}" for port in range(outputs)]
        self.nodes.append(helper.make_node(operator, names, made, **attributes))
        return made[0] if outputs == 1 else made

    def constant(self, array):
        self.weights.append(onnx.numpy_helper.from_array(np.asarray(array), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def reals(self, *dims):
        return self.numbers.uniform(-0.3, 0.3, dims).astype(np.float32)

    def convolved(self, x, before, after):
        return self.add("Conv", x, self.reals(after, before, 3), pads=self.dice.choice([[0, 0], [1, 1], [2, 0]]))

    def sliced(self, x):
        return self.add(
            "Slice",
            x,
            [self.dice.randint(0, 9)],
            [self.dice.choice([-7, -1, 1 << 40])],
            [2],
            [self.dice.choice([1, 1, 2])],
        )

    def padded(self, x):
        mode = self.dice.choice(["constant", "edge", "reflect"])
        before, after = (self.dice.randint(-3 if mode == "constant" else 0, 4) for _ in range(2))
        return self.add("Pad", x, [0, 0, before, 0, 0, after], mode=mode)

    def joined(self, x):
        others = [self.reals(1, 32, self.dice.choice([1, 3, 30])) for _ in range(2)]
        return self.add(
            "Concat", *self.dice.choice([[others[0], x], [x, others[0]], [others[0], x, others[1]], [x, x]]), axis=2
        )

    def split(self, x):
        first = self.dice.randint(2, 9)
        sizes = self.add("Concat", [first], self.add("Sub", self.add("Shape", x, start=2), [first]), axis=0)
        head, rest = self.add("Split", x, sizes, outputs=2, axis=2)
        return self.add("Concat", rest, head, axis=2) if self.dice.random() < 0.5 else rest

    def model(self):
        ends = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, dims)
            for name, dims in (("x", [1, 1, "n"]), (self.output, None))
        ]
        graph = helper.make_graph(self.nodes, "chain", ends[:1], ends[1:], self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)


def run(path, x):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    return onnxruntime.InferenceSession(path, options).run(None, {"x": x})[0]


faults, single = [], dict.fromkeys(FORMS, 0)
with tempfile.TemporaryDirectory() as folder:
    whole, tiled = Path(folder, "whole.onnx"), Path(folder, "tiled.onnx")
    for seed in range(COUNT):
        chain = Chain(seed)
        onnx.save(chain.model(), whole)
        for form, words in FORMS.items():
            done = subprocess.run(
                [sys.argv[1], "tile", whole, "-o", tiled, "--json", *words], capture_output=True, text=True
            )
            if done.returncode:
                faults.append(f"seed {seed}, {form}: {done.stderr}")
                continue
            report = json.loads(done.stdout)
            faults += [f"seed {seed}, {form}: {obstacle}" for obstacle in report["obstacles"]]
            single[form] += len(report["stretches"]) == 1
            for length in (LONG, 100, 121) if form == "any size" else (LONG,):
                x = chain.reals(1, 1, length)
                want, got = run(whole, x), run(tiled, x)
                if want.shape != got.shape or not np.allclose(want, got, 1e-4, 1e-5):
                    faults.append(f"seed {seed}, {form}: other outputs at {length}")
print(*faults, f"of {COUNT} chains, these are one stretch: {single}", sep="\n")
sys.exit(bool(faults) or min(single.values()) < COUNT / 2)
