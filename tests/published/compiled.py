"""Times the C of graft-cc beside onnxruntime on one thread. usage: compiled.py GRAFT GRAFT_CC [STREAMABLE.onnx]...

It downloads about 200 MB from Hugging Face into its cache, and needs huggingface_hub, onnx and onnxruntime. Each further
model is streamed along `time`, and one step of it is timed. The exit status is 1 if some outputs differ.
"""

import ctypes
import json
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from resnet import resnet18

GRAFT, COMPILER, *STREAMABLE = sys.argv[1:]
VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
FRAMES, CHUNK, STEP = "/Mul_7_output_0", 8, 40
RANDOM = np.random.default_rng(0)
Feed = dict[str, np.ndarray]


def pointers(arrays: Iterable[np.ndarray]) -> ctypes.Array:
    addresses = [array.ctypes.data for array in arrays]
    return (ctypes.c_void_p * len(addresses))(*addresses)


def aligned(size: int) -> np.ndarray:
    block = np.zeros(size + 64, np.uint8)
    return block[-block.ctypes.data % 64 :][:size]


def compile_c(model: Path, folder: Path) -> float:
    began = time.perf_counter()
    subprocess.run([COMPILER, model, "-o", folder / "model.c"], check=True, stdout=subprocess.DEVNULL)
    flags = "-std=c11 -O3 -march=native -ffp-contract=fast -shared -fPIC".split()
    subprocess.run(["cc", *flags, folder / "model.c", "-lm", "-o", folder / "model.so"], check=True)
    return time.perf_counter() - began


def c_run(folder: Path, feed: Feed, outputs: list[np.ndarray]) -> tuple[Callable[[], int], int]:
    """A function that fills `outputs`, and the bytes of its arena."""
    library, stored = ctypes.CDLL(str(folder / "model.so")), np.fromfile(folder / "model.weights", np.uint8)
    dims, arena_bytes = [np.array(array.shape, np.int64) for array in feed.values()], ctypes.c_size_t()
    found = [np.zeros(32, np.int64) for _ in outputs]
    assert library.model_plan(pointers(dims), pointers(found), ctypes.byref(arena_bytes)) == 0
    blocks = aligned(stored.size), aligned(arena_bytes.value)
    blocks[0][:] = stored
    arguments = (
        pointers(dims),
        pointers(feed.values()),
        pointers(outputs),
        *(b.ctypes.data_as(ctypes.c_void_p) for b in blocks),
    )
    return lambda _alive=dims: library.model_run(*arguments), arena_bytes.value


def session_of(model: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model, options)


def one_step(offline: Path, folder: Path, *words: str) -> tuple[Path, Feed]:
    """The streaming model, and its inputs after some steps on noise."""
    live = folder / f"{offline.stem}.live.onnx"
    options = ["--along", "time", "--chunk", str(CHUNK), "--bind", "batch=1", *words]
    subprocess.run([GRAFT, "stream", offline, "-o", live, *options], check=True, stdout=subprocess.DEVNULL)
    layout = json.loads({entry.key: entry.value for entry in onnx.load(live).metadata_props}["graft.stream"])
    session, states = session_of(live), {state["input"]: state["output"] for state in layout["states"]}
    kinds = {"tensor(float)": np.float32, "tensor(int64)": np.int64}
    feed = {port.name: np.zeros(port.shape, kinds[port.type]) for port in session.get_inputs()}
    for _ in range(STEP):
        for name, array in feed.items():
            if name not in states:
                array[...] = -1 if name == layout.get("length") else RANDOM.standard_normal(array.shape)
        results = dict(zip((port.name for port in session.get_outputs()), session.run(None, feed), strict=True))
        feed |= {name: results[output] for name, output in states.items()}
    return live, feed


def jobs(folder: Path) -> Iterator[tuple[str, Path, Feed]]:
    onnx.save(resnet18(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")), folder / "resnet.onnx")
    yield "ResNet-18", folder / "resnet.onnx", {"pixels": RANDOM.standard_normal((1, 3, 224, 224), np.float32)}
    ids = RANDOM.integers(1000, 9000, (1, 128))
    sentence = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    yield "all-MiniLM-L6-v2", Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")), sentence
    decoder = folder / "decoder.onnx"
    subprocess.run(
        [GRAFT, "extract", hf_hub_download(*VOICE), "--from", FRAMES, "-o", decoder], check=True, capture_output=True
    )
    yield "A step of Piper's decoder", *one_step(decoder, folder, "--input", f"{FRAMES}=batch,192,time")
    for path in map(Path, STREAMABLE):
        yield f"A step of {path.stem}", *one_step(path, folder)


def compare(name: str, model: Path, feed: Feed, folder: Path) -> bool:
    compiling, session = compile_c(model, folder), session_of(model)
    wanted = session.run(None, feed)
    found = [np.zeros_like(array) for array in wanted]
    run, arena = c_run(folder, feed, found)
    assert run() == 0
    worst = max(
        np.abs(a - b).max(initial=0) / max(np.abs(a).max(initial=0), 1e-6) for a, b in zip(wanted, found, strict=True)
    )
    # The two take turns, so that a busy machine slows both alike.
    rounds = [[timeit.timeit(work, number=5) / 5 for work in (run, lambda: session.run(None, feed))] for _ in range(15)]
    own, other = np.min(rounds, 0) * 1e3
    print(
        f"| {name} | {own:.3g} ms | {other:.3g} ms | {own / other:.2f} | {arena / 1024:.0f} KiB | {compiling:.0f} s | {worst:.0e} |"
    )
    return bool(worst < 1e-4)


with tempfile.TemporaryDirectory() as scratch:
    print("| Model | C | onnxruntime | Ratio | Arena | Compiling | Largest difference |\n|---|---|---|---|---|---|---|")
    verdicts = [compare(*job, Path(tempfile.mkdtemp(dir=scratch))) for job in jobs(Path(scratch))]
sys.exit(not all(verdicts))
