"""Compiles a model with graft-cc and the C compiler, and runs the program under the sanitizers."""

import io
import math
import platform
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx

MOST_DIMS = 32
CHECKED = "-std=c11 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all".split()
# The sanitizers see every access only in the first of these, since the others have masked loads.
PROCESSORS = [[], ["-march=native"]]
if platform.machine() == "x86_64":
    PROCESSORS.append(["-march=native", "-mno-avx512f"])


class Refused(Exception):
    """graft-cc does not compile the model."""


def write_c(compiler, model, folder, *words):
    """`model` is a path or a ModelProto."""
    if isinstance(model, onnx.ModelProto):
        onnx.save(model, model := Path(folder, "source.onnx"))
    done = subprocess.run([compiler, model, "-o", Path(folder, "model.c"), *words], capture_output=True, text=True)
    if done.returncode == 1:
        raise Refused(done.stderr)
    assert done.returncode == 0, f"graft-cc ends with the status {done.returncode}: {done.stderr}"
    return done.stderr


def request(feeds, types):
    """Numbers are int64: the runs; then for each run the rank, dims, bytes and data of each input, and the bytes of an
    element of each output. An input may be just its dims, for a run that has to be refused."""
    numbers = lambda *values: np.array(values, np.int64).tobytes()
    out = numbers(len(feeds))
    for feed in feeds:
        for given in feed:
            dims, data = (given, b"") if isinstance(given, tuple) else (given.shape, given.tobytes())
            out += numbers(len(dims), *dims, len(data)) + data
        out += numbers(*(np.dtype(kind).itemsize for kind in types))
    return out


def answer(stream, types):
    """The reason of a refusal, or else the outputs."""
    take = lambda count, kind: np.frombuffer(stream.read(count * np.dtype(kind).itemsize), kind)
    if reason := stream.read(take(1, np.int64)[0]):
        return reason.decode()
    outputs = []
    for kind in types:
        dims = [dim for dim in take(MOST_DIMS, np.int64) if dim >= 0]
        outputs.append(take(math.prod(dims), kind).reshape(dims))
    return outputs


def run_c(folder, feeds, types, flags=()):
    """For each list of inputs, the outputs, which have these types, or the reason why it is refused."""
    program = Path(folder, "program")
    sources = [Path(folder, "model.c"), Path(__file__).with_name("driver.c")]
    subprocess.run(["cc", *CHECKED, *flags, "-I", folder, *sources, "-lm", "-o", program], check=True)
    done = subprocess.run([program, Path(folder, "model.weights")], input=request(feeds, types), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[:3000]
    stream = io.BytesIO(done.stdout)
    return [answer(stream, types) for _ in feeds]


def run_compiled(compiler, model, feeds, types, flags=(), words=()):
    with tempfile.TemporaryDirectory() as folder:
        write_c(compiler, model, folder, *words)
        return run_c(folder, feeds, types, flags)
