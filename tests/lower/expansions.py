"""Operators that lower through others give what onnxruntime gives for them. usage: expansions.py GRAFT"""

import numpy as np
from round_trip import expect, model_of, raised, real, run, whole

u8, i8, f32 = np.uint8, np.int8, np.float32
MS = "com.microsoft::"


def same(name, *inputs, **options):
    expect(None, name, *inputs, **options)


x, row = real(2, 3, 8), real(8)
for name in ("Gelu", "QuickGelu", "FastGelu"):
    same(MS + name, x)
for name in ("BiasGelu", "FastGelu"):
    same(MS + name, x, row)
expect([x + row + x], MS + "BiasAdd", x, row, x)
same("SimplifiedLayerNormalization", x, row, epsilon=0.1)
same(MS + "SkipLayerNormalization", x, real(2, 3, 8), row, real(8), real(8), outputs=["y", "", "", "sum"], epsilon=0.1)
same(MS + "SkipSimplifiedLayerNormalization", x, real(2, 3, 8), row, real(8), outputs=["y", "", "", "sum"])
same(MS + "FusedMatMul", x, real(2, 5, 8), transB=1, alpha=0.5)
same(MS + "FusedMatMul", real(4, 2, 3), real(4, 2, 5), transA=1, transBatchA=1, transBatchB=1)
same(MS + "FusedGemm", real(3, 4), real(5, 4), real(5), transB=1, activation="LeakyRelu", activation_alpha=0.2)
image, kernel = real(1, 2, 5, 5), real(3, 2, 3, 3)
for activation, numbers in (("Relu", []), ("Tanh", []), ("Clip", [0.0, 1.5]), ("HardSigmoid", [0.3, 0.4])):
    more = {"activation_params": numbers} if numbers else {}
    same(MS + "FusedConv", image, kernel, real(3), real(1, 3, 3, 3), activation=activation, **more)

same("ConvInteger", whole(u8, 1, 2, 5, 5), whole(u8, 3, 2, 3, 3), u8(7), u8(100), pads=[1, 1, 1, 1])
# These sums are past what float32 counts exactly.
same("ConvInteger", whole(u8, 1, 600, 3, 3) | u8(128), whole(u8, 2, 600, 3, 3) | u8(128))
scales = np.abs(real(3)) / 100 + f32(0.001)
weights = (
    f32(0.02),
    u8(120),
    whole(u8, 3, 2, 3, 3),
    scales,
    np.full(3, 128, u8),
    f32(0.1),
    u8(128),
    np.int32([5, -900, 70]),
)
same("QLinearConv", whole(u8, 1, 2, 5, 5), *weights, strides=[2, 2], pads=[1, 0, 1, 0])
same(MS + "QLinearConv", whole(u8, 1, 5, 5, 2), *weights, channels_last=1)
a, b = whole(u8, 4, 6), whole(u8, 6, 3)
same("QLinearMatMul", a, f32(0.02), u8(120), b, f32(0.013), u8(128), f32(0.11), u8(100))
same(MS + "QGemm", a, f32(0.02), u8(120), b.T, scales, np.full(3, 128, u8), np.int32([1, 2, 3]), transB=1, alpha=0.5)
same(MS + "QGemm", a, f32(0.02), u8(120), b, f32(0.013), u8(128), None, f32(0.11), u8(100))
same(MS + "MatMulIntegerToFloat", a, b, f32(0.02), scales, u8(120), np.full(3, 128, u8), real(3))
same(MS + "DynamicQuantizeMatMul", real(4, 6), b, f32(0.013), u8(128), real(3))

first, second, out = (f32(0.021), u8(120)), (whole(u8, 4, 6), f32(0.013), u8(90)), (f32(0.0317), u8(100))
for name in ("QLinearAdd", "QLinearMul"):
    same(MS + name, a, *first, *second, *out)
same(MS + "QLinearSigmoid", a, *first, f32(1 / 256), u8(0))
same(MS + "QLinearLeakyRelu", a, *first, *out, alpha=0.3)
same(MS + "QLinearWhere", a > 128, a, *first, *second, *out)
same(MS + "QLinearConcat", np.array(out[0]), out[1], a, *first, *second, axis=1)
for last in (0, 1):
    same(MS + "QLinearGlobalAveragePool", whole(u8, 2, 3, 4, 5), *first, *out, channels_last=last)
    same(MS + "QLinearAveragePool", whole(u8, 2, 3, 4, 5), *first, *out, kernel_shape=[2, 2], channels_last=last)
same(MS + "QuantizeLinear", x, *first)
same(MS + "DequantizeLinear", a, *first)
for bits in (4, 8):
    packed = whole(u8, 5, 3, 2 * bits)
    for zeros in (None, whole(u8, 5 * ((3 * bits + 7) // 8))):
        same(MS + "MatMulNBits", real(2, 40), packed, real(15), zeros, K=40, N=5, bits=bits, block_size=16)

same("STFT", real(2, 64, 1), np.int64(8), real(16))
same("STFT", real(2, 50, 1), np.int64(7), None, np.int64(20), onesided=0)
signal = real(1, 24, 2)
spectra = np.fft.fft(signal.view(np.complex64).reshape(1, 3, 8)).astype(np.complex64)
expect([spectra.view(f32).reshape(1, 3, 8, 2)], "STFT", signal, np.int64(8), None, np.int64(8), onesided=0)

# GE's shape functions refuse these as they stand.
same("Xor", a > 128, whole(u8, 6) > 128)
same("Expand", x, np.int64([1]))
same("PRelu", x, row)
same("AveragePool", real(1, 1, 2, 2), kernel_shape=[3, 3], strides=[3, 3], pads=[1, 1, 1, 1], ceil_mode=1)
for reduction in ("none", "mean"):
    same("NegativeLogLikelihoodLoss", x, whole(u8, 2, 8).astype(np.int64) % 3, real(3) + 3, reduction=reduction)

large = np.full((1, 2, 8), 60000, np.float16)
skipped = model_of(MS + "SkipLayerNormalization", (large, large * np.float16(row > 0), row.astype(np.float16)))
assert np.isfinite(run(raised(skipped), large)[0]).all()
