"""The shapes of onnxruntime's own operators against what it gives for them. usage: runtime.py GRAFT"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

sys.path.insert(0, str(Path(__file__).parents[1] / "lower"))
from round_trip import model_of, real, run, whole

i32, i64, f32 = np.int32, np.int64, np.float32
faults = []


def agrees(name, *inputs, domain="com.microsoft", **options):
    """A dim that the data decides has a name, and may be anything."""
    model = model_of(f"{domain}::{name}", inputs, **options)
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, Path(folder, "m.onnx"))
        values = json.loads(subprocess.check_output([sys.argv[1], "infer", Path(folder, "m.onnx"), "--json"]))["values"]
    for output, got in zip(model.graph.output, run(model, inputs[0]), strict=True):
        dims, kind = values[output.name]["shape"], values[output.name]["dtype"]
        fits = dims is not None and len(dims) == got.ndim and kind == got.dtype.name.replace("object", "string")
        if not fits or any(a != b and (isinstance(a, int) or "unknown" in a) for a, b in zip(dims, got.shape)):
            faults.append(f"{name} {output.name}: inferred {kind}{dims}, found {got.dtype}{list(got.shape)}")


image, rows, steps = real(2, 16, 5, 6), real(4, 6), real(2, 5, 8)
agrees("CDist", rows, real(3, 6), metric="euclidean")
agrees("ConvTransposeWithDynamicPads", image, real(16, 3, 3, 3), i64([1, 0, 1, 0]), strides=[2, 2])
agrees("CropAndResize", image, f32([[0, 0, 1, 1]] * 3), i32([0, 1, 0]), i32([2, 4]))
agrees("ExpandDims", rows, i32(-1))
agrees("GatherND", steps, i64([[0, 1]]))
agrees("GridSample", image, real(2, 3, 4, 2))
agrees("Inverse", real(2, 3, 3))
agrees("MatMulInteger16", whole(np.int16, 2, 3), whole(np.int16, 3, 4))
agrees("MaxpoolWithMask", image, np.ones(image.shape, i32), kernel_shape=[2, 2], strides=[2, 2])
agrees("MurmurHash3", i32([1, 2]))
agrees("MurmurHash3", i32([1, 2]), positive=0)
agrees("Pad", rows, i64([1, 0, 2, 3]))
agrees("Range", i64([1])[:1], i64(9), i64(3))
agrees("SampleOp", rows)
agrees("TransposeMatMul", rows, real(3, 6), transB=1)
agrees("Trilu", rows)
agrees("UnfoldTensor", steps, dim=1, size=2, step=2)
agrees("Unique", f32([1, 2, 1]), outputs=3)
agrees("WordConvEmbedding", i32([[1, 2, 3, 0]] * 2), real(5, 1, 2, 3), real(5), real(4, 3))
agrees("DynamicTimeWarping", rows)
agrees("NGramRepeatBlock", i64([[1, 2, 1]]), real(1, 5), ngram_size=2)
agrees("BifurcationDetector", i64([1, 5, 3]), i64([2]), i64([0]), outputs=2)
agrees("Tokenizer", np.array(["a b", "c"], object), mark=0, mincharnum=1, pad_value="#", separators=[" "])

agrees("CausalConvWithState", steps, real(5, 1, 3), outputs=2, dilation=2)
heads = {"q_num_heads": 2, "kv_num_heads": 1, "update_rule": "linear"}
agrees("LinearAttention", steps, real(2, 5, 4), real(2, 5, 3), outputs=2, **heads)
agrees("LinearAttentionGate", steps, real(8), real(8), steps, outputs=2)
agrees("GatedAdd", steps, steps, real(2, 5, 1))
agrees("GatedRMSNorm", steps, real(8), steps)
agrees("ScaledSiLU", steps)
agrees("BranchwiseRMSNorm", steps)
agrees("HyperConnectionPreMix", steps, real(2, 5))
agrees("HyperConnectionPreMix", rows, real(4, 2), num_branches=2)
agrees("HyperConnectionPostMix", steps, real(2, 8), real(2, 5))
agrees("EngramGate", image, image, real(2, 16, 6), real(5, 6), real(5, 6))
agrees("MoEGroupRouter", steps, real(8), n_group=2, topk_group=1, top_k=2)
hashing = {"max_ngram_size": 3, "n_head_per_ngram": 2, "pad_id": 0, "outputs": 2}
agrees("NGramHashMapping", i64([[1, 2, 3]]), i64([3, 5, 7]), i64([11, 13, 17, 19]), **hashing)
agrees("VarlenNGramHashMapping", i64([1, 2, 3]), i64([3, 5, 7]), i64([11, 13, 17, 19]), i32([0, 1, 3]), **hashing)
agrees("VarlenCausalConvWithState", rows, real(6, 1, 3), i32([0, 1, 4]), None, real(2, 6, 2), outputs=2)

blocked = {"domain": "com.microsoft.nchwc"}
agrees("Conv", image, real(32, 16, 3, 3), **blocked)
agrees("MaxPool", image, kernel_shape=[2, 2], **blocked)
agrees("GlobalAveragePool", image, **blocked)
agrees("Upsample", image, scales=[1, 1, 2, 3], **blocked)
agrees("ReorderInput", image, **blocked)
agrees("ReorderOutput", image, channels=12, channels_last=1, **blocked)

old = {"domain": "", "opset": 9}
agrees("Crop", image, border=[1, 2, 0, 1], **old)
agrees("Crop", image, border=[1, 2, 0, 0], scale=[2, 3], **old)
agrees("DynamicSlice", rows, i64([1]), i64([3]), i64([1]), **old)
agrees("ScaledTanh", rows, alpha=1.0, beta=1.0, **old)

print(*faults, sep="\n")
sys.exit(bool(faults))
