"""Pads published models, and holds each against its original at ten sizes. usage: padded.py FOLDER [NAME...]

FOLDER is what exports.py wrote. Needs the package graft, huggingface_hub and onnxruntime. The exit status is 1 if an
output differs by more than a thousandth of its largest element.
"""

import sys
import tempfile
from pathlib import Path

import graft
import numpy as np
from huggingface_hub import hf_hub_download
from voice import VOICE, session_of

SIZES, TOLERANCE = 10, 1e-3
noise = np.random.default_rng(0)


def floats(*dims: int) -> np.ndarray:
    return noise.standard_normal(dims, np.float32)


def speech(exports: Path):
    feeds = [{"input_values": floats(1, length)} for length in [16000, 400, *noise.integers(400, 16000, SIZES - 2)]]
    return exports / "wav2vec2/model.onnx", {"bind": {"batch_size": 1}, "to": {"sequence_length": 16000}}, feeds


def pictures(exports: Path):
    feeds = [{"pixel_values": floats(1, 3, *sides)} for sides in [(168, 224), *noise.integers(14, 168, (SIZES - 1, 2))]]
    options = {"inputs": {"pixel_values": [1, 3, "height", "width"]}, "to": {"height": 168, "width": 224}}
    return exports / "dinov2/model.onnx", options, feeds


def text(exports: Path):
    caches, feeds = [f"past_key_values.{layer}.{part}" for layer in range(30) for part in ("key", "value")], []
    for new, past in [(16, 48), (5, 0), *noise.integers(1, (16, 48), (SIZES - 2, 2))]:
        feed = {"input_ids": noise.integers(0, 40000, (1, new)), "attention_mask": np.ones((1, past + new), np.int64)}
        feeds.append(
            feed | {"position_ids": np.arange(past, past + new)[None]} | {n: floats(1, 3, past, 64) for n in caches}
        )
    inputs = {"input_ids": [1, "new"], "position_ids": [1, "new"], "attention_mask": [1, "total"]}
    inputs |= {name: [1, 3, "past", 64] for name in caches}
    return exports / "smollm2-cached/model.onnx", {"inputs": inputs, "to": {"new": 16, "past": 48, "total": 64}}, feeds


def voice(_: Path):
    source, feeds = Path(hf_hub_download(*VOICE)), []
    for count in [40, *noise.integers(2, 40, SIZES - 1)]:
        phonemes = noise.integers(3, 60, (1, count))
        feeds.append({"input": phonemes, "input_lengths": np.array([count]), "scales": np.float32([0, 1, 0])})
    (frames,) = graft.infer(source, bind={"batch_size": 1})["output"].shape[-1].symbols
    return source, {"bind": {"batch_size": 1}, "to": {"phonemes": 40, frames: 256}}, feeds


def agrees(case, exports: Path, folder: Path) -> bool:
    source, options, feeds = case(exports)
    original = session_of(source)
    padded = graft.Padded(session_of(graft.pad(source, **options, output=folder / "padded.onnx").model))
    worst = max(
        np.abs(want - got).max() / np.abs(want).max() if want.shape == got.shape and np.isfinite(got).all() else np.inf
        for feed in feeds
        for want, got in zip(original.run(None, feed), padded.run(None, feed), strict=True)
    )
    print(f"| {case.__name__} | {len(feeds)} sizes | {worst:.0e} |", flush=True)
    return worst <= TOLERANCE


if __name__ == "__main__":
    cases = [case for case in (speech, pictures, text, voice) if case.__name__ in (sys.argv[2:] or [case.__name__])]
    with tempfile.TemporaryDirectory() as scratch:
        verdicts = [agrees(case, Path(sys.argv[1]), Path(scratch)) for case in cases]
    sys.exit(int(not all(verdicts)))
