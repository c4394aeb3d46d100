"""Does the jobs of someone who deploys published models. usage: deploying.py FOLDER [JOB...]

FOLDER is what exports.py wrote. Needs the package graft, huggingface_hub, onnxruntime and Linux. The
exit status is 1 if a job fails.
"""

import ctypes
import logging
import multiprocessing
import sys
import tempfile
from collections import Counter
from pathlib import Path

import graft
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

MIB = 2**20
M_MMAP_THRESHOLD = -3
SIZES = {
    "smollm2-cached/model.onnx": [
        {"batch_size": 1, "sequence_length": n, "past_sequence_length": 0} for n in (256, 1024)
    ],
    "whisper/encoder_model.onnx": [{"batch_size": n} for n in (1, 3)],
    "t5/encoder_model.onnx": [{"batch_size": 2, "encoder_sequence_length": n} for n in (384, 1024)],
    "wav2vec2/model.onnx": [{"batch_size": 1, "sequence_length": n} for n in (80000, 240000)],
    "detr/model.onnx": [{"batch_size": 1, "num_channels": 3, "height": n, "width": n} for n in (512, 800)],
    "dinov2/model.onnx": [{"batch_size": 1, "num_channels": 3, "height": n, "width": n} for n in (336, 560)],
}


def resident(member: str) -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split(member + ":")[1].split()[0])


def _measure(path: Path, sizes: dict[str, int], runs: int, frees_at_once: bool) -> tuple[int, int]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    if frees_at_once:
        options.enable_cpu_mem_arena = options.enable_mem_pattern = options.enable_mem_reuse = False
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 2**17)
    dims = {value.name: (graft.evaluate(value.shape, sizes), value.dtype) for value in graft.infer(path).inputs}
    Path("/proc/self/clear_refs").write_text("5")
    start = resident("VmRSS")
    session = onnxruntime.InferenceSession(path, options)
    loading, loaded = resident("VmHWM"), resident("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")
    for _ in range(runs):
        session.run(None, {name: np.ones(*kind) for name, kind in dims.items()})
    return max(loading, resident("VmHWM")) - start, resident("VmHWM") - loaded


def measured(path: Path, sizes: dict[str, int], runs: int, frees_at_once: bool = False) -> tuple[int, int]:
    """By how much a session with its runs, and the runs alone, raise the resident memory of a new process."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_measure, (path, sizes, runs, frees_at_once))


def memory(exports: Path, _: Path) -> bool:
    ratios = []
    for name, all_sizes in SIZES.items():
        for sizes in all_sizes:
            # What the heap gives back differs from process to process.
            least, *_, most = sorted(measured(exports / name, sizes, 2)[0] / MIB for _ in range(4))
            ratios.append(graft.cost(exports / name, bind=sizes, runtime="onnxruntime").runtime_bytes / MIB / most)
            print(
                f"{name} at {[*sizes.values()]}: {least:.0f} to {most:.0f} MiB; the estimate is {ratios[-1]:.2f} times"
            )
    return min(ratios) >= 1


def last_token(exports: Path, folder: Path) -> bool:
    whole = exports / "smollm2-int4/model.onnx"
    sizes = {"batch_size": 1, "sequence_length": 1024, "past_sequence_length": 0, "total_sequence_length": 1024}
    part = graft.extract(whole, to="logits[:, -1:]", keep_outputs=True, check=2, output=folder / "last.onnx").model
    before, after = (measured(path, sizes, 1)[1] for path in (whole, part))
    print(f"a run on 1,024 tokens takes {before / MIB:.0f} MiB, and {after / MIB:.0f} MiB for the last one's logits")
    return before - after > 1024 * 49152 * 4 / 2  # half of the logits


def tiles(exports: Path, folder: Path) -> bool:
    whole, sizes, budget = exports / "dinov2/model.onnx", SIZES["dinov2/model.onnx"][1], 40 * MIB
    tiled = graft.tile(whole, bind=sizes, max_memory=budget, loop=True, check=1, output=folder / "tiled.onnx").model
    before, after = (measured(path, sizes, 1, frees_at_once=True)[1] for path in (whole, tiled))
    print(f"DINOv2 takes {before / MIB:.0f} MiB, and {after / MIB:.0f} MiB in tiles")
    return after <= budget < before


def batches(exports: Path, folder: Path) -> bool:
    for name in "dinov2/model.onnx", "detr/model.onnx", "wav2vec2/model.onnx":
        sizes = {dim: min(size, 16000 if "wav" in name else 224) for dim, size in SIZES[name][0].items()}
        frozen = graft.simplify(exports / name, bind=sizes, output=folder / "frozen.onnx")
        print(name, str(graft.batch(frozen, check=1, output=folder / "batched.onnx")).splitlines()[-1])
    plain, quantized = (
        hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/model{kind}.onnx") for kind in ("", "_quantized")
    )
    return bool(graft.check(plain, independent="batch_size")) and not graft.check(quantized, independent="batch_size")


def branches(exports: Path, folder: Path) -> bool:
    texts = [
        str(graft.infer(exports / name / "decoder_model_merged.onnx", set={"use_cache_branch": cached})).splitlines()[
            -1
        ]
        for name in ("t5", "whisper")
        for cached in (False, True)
    ]
    print(*texts, sep="\n")
    return all(text.split()[0] == text.split()[2] for text in texts)


def stages(exports: Path, folder: Path) -> bool:
    source, sizes = (
        exports / "smollm2-cached/model.onnx",
        {"batch_size": 1, "sequence_length": 8, "past_sequence_length": 4},
    )
    parts = graft.extract(source, max_weights="256MiB", bind=sizes, check=1, output=folder / "stage.onnx").stages
    weights = [graft.cost(part).weight_bytes for part in parts]
    print("the stages have", *(f"{one / MIB:.0f}" for one in weights), "MiB of weights")
    return max(weights) <= 256 * MIB


def fusions(exports: Path, folder: Path) -> bool:
    from onnxruntime.transformers.optimizer import optimize_model

    def found(path: Path, kind: str) -> Counter[str]:
        nodes = optimize_model(str(path), kind, opt_level=0).model.graph.node
        return Counter(node.op_type for node in nodes if node.domain)

    sources = {exports / "t5/encoder_model.onnx": "t5", exports / "t5/decoder_model.onnx": "t5"}
    sources |= {exports / "smollm2-cached/model.onnx": "gpt2", exports / "whisper/encoder_model.onnx": "bart"}
    sources |= {Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")): "bert"}
    all_lost = Counter()
    for source, kind in sources.items():
        before = found(source, kind)
        all_lost += (lost := before - found(graft.simplify(source, output=folder / "simple.onnx"), kind))
        print(f"{source.parent.name}/{source.name} has {dict(before)}, and loses {dict(lost)}")
    return not all_lost


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    jobs = [
        job
        for job in (memory, last_token, tiles, batches, branches, stages, fusions)
        if job.__name__ in (sys.argv[2:] or [job.__name__])
    ]
    with tempfile.TemporaryDirectory() as scratch:
        failed = [job.__name__ for job in jobs if not job(Path(sys.argv[1]), Path(scratch))]
    sys.exit(f"failed: {failed}" if failed else 0)
