"""Streams the decoder of a Piper voice, and times it beside recomputing an overlap. usage: voice.py

Downloads 64 MB from Hugging Face into its cache. Needs the package graft, huggingface_hub and onnxruntime. The exit
status is 1 if either way gives other samples than the offline decoder.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import graft
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
FRAMES = "/Mul_7_output_0"  # what the decoder reads
CHUNK, SAMPLES_PER_FRAME, RUNS = 8, 256, 7


def session_of(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def frames_of_a_sentence(voice: str, folder: Path) -> np.ndarray:
    phonemes = np.random.default_rng(0).integers(3, 60, (1, 150))
    feed = {"input": phonemes, "input_lengths": np.array([150]), "scales": np.float32([0, 1, 0])}
    return session_of(graft.extract(voice, to=FRAMES, output=folder / "front.onnx").model).run(None, feed)[0]


def main(folder: Path) -> int:
    voice = hf_hub_download(*VOICE)
    frames = frames_of_a_sentence(voice, folder)
    decoder = graft.extract(voice, from_=FRAMES, output=folder / "decoder.onnx").model
    sizes = {FRAMES: ["batch", 192, "time"]}
    report = graft.stream(decoder, inputs=sizes, along="time", chunk=CHUNK, output=folder / "streaming.onnx")
    print(report)
    offline, streamer = session_of(decoder), graft.Streamer(session_of(report.model))
    starts = range(0, frames.shape[2], CHUNK)

    def whole() -> Iterator[np.ndarray]:
        yield offline.run(None, {FRAMES: frames})[0]

    def overlapped() -> Iterator[np.ndarray]:
        for start in starts:
            first = max(start - report.history, 0)
            (sound,) = offline.run(None, {FRAMES: frames[:, :, first : start + CHUNK + report.look_ahead]})
            yield sound[..., (start - first) * SAMPLES_PER_FRAME :][..., : CHUNK * SAMPLES_PER_FRAME]

    def streamed() -> Iterator[np.ndarray]:
        for start in starts:
            yield streamer.push(frames[:, :, start : start + CHUNK])
        yield streamer.flush()

    print(f"{frames.shape[2]} frames\n| Way | First sound | All of it | Largest difference |\n|---|---|---|---|")
    want, worst = next(whole()), 0.0
    for way in (whole, overlapped, streamed):
        firsts, totals = [], []
        for _ in range(RUNS):
            began = time.perf_counter()
            pieces = [(piece, time.perf_counter() - began) for piece in way()]
            firsts.append(next(moment for piece, moment in pieces if piece.size))
            totals.append(pieces[-1][1])
        difference = np.abs(np.concatenate([piece for piece, _ in pieces], -1) - want).max()
        worst = max(worst, difference)
        print(f"| {way.__name__} | {min(firsts) * 1e3:.0f} ms | {min(totals) * 1e3:.0f} ms | {difference:.0e} |")
    return int(worst > 1e-4)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
