"""Streams both halves of the codec Mimi, well past its window of 10 seconds. usage: codec.py FOLDER

FOLDER is what exports.py wrote. Needs the package graft and onnxruntime. The exit status is 1 if either disagrees.
"""

import sys
import tempfile
from pathlib import Path

import graft
import numpy as np
from voice import session_of

RATE, SECONDS, SAMPLES_PER_FRAME, CODEBOOKS = 24_000, 30, 1920, 8


def both_ways(source: Path, signal: np.ndarray, chunk: int) -> tuple[np.ndarray, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        report = graft.stream(source, along="time", chunk=chunk, output=Path(folder, "live.onnx"))
        streamer = graft.Streamer(session_of(report.model))
    print(f"{source.stem}: a state of {report.state_bytes} bytes, and delays of {[*report.delays.values()]}")
    (offline,) = session_of(source).run(None, {"signal": signal})
    return offline, np.concatenate([streamer.push(signal), streamer.flush()], 2)


moments = np.arange(RATE * SECONDS + 77) / RATE
sound = np.float32([[0.3 * np.sin(2 * np.pi * moments * (200 + 60 * np.sin(moments))) * np.sin(5 * moments)]])
codes, live_codes = both_ways(Path(sys.argv[1], "mimi/encoder.onnx"), sound, SAMPLES_PER_FRAME)
played, live_played = both_ways(Path(sys.argv[1], "mimi/decoder.onnx"), codes[:, :CODEBOOKS], 1)
# A rounding may tip a choice between two codes, and then changes all the finer ones of its frame.
equal, error = (codes == live_codes).mean(), np.abs(played - live_played).max() / np.abs(played).max()
print(f"{equal:.2%} of the codes are equal, and the sound differs by {error:.1e} of its peak")
sys.exit(int(equal < 0.99 or error > 1e-4))
