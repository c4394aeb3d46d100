"""Raised GE operators give what their definitions say. usage: raisings.py GRAFT"""

import numpy as np
from round_trip import expect, model_of, raised, real

i32, f32 = np.int32, np.float32


def gives(wanted, name, *inputs, **options):
    expect(
        [np.asarray(one) for one in (wanted if isinstance(wanted, list) else [wanted])],
        "ge::" + name,
        *inputs,
        **options,
    )


x, y, row = real(2, 3, 4), real(2, 3, 4), real(4)
gives(x + f32(1.5), "Adds", x, value=1.5)
gives(x * f32(1.5), "Muls", x, value=1.5)
gives(x + 2 * y, "Axpy", x, y, alpha=2.0)
gives((2 * x + 1) ** 2, "Power", x, power=2.0, scale=2.0, shift=1.0)
gives(1 / np.sqrt(x + 3), "Rsqrt", x + 3)
gives(x * x, "Square", x)
gives((x - y) ** 2, "SquaredDifference", x, y)
gives((x > 0.5).astype(f32), "Threshold", x, threshold=0.5)
gives(np.array([True, False, False]), "IsFinite", f32([1, np.inf, np.nan]))
gives(f32([0, 2]), "DivNoNan", f32([1, 4]), f32([0, 2]))
gives(i32([-4, 3, -4]), "FloorDiv", i32([-7, 7, 7]), i32([2, 2, -2]))
gives(np.where(y > 0, f32(9), x), "MaskedFill", x, y > 0, f32(9))
gives(x + row, "BiasAdd", x, row)
gives(x + row[:3, None], "BiasAdd", x, row[:3], data_format="NCHW")
gives(2 * x - y, "Eltwise", x, y, coeff=[2.0, -1.0])
gives(np.maximum(x, y), "Eltwise", x, y, mode=2)

gives(x.sum(1), "ReduceSumD", x, axes=[1])
gives((x * x).sum(2), "SquareSumV1", x, axis=[2])
gives((x > -1).all(1), "ReduceAll", x > -1, i32([1]))
gives((x > 1).any(1), "ReduceAnyD", x > 1, axes=[1])
gives(np.abs(x).sum(1), "LpNormV2", x, p=1.0, axes=[1])
mean, variance = x.mean(2, keepdims=True), x.var(2, keepdims=True)
normal = (x - mean) / np.sqrt(variance + f32(0.1)) * y + row
gives([normal, mean, variance], "LayerNorm", x, y, row, outputs=3, begin_norm_axis=-1, epsilon=0.1)
gives(np.exp(x) / np.exp(x).sum((1, 2), keepdims=True), "SoftmaxV2", x, axes=[1], need_fusion=1)
gives(x[0] @ y[0].T + row[:3], "MatMul", x[0], y[0].T, row[:3])

gives(np.broadcast_to(row, (2, 4)), "BroadcastTo", row, i32([2, 4]))
gives(np.concatenate([x, y], 1), "ConcatV2", x, y, i32(1))
gives(np.pad(x[0], [(1, 0), (0, 2)], constant_values=7), "PadV2", x[0], i32([[1, 0], [0, 2]]), f32([7]))
gives(np.pad(x[0], [(1, 0), (0, 2)], "reflect"), "MirrorPad", x[0], i32([[1, 0], [0, 2]]), mode="REFLECT")
gives(x[:, 1:, 1:3], "SliceD", x, offsets=[0, 1, 1], size=[-1, -1, 2])
gives(np.split(x, 2, 2), "SplitD", x, outputs=2, split_dim=2)
gives(x.transpose(2, 0, 1), "TransposeD", x, perm=[2, 0, 1])
gives(np.argwhere(x > 0), "Where", x > 0)
gives(x[:, None], "UnsqueezeV3", x, i32([1]))
gives(i32(3), "Rank", x)

image = real(1, 4, 4, 2)
cells = image.reshape(1, 2, 2, 2, 2, 2)
gives(cells.max((2, 4)), "MaxPool", image, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="VALID")
gives(cells.mean((2, 4)), "AvgPool", image, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="SAME")
gives(image.repeat(2, 3), "Resize", image, f32([]), f32([1, 1, 1, 1]), i32([1, 4, 4, 4]))
gives(image[:, [0, 0, 1, 2, 2, 3]], "ResizeNearestNeighborV2", image, i32([6, 4]), layout="NHWC")
gives(image.repeat(2, 3), "ResizeNearestNeighborV2", image, i32([4, 4]), layout="NCHW")

for name, inputs, options in (
    ("Resize", (image, f32([]), f32([1, 1, 2, 2])), {"mode": "bilinear"}),
    ("ReduceSum", (np.int8([1]), i32([0])), {}),
):
    with np.testing.assert_raises_regex(AssertionError, "would not be valid"):
        raised(model_of("ge::" + name, inputs, **options))
