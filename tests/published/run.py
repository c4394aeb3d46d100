"""Holds graft against onnxruntime on models that others have published. usage: run.py GRAFT

Downloads about 700 MB from Hugging Face into its cache, and reads the files where they lie. Needs huggingface_hub,
onnx and onnxruntime. Prints a table row for each model; the exit status is 1 if anything is wrong.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
from huggingface_hub import hf_hub_download

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "fuzz"))
from differential import Disagreement, check_claims, check_outputs, graft
from random_graph import run

Feed = dict[str, np.ndarray]
RANDOM = np.random.default_rng(0)


def sentences(batch: int, length: int) -> Feed:
    ids = RANDOM.integers(1000, 9000, (batch, length))
    return {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}


def piper_phonemes(batch: int, length: int) -> Feed:
    without_noise = np.array([0, 1, 0], np.float32)
    ids = RANDOM.integers(3, 60, (batch, length))
    return {"input": ids, "input_lengths": np.full(batch, length), "scales": without_noise}


def kokoro_phonemes(_: int, length: int) -> Feed:
    style = RANDOM.normal(0, 0.1, (1, 256)).astype(np.float32)
    return {"input_ids": RANDOM.integers(40, 70, (1, length)), "style": style, "speed": np.ones(1, np.float32)}


MODELS: list[tuple[str, str, Callable[[int, int], Feed]]] = [
    ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx", sentences),
    ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx", sentences),
    ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx", piper_phonemes),
    ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx", kokoro_phonemes),
    ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model_quantized.onnx", kokoro_phonemes),
]


def every_value(model: onnx.ModelProto, feed: Feed) -> Feed:
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    results = {port.name for port in model.graph.output}
    inner = [name for node in model.graph.node for name in node.output if name and name not in results]
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in inner)
    arrays = run(probe, [feed])[0]
    if isinstance(arrays, Exception):
        raise arrays
    named = zip(probe.graph.output, arrays, strict=True)
    return feed | {port.name: array for port, array in named if isinstance(array, np.ndarray)}


def answer_of(*words: object) -> dict:
    answer = graft(*words)
    if isinstance(answer, str):
        raise Disagreement(" ".join(answer.split()))
    return answer


def judge(path: Path, make_feed: Callable[[int, int], Feed], folder: Path) -> list[str]:
    model = onnx.load(path)
    ports = SimpleNamespace(inputs=[port.name for port in model.graph.input], signed=())
    runs = [({}, every_value(model, make_feed(batch, length))) for batch, length in ((1, 3), (2, 9))]

    def inferred(source: Path) -> str:
        answer = answer_of("infer", source)
        for sizes, arrays in runs:
            check_claims(answer, sizes, arrays)
        values = [value for name, value in answer["values"].items() if name in runs[0][1]]
        exact = sum(value["shape"] is not None and "unknown" not in str(value["shape"]) for value in values)
        return f"{exact} of {len(values)} exact"

    def simplified() -> str:
        report = answer_of("simplify", path, "-o", folder / "simple.onnx")
        check_outputs("simplified", folder / "simple.onnx", report, ports, runs)
        return f"{report['nodes_before']} to {report['nodes_after']} nodes"

    def lowered() -> str:
        refusal = graft("lower", path, "-o", folder / "lowered.air")
        if isinstance(refusal, str):
            return "refused: " + " ".join(refusal.split("\n")[1:]).strip()
        coverage = inferred(folder / "lowered.air")
        report = answer_of("lower", folder / "lowered.air", "--to=onnx", "-o", folder / "raised.onnx")
        check_outputs("raised", folder / "raised.onnx", report, ports, runs)
        return coverage

    def verdict(step: Callable[[], str]) -> str:
        try:
            return step()
        except Disagreement as fault:
            return f"WRONG: {str(fault)[:400]}"

    return [verdict(step) for step in (lambda: inferred(path), simplified, lowered)]


def main() -> int:
    wrong = 0
    for repository, file, make_feed in MODELS:
        with tempfile.TemporaryDirectory() as folder:
            cells = judge(Path(hf_hub_download(repository, file)), make_feed, Path(folder))
        print("|", " | ".join([f"{repository}, {Path(file).name}", *cells]), "|", flush=True)
        wrong += any(cell.startswith("WRONG") for cell in cells)
    print(f"{len(MODELS) - wrong} passed, {wrong} failed")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
