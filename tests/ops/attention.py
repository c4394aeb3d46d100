"""The shapes, guards and memory of attention against onnxruntime. usage: attention.py GRAFT"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper

sys.path.insert(0, str(Path(__file__).parents[1] / "lower"))
from round_trip import model_of, real, run

ort.set_default_logger_severity(4)
i32, i64 = np.int32, np.int64
faults = []


def ask(model, verb, *arguments):
    """The command's JSON, or None if it refuses. OUT stands for a file, whose model is then the member `written`."""
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "m.onnx"), Path(folder, "out.onnx")
        onnx.save(model, source)
        words = [out if word == "OUT" else word for word in arguments]
        done = subprocess.run([sys.argv[1], verb, source, *words, "--json"], capture_output=True)
        assert done.returncode in (0, 1), done.stderr
        return None if done.returncode else json.loads(done.stdout) | {"written": out.exists() and onnx.load(out)}


def agrees(name, *inputs, **options):
    """graft refuses the node where onnxruntime does, and otherwise knows its shapes and its memory."""
    model = model_of(f"com.microsoft::{name}", inputs, **options)
    try:
        wanted = [list(output.shape) for output in run(model, inputs[0])]
    except Exception as error:
        wanted = str(error)
    said = ask(model, "infer")
    found = said and [said["values"][output.name]["shape"] for output in model.graph.output]
    case = f"{name}{[getattr(one, 'shape', None) for one in inputs]} {options}"
    if found != (None if isinstance(wanted, str) else wanted):
        faults.append(f"{case}: inferred {found}, found {wanted}")
    elif found and (not ask(model, "check") or ask(model, "cost")["peak_bytes"] is None):
        faults.append(f"{case}: check refuses it, or its peak is unknown")


def grouped(seq=2, past=4, total=6, batch=1, keys=None, size=16, cache=None, table=None, more=(), **options):
    key = real(batch, seq if keys is None else keys, 2 * size)
    cache = real(batch, 2, past, size) if cache is None and past is not None else cache
    angles = real(*table) if table else None
    inputs = [real(batch, seq, 4 * size), key, key, cache, cache, i32([total - 1] * batch), i32(total), angles, angles]
    attributes = {"num_heads": 4, "kv_num_heads": 2, "outputs": 3, "do_rotary": int(bool(table))} | options
    agrees("GroupQueryAttention", *inputs, *more, **attributes)


for batch, seq, past, total in [
    *[(1, 2, 4, total) for total in range(9)],
    *[(2, seq, 4, total) for seq, total in [(1, 5), (2, 6), (2, 2)]],
    *[(1, 2, None, total) for total in (1, 2, 6)],
]:
    grouped(seq, past, total, batch)
for keys, past, total in [(0, 4, 4), (1, 4, 5), (3, 4, 7), (3, None, 3)]:
    grouped(keys=keys, past=past, total=total)
for size, table in [(8, None), (12, None), (8, (8, 4)), (16, (6, 8)), (16, (5, 8)), (16, (8, 16)), (32, (8, 8))]:
    grouped(size=size, table=table)
for dims in [(1, 2, 4, 8), (2, 2, 4, 16), (1, 1, 4, 16)]:
    grouped(cache=real(*dims))
for dims in [(1, 1, 2, 6), (1, 4, 2, 7), (1, 2, 2, 6), (1, 4, 1, 6), (2, 6)]:
    grouped(more=[None, real(*dims)])
for positions in (1, 2, 3):
    grouped(table=(8, 8), more=[np.zeros((1, positions), i64)])
for past, table in [(4, None), (3, None), (None, None), (4, (8, 8)), (8, (20, 8))]:
    grouped(past=past, total=20, table=table, sliding_window_cache=1, local_window_size=4)
grouped(do_rotary=1)
grouped(more=[None, None, real(3)])
grouped(past=9, outputs=4, qk_output=1)
grouped(batch=2, past=9, total=9, more=[*[None] * 7, i32([2, 2])])
quantized = {"k_quant_type": "PER_TENSOR", "v_quant_type": "PER_TENSOR", "more": [*[None] * 3, real(1), real(1)]}
grouped(cache=np.zeros((1, 2, 4, 16), np.int8), kv_cache_bit_width=8, **quantized)
grouped(cache=np.zeros((1, 2, 4, 8), np.uint8), kv_cache_bit_width=4, **quantized)

query, key, cache = real(2, 3, 8), real(2, 5, 8), real(2, 2, 4, 4)
for dims in [(2,), (3,), (4,), (8,), (2, 5), (2, 9), (2, 1), (1, 1), (1, 5), (2, 3, 5), (2, 5, 5), (2, 3, 9)]:
    mask = np.ones(dims, i32)
    agrees("MultiHeadAttention", query, key, key, None, mask, num_heads=2)
    agrees("MultiHeadAttention", query, key, key, None, mask, None, cache, cache, num_heads=2, outputs=3)
    agrees("Attention", key, real(8, 24), real(24), mask, num_heads=2)
    agrees("Attention", key, real(8, 24), real(24), mask, real(2, 2, 2, 4, 4), num_heads=2, outputs=2)
for dims in [(1, 1, 3, 5), (2, 2, 1, 5), (2, 2, 3, 6), (3, 2, 3, 5)]:
    agrees("MultiHeadAttention", query, key, key, None, None, real(*dims), num_heads=2)
for keys, values, bias in [(cache, cache, None), (key[:1], key[:1], None), (key, real(2, 4, 8), None)]:
    agrees("MultiHeadAttention", query, keys, values, bias, num_heads=2, outputs=3)
for width in (22, 24):
    agrees("MultiHeadAttention", query, key, real(2, 5, 6), real(width), num_heads=2)
    agrees("Attention", key, real(8, width), real(width), num_heads=2)
    agrees("Attention", key, real(8, width), real(width), num_heads=2, qkv_hidden_sizes=[8, 8, 6])
agrees("MultiHeadAttention", query, key, key, num_heads=3)
agrees("MultiHeadAttention", query, cache, cache, real(24), np.ones((2, 4), i32), num_heads=2)
agrees("MultiHeadAttention", query[:, :1], key[:, :1], key[:, :1], None, None, None, cache, cache, num_heads=2)

for length, width, positions in [(3, 4, (1, 3)), (12, 4, (1, 12)), (3, 4, (1, 2)), (3, 5, (1, 3)), (3, 4, (2, 3))]:
    x, table = real(1, 2, length, 8), real(9, width)
    agrees("RotaryEmbedding", x, np.zeros(positions, i64), table, table)
    agrees("MRotaryEmbedding", x, np.zeros((3, *positions), i64), table, table, mrope_section=[2, 1, 1])

for queries, keys, values, heads in [
    (2, 2, 12, 2),
    (2, 2, 12, 4),
    (4, 2, 12, 2),
    (4, 1, 12, 2),
    (2, 3, 12, 2),
    (2, 2, 5, 2),
]:
    inputs = real(1, 3, 4 * queries), real(1, 3, 4 * keys), real(1, 3, values), None, real(1, 3, heads), real(1, 3, 1)
    agrees("LinearAttention", *inputs, q_num_heads=queries, kv_num_heads=heads, outputs=2)
gates, state = [None, real(5, 4), real(5, 4)], real(1, 4, 3, 8)
agrees("GatedDeltaNet", real(5, 2, 8), real(5, 2, 8), real(5, 4, 3), *gates, state, outputs=2)
agrees("GatedDeltaNet", real(5, 2, 8), real(5, 2, 8), real(5, 4, 3), i32([0, 2, 5]), *gates[1:], outputs=2)
agrees("GatedDeltaNet", real(5, 44), None, None, *gates, state, outputs=2)
agrees("MoE", real(2, 3, 8), real(6, 4), real(4, 16, 8), None, real(4, 8, 16), k=2)


def symbolic(model, *dims):
    model.graph.input[0].CopyFrom(helper.make_tensor_value_info("x0", onnx.TensorProto.FLOAT, dims))
    return model


def status(name):
    return 1024 * int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def holds_peak(name, *inputs, **options):
    """A run takes no more than the peak, and more than half of it."""
    model, settings = model_of(name, inputs, **options), ort.SessionOptions()
    settings.enable_cpu_mem_arena, settings.intra_op_num_threads = False, 1
    session = ort.InferenceSession(model.SerializeToString(), settings)
    Path("/proc/self/clear_refs").write_text("5")  # which resets the high-water mark
    before = status("VmRSS")
    session.run(None, {"x0": inputs[0]})
    taken, peak = status("VmHWM") - before, ask(model, "cost")["peak_bytes"]
    if not peak / 2 < taken < peak * 1.1:
        faults.append(f"{name} {options}: the peak is {peak}, and a run takes {taken}")


x, heads = real(1, 3072, 32), real(1, 2, 3072, 16)
if Path("/proc/self/clear_refs").exists():
    holds_peak("com.microsoft::Attention", x, real(32, 96), real(96), num_heads=2, unidirectional=1)
    holds_peak("com.microsoft::MultiHeadAttention", x, x, x, num_heads=2, outputs=3)
    lengths = [None, None, i32([3071]), i32(3072)]
    holds_peak("com.microsoft::GroupQueryAttention", x, x, x, *lengths, num_heads=2, kv_num_heads=2, softcap=3.0)
    holds_peak("Attention", heads, heads, heads, opset=24, is_causal=1)
    holds_peak("Attention", *[heads.astype(np.float16)] * 3, opset=24)

# No budget is met by leaving out the scores, or an operator that graft cannot see into.
fused = model_of("com.microsoft::Attention", [x, real(32, 96), real(96)], num_heads=2)
assert ask(fused, "tile", "--max-memory=4MiB", "-o", "OUT") is None
assert ask(fused, "tile", "--max-memory=80MiB", "-o", "OUT")["after"]["peak_bytes"] > 2 * 3072 * 3072 * 4
opaque = model_of("acme::Opaque", [x])
opaque.graph.output[0].CopyFrom(helper.make_tensor_value_info("y0", onnx.TensorProto.FLOAT, [1, "n", 32]))
assert ask(symbolic(opaque, 1, "n", 32), "cost")["peak_bytes"] is None
assert ask(opaque, "cost", "--largest=n", "--max-memory=1GiB") is None
assert ask(opaque, "tile", "--along=n", "--assume=n <= 8", "--max-memory=1GiB", "-o", "OUT") is None

# The rotary table ends before the memory does, and the mask is as long as the prompt.
prompt = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1]>
    g (float[1, n, 64] x, int64[1, m] mask, int32[1] last, float[128, 8] table) => (float[1, n, 32] y) {
        size = Shape<start=1>(mask)
        total = Cast<to=6>(size)
        y = com.microsoft.GroupQueryAttention<num_heads=2, kv_num_heads=1>(x, "", "", "", "", last, total, table, table)
    }""")
assert ask(prompt, "cost", "--largest=n", "--max-memory=900GiB")["largest"] == {"n": 128}
assert ask(prompt, "cost", "--largest=n", "--max-memory=64KiB")["largest"]["n"] < 128

# A window moves with the query, so a piece of the queries alone would see other keys.
for window in ("left_window_size=2", "right_window_size=1", "left_window_size=2, is_causal=1"):
    text = f"(float[1, 2, s, 4] x0) => (float[1, 2, s, 4] y) {{ r = Relu(x0) a = Attention<{window}>(r, x0, x0) y = Relu(a) }}"
    model, x = onnx.parser.parse_model(f'<ir_version: 12, opset_import: ["": 25]> g {text}'), real(1, 2, 29, 4)
    tiled = ask(model, "tile", "--along=s", "--piece=8", "-o", "OUT")["written"]
    np.testing.assert_allclose(run(tiled, x)[0], run(model, x)[0], atol=1e-6)
    [[first, end]] = ask(model, "slice", "--value=y", "--axis=2", "--range=9:11", "--bind=s=29")["inputs"]["x0"][2:3]
    moved = [
        row
        for row in range(29)
        if (run(model, x + (np.arange(29) == row)[:, None])[0] != run(model, x)[0])[0, :, 9:11].any()
    ]
    assert (first, end) == (moved[0], moved[-1] + 1), window

print(*faults, sep="\n")
sys.exit(bool(faults))
