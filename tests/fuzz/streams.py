#!/usr/bin/env python3
"""Streams seeded random graphs, and holds them against the offline ones in onnxruntime, at random chunks and lengths.

usage: streams.py GRAFT [COUNT [FIRST_SEED]]

Past the end of each signal there are NaNs. Each disagreement is printed with its seed, and the exit status is then 1.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from differential import Disagreement, broken, evaluate, graft, same
from random_graph import crashes, open_session, run
from random_stream_graph import CHANNELS, RandomStreamGraph

# With a stride, `auto_pad` puts more or less before the signal by its length, which no stream can know. And a slice of
# a table stops growing, unless a guard says that the table is long enough.
FAIR_REFUSALS = "its padding at the start", ", 3000), does not grow"
MOST_CHUNKS = 7  # in one step of a model that takes any number


def run_in_chunks(session, layout, signal, dice):
    sizes = {"b": signal.shape[0], "time": signal.shape[2], "chunks": 1}
    chunk, ((name, output),) = layout["inputs"]["x"]["chunk"], layout["outputs"].items()
    end = output["delay"] + evaluate(output["length"], sizes)
    steps = max(-(-end // output["chunk"]), 1)
    signal = np.pad(signal, [(0, 0), (0, 0), (0, (steps + MOST_CHUNKS) * chunk)], constant_values=np.nan)
    types = {"tensor(float)": np.float32, "tensor(int64)": np.int64}
    size = lambda dim: 0 if str(dim).startswith("stream.") else evaluate(dim, sizes)
    feed = {p.name: np.zeros([size(d) for d in p.shape], types[p.type]) for p in session.get_inputs()}
    pieces, done = [], 0
    while done < steps:
        first, done = done, done + (dice.randint(1, MOST_CHUNKS) if layout.get("multiples") else 1)
        feed["x"] = signal[:, :, first * chunk : done * chunk]
        if layout["length"]:
            feed[layout["length"]] = np.array(sizes["time"] if done * chunk > sizes["time"] else -1, np.int64)
        results = dict(zip((port.name for port in session.get_outputs()), session.run(None, feed)))
        feed |= {state["input"]: results[state["output"]] for state in layout["states"]}
        pieces.append(results[name])
    return np.concatenate(pieces, 2)[:, :, output["delay"] : end]


def check_reach(model, report, output, signal, index):
    """Outside the history and the look-ahead of a chunk, the input may change."""
    chunk = report["inputs"]["x"]["chunk"]
    changed = signal.copy()
    changed[:, :, (index + 1) * chunk + report["look_ahead"] :] = 9
    if report["history"] is not None:
        changed[:, :, : max(index * chunk - report["history"], 0)] = 9
    (want,), (got,) = run(model, [{"x": signal}, {"x": changed}])
    part = np.s_[:, :, index * output["chunk"] : (index + 1) * output["chunk"]]
    if not same(want[part], got[part], False):
        raise Disagreement("a chunk depends on more than its history and its look-ahead")


def check_overlap(model, report, output, signal, index, guards):
    """The offline model gives a chunk's output from that chunk with its history and its look-ahead."""
    chunk, hop = report["inputs"]["x"]["chunk"], report["hop"]
    start = index * chunk - -(-report["history"] // hop) * hop
    end = (index + 1) * chunk + -(-report["look_ahead"] // hop) * hop
    feeds = [{"x": signal}, {"x": signal[:, :, start:end]}]
    if start < 0 or end > signal.shape[2] or broken(guards, {"b": 1, "time": end - start}) or crashes(model, feeds[1:]):
        return
    outcomes = run(model, feeds)
    if isinstance(outcomes[1], Exception):  # a part can be too short to be mirrored
        return
    (want,), (got,) = outcomes
    size, first = output["chunk"], (index * chunk - start) * output["chunk"] // chunk
    if not same(want[:, :, index * size : (index + 1) * size], got[:, :, first : first + size], False):
        raise Disagreement("the history and the look-ahead are too little overlap")


def check(seed, folder):
    """Returns at how many lengths the models were compared."""
    graph = RandomStreamGraph(seed)
    model, source, out = graph.model(), folder / "offline.onnx", folder / "streaming.onnx"
    onnx.save(model, source)
    stream, shortest = ["stream", source, "--along=time"], 1
    if "long enough" in str(graft(*stream)):
        shortest = 60
        stream.append(f"--assume=time >= {shortest}")
    report = graft(*stream)
    if isinstance(report, str):
        if any(reason in report for reason in FAIR_REFUSALS):
            return 0
        raise Disagreement(f"it is refused: {report}")
    chunk, batch = report["hop"] * graph.dice.choice([1, 1, 2, 3, 7]), graph.dice.randint(1, 3)
    asked = "any" if seed % 3 == 1 else chunk
    options = ["--pack-state"] * (seed % 4 == 0) + [f"--bind=b={batch}"] * (seed % 5 == 0)
    if isinstance(report := graft(*stream, f"--chunk={asked}", *options, "-o", out), str):
        raise Disagreement(f"a chunk of {asked} is refused: {report}")
    streaming = onnx.load(out)
    layout = json.loads({entry.key: entry.value for entry in streaming.metadata_props}["graft.stream"])
    guards, session, compared = graft("infer", source)["guards"], open_session(streaming), 0
    for length in [*graph.some(3, 1, 30), *graph.some(2, 30, 110), chunk * graph.dice.randint(1, 9)]:
        if length < shortest:
            continue
        signal = graph.floats([batch, CHANNELS, length])
        if broken(guards, {"b": batch, "time": length}) or (length <= 30 and crashes(model, [{"x": signal}])):
            continue
        (want,) = run(model, [{"x": signal}])
        if isinstance(want, Exception) or not want[0].size:
            continue
        if not same(want[0], run_in_chunks(session, layout, signal, graph.dice), False):
            raise Disagreement(f"the outputs differ at a chunk of {asked} and a length of {length}")
        compared += 1
    if not broken(guards, {"b": 1, "time": 180}) and chunk <= 20:
        chunk = layout["inputs"]["x"]["chunk"]
        for index in (0, 90 // chunk, 179 // chunk):
            check_reach(model, report, *layout["outputs"].values(), graph.floats([1, CHANNELS, 180]), index)
        if report["history"] is not None and shortest == 1 and not graph.counts_positions:
            signal = graph.floats([1, CHANNELS, 180])
            check_overlap(model, report, *layout["outputs"].values(), signal, 90 // chunk, guards)
    return compared


def main():
    count, first = (int(word) for word in (sys.argv[2:] + ["2000", "0"][len(sys.argv) - 2 :]))
    failed, compared = 0, []
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            try:
                compared.append(check(seed, Path(folder)))
            except Exception as fault:
                failed += 1
                print(f"seed {seed}: {str(fault)[-300:]}", flush=True)
    print(f"{np.count_nonzero(compared)} graphs agree at {sum(compared)} lengths, and {failed} failed")
    return int(failed > 0 or np.count_nonzero(compared) < 0.8 * count)


if __name__ == "__main__":
    sys.exit(main())
