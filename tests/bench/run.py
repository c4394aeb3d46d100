"""Measures scaling, memory and compile cost, after a Release build of graft-cli, graft-cc and graft-bench in build/.

usage: run.py [passes] [commands] [instructions] [weights] [compile]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GRAFT, COMPILER, BENCH = (ROOT / "build" / name for name in ("graft", "graft-cc", "graft-bench"))
SHAPES = ("long", "wide", "nested", "symbols")


def finished(command):
    """The status and the resources of a command. A Popen that is dropped may reap its process first."""
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    return child.returncode, usage


def measure(*command):
    """The seconds and the peak megabytes of a process and its children."""
    start = time.perf_counter()
    status, usage = finished(command)
    if status != 0:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def passes(folder):
    for shape in SHAPES:
        for nodes in (10_000, 100_000):
            print(shape, nodes, subprocess.check_output([BENCH, shape, str(nodes)], text=True), end="")


def command_pairs(folder):
    """Each command on each kind of graph: a label, and its words for 10,000 and for 100,000 nodes."""
    out = ["-o", folder / "out.onnx"]
    everywhere = (["infer"], ["simplify", *out], ["convert", *out], ["lower", "-o", folder / "out.air"])
    on_a_chain = (
        ["slice", "--value=Tanh", "--axis=0", "--range=0:1"],
        ["tile", "--bind=n=64", "--max-memory=9999", *out],
        ["pad", "--to=n=64", *out],
        ["batch", "--bind=n=1", *out],
        ["stream", "--along=n", "--chunk=4", *out],
    )
    files = {nodes: folder / f"{nodes}.onnx" for nodes in (10_000, 100_000)}
    for shape in SHAPES:
        for nodes, file in files.items():
            measure(BENCH, shape, nodes, file)
        for name, *words in everywhere + (on_a_chain if shape == "long" else ()):
            yield f"{shape} {name}", [[GRAFT, name, file, *words] for file in files.values()]
        if shape == "long":
            yield "long graft-cc", [[COMPILER, file, "-o", folder / "out.c"] for file in files.values()]


def commands(folder):
    for label, pair in command_pairs(folder):
        # The two sizes take turns, so that a busy spell of the machine slows both.
        rounds = [[measure(*command) for command in pair] for _ in range(7)]
        small, large = map(min, zip(*rounds))
        print(
            f"{label}: {large[0]:.2f} s, {large[1]:.0f} MB; {large[0] / small[0]:.1f} and {large[1] / small[1]:.1f} times a tenth of the nodes"
        )
    measure(BENCH, "long", 1_000_000, folder / "million.onnx")
    print("infer, 1,000,000 nodes: %.2f s, %.0f MB" % measure(GRAFT, "infer", folder / "million.onnx"))


def instructions(folder):
    """Counted by valgrind, so they do not vary with the load of the machine."""

    def count(command):
        measure(
            "valgrind",
            "--tool=cachegrind",
            "--cache-sim=no",
            f"--log-file={folder}/log",
            f"--cachegrind-out-file={folder}/counts",
            *command,
        )
        return int((folder / "counts").read_text().rpartition("summary:")[2])

    for label, pair in command_pairs(folder):
        small, large = map(count, pair)
        print(f"{label}: {large / 1e6:.0f} million instructions; {large / small:.1f} times a tenth of the nodes")


def weights(folder):
    """Three gigabytes of external zeros, and one of them inside an .air."""
    tensor = '{"dtype": "float32", "dims": [%d], "storage": "external", "external": [["location", "zeros"], ["length", "%d"]]}'
    with open(folder / "zeros", "wb") as zeros:
        zeros.truncate(3 << 30)
    for size, command, target in ((3 << 30, "convert", "external.onnx"), (1 << 30, "lower", "inline.air")):
        (folder / "m.json").write_text(
            '{"graft": 1, "dialect": "onnx", "opsets": [{"version": 21}], "graph": {"outputs": [{"name": "y"}], "nodes": '
            '[{"type": "Neg", "inputs": ["w"], "outputs": ["y"]}], "initializers": [{"name": "w", "tensor": %s}]}}'
            % (tensor % (size // 4, size))
        )
        measure(GRAFT, command, folder / "m.json", "-o", folder / target)
    measure(GRAFT, "lower", folder / "inline.air", "--to=onnx", "-o", folder / "inline.onnx")
    for name in ("external.onnx", "inline.air", "inline.onnx"):
        print(name, "%.3f s, %.0f MB" % measure(GRAFT, "infer", folder / name))


def cpu_seconds(*command):
    status, usage = finished(command)
    if status != 0:
        sys.exit(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime


def compile_cost(folder):
    """Beside a file that only includes nlohmann_json, which takes turns with the others."""
    (folder / "json.cpp").write_text("#include <nlohmann/json.hpp>\n")
    compiler = ["g++", "-std=c++20", "-O2", f"-I{ROOT}/include", "-c", "-o", folder / "out.o"]
    jobs = {
        "nlohmann/json.hpp": [folder / "json.cpp"],
        "custom_operator.cpp, compiled": ["-DGRAFT_COMPILED", ROOT / "examples/custom_operator.cpp"],
        "first.cpp, compiled": ["-DGRAFT_COMPILED", ROOT / "examples/first.cpp"],
        "custom_operator.cpp, header-only": [ROOT / "examples/custom_operator.cpp"],
    }
    rounds = [[cpu_seconds(*compiler, *job) for job in jobs.values()] for _ in range(7)]
    best = [min(times) for times in zip(*rounds)]
    for label, seconds in zip(jobs, best):
        print(f"{label}: {seconds:.2f} s, {seconds / best[0]:.2f} times")
    measure("cmake", "-S", ROOT, "-B", folder / "build")
    seconds = cpu_seconds("cmake", "--build", folder / "build", "--target", "graft-cli", "--parallel", 2)
    print(f"the command: {seconds:.0f} s, {seconds / best[0]:.0f} times")


PARTS = {
    "passes": passes,
    "commands": commands,
    "instructions": instructions,
    "weights": weights,
    "compile": compile_cost,
}
for part in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as scratch:
        PARTS[part](Path(scratch))
