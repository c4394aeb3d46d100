"""Streams language models that have no cache, and holds them against the exports with one. usage: generating.py FOLDER

FOLDER is what exports.py wrote. Needs the package graft and onnxruntime. The exit status is 1 if a greedy token differs
from that of the offline model.
"""

import sys
import tempfile
import time
from pathlib import Path

import graft
import numpy as np
from voice import session_of

TOKENS, TIMED_STEPS = 256, 24
HEARD = np.random.default_rng(0).standard_normal((1, 1500, 384), np.float32)
CASES = {
    "smollm2/model.onnx": ("smollm2-cached/model.onnx", [1, 4093, 198, 31530, 549, 253, 1977]),
    "distilgpt2/model.onnx": ("distilgpt2-cached/model.onnx", [464, 2106, 286, 262, 995, 318]),
    "whisper-plain/decoder_model.onnx": ("whisper/decoder_with_past_model.onnx", [50258, 50259, 50359, 50363]),
}


def feed_of(session, tokens: list[int], first: int = 0) -> dict[str, np.ndarray]:
    ids = np.array([tokens[first:]])
    given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "encoder_hidden_states": HEARD}
    given["position_ids"] = np.arange(first, len(tokens))[None]
    return {port.name: given[port.name] for port in session.get_inputs() if port.name in given}


def cached_step(session, tokens: list[int]):
    """The work of one step of the usual export, with a cache of the right size."""
    feed = feed_of(session, tokens, len(tokens) - 1)
    if "attention_mask" in feed:
        feed["attention_mask"] = np.ones((1, len(tokens)), np.int64)
    for port in session.get_inputs():
        length = HEARD.shape[1] if "encoder" in port.name else len(tokens) - 1
        if port.name not in feed:
            feed[port.name] = np.full((1, port.shape[1], length, port.shape[3]), 0.01, np.float32)
    return lambda: session.run(None, feed)


def seconds(work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def judge(source: Path, cached: Path, tokens: list[int], folder: Path) -> bool:
    offline = session_of(source)
    along = offline.get_inputs()[0].shape[1]
    live = session_of(graft.stream(source, along=along, chunk="any", output=folder / "live.onnx").model)
    streamer, prompt, fed = graft.Streamer(live), len(tokens), 0

    def step() -> None:
        nonlocal fed
        feed = feed_of(live, tokens, fed)
        if fed:
            feed.pop("encoder_hidden_states", None)
        fed = len(tokens)
        tokens.append(int(streamer.push(feed)[0, -1].argmax()))

    while len(tokens) < TOKENS - TIMED_STEPS // 2:
        step()
    usual = cached_step(session_of(cached), [0] * TOKENS)
    own, theirs = np.median([(seconds(step), seconds(usual)) for _ in range(TIMED_STEPS)], 0)
    while len(tokens) < prompt + TOKENS:
        step()
    # The model is causal, so one run on the whole text shows what it would have chosen at each position.
    chosen = offline.run(None, feed_of(offline, tokens))[0][0].argmax(1)
    equal = int((chosen[prompt - 1 : -1] == tokens[prompt:])[:TOKENS].sum())
    print(
        f"| {source.parent.name} | {equal} of {TOKENS} | {own * 1e3:.1f} ms | {theirs * 1e3:.1f} ms | {own / theirs:.2f} |"
    )
    return equal == TOKENS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        exports = Path(sys.argv[1])
        verdicts = [judge(exports / a, exports / b, prompt, Path(scratch)) for a, (b, prompt) in CASES.items()]
    sys.exit(int(not all(verdicts)))
