"""Ranks, types and windows that GE's operators do not take keep their values. usage: conversions.py GRAFT"""

import itertools

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from round_trip import expect, model_of, noise, raised, real, run, whole

i64, f32, f64 = np.int64, np.float32, np.float64


def same(name, *inputs, **options):
    expect(None, name, *inputs, **options)


def with_free_dims(model, first=0):
    for k, dim in enumerate(model.graph.input[0].type.tensor_type.shape.dim[first:]):
        dim.dim_param = f"d{k}"
    return model


def agree(model, back, x, optimized=False):
    [want], [got] = run(model, x), run(back, x, optimized)
    np.testing.assert_allclose(got, want, atol=2e-5, strict=True, err_msg=f"{model.graph.node[-1]} at {x.shape}")


def types_in(model):
    return {node.op_type for node in model.graph.node}


deep = (2, 1, 2, 1, 2, 3, 4)
for left, right in (((4,), (4,)), ((4,), (2, 4, 3)), ((2, 3, 4), (4,)), (deep, (3, 1, 4, 2)), (deep, (4,))):
    same("MatMul", real(*left), real(*right))
same("MatMulInteger", whole(np.uint8, 4), whole(np.uint8, 4, 3), np.uint8(3))
shapes = ((4,), (4, 4), (2, 4, 4))
for other, operands in itertools.product(shapes, (["x0", "x1"], ["x1", "x0"])):
    of_any_rank = model_of("MatMul", (real(4), real(*other)))
    of_any_rank.graph.node[0].input[:] = operands
    of_any_rank.graph.input[0].type.tensor_type.ClearField("shape")
    for dims in shapes:
        agree(of_any_rank, raised(of_any_rank), real(*dims))

for kind in (np.int8, np.uint8, np.int16, np.uint16, np.uint32, np.uint64):
    top = np.iinfo(kind).max
    numbers = np.concatenate([np.array([1, 2, 3, top // 2, top // 2 + 1, top - 1, top], kind), whole(kind, 9) | 1])
    a, b = np.append(numbers, kind(0))[:, None], numbers[numbers != -1]
    wanted = {"Add": a + b, "Sub": a - b, "Mul": a * b, "Equal": a == b, "Mod": a % b}
    wanted |= {"Max": np.maximum(a, b), "Min": np.minimum(a, b), "Div": (a - np.fmod(a, b)) // b}
    for name in wanted if kind not in (np.int8, np.uint8) else ["Mod"]:
        expect([wanted[name]], name, a, b)
    expect([np.fmod(a, b)], "Mod", a, b, fmod=1)

for truths in (real(4, 3) > 0, np.zeros((2, 0), bool)):
    expect([truths.any(1)], "ReduceMax", truths, i64([1]), keepdims=0)
    expect([truths.all(1)], "ReduceMin", truths, i64([1]), keepdims=0)
far = f64([[1000, 1001], [-np.inf, -np.inf], [-np.inf, 2], [np.inf, 0]])
for keep in (0, 1):
    [got] = run(raised(model_of("ReduceLogSumExp", (far, i64([1])), keepdims=keep)), far)
    np.testing.assert_allclose(got, np.logaddexp.reduce(far, 1, keepdims=bool(keep)), rtol=1e-14, strict=True)
for equation, *shapes in (
    ("bij,bjk->bik", (2, 3, 4), (2, 4, 5)),
    ("...ii->...i", (2, 3, 3)),
    ("iji", (3, 2, 3)),
    ("ji", (2, 3)),
    ("i,i", (4,), (4,)),
    ("...a,...b,c->c...ba", (2, 1, 3), (4, 2), (5,)),
):
    operands = [real(*dims).astype(f64) for dims in shapes]
    expect([np.einsum(equation, *operands)], "Einsum", *operands, equation=equation)
same("AffineGrid", real(2, 2, 3), i64([2, 1, 3, 4]))

nibbles = model_of("Mul", (real(5), real(5)))
nibbles.graph.initializer[0].CopyFrom(helper.make_tensor("packed", TensorProto.INT4, [5], [-8, -1, 0, 7, 3]))
nibbles.graph.initializer.append(numpy_helper.from_array(f32(0.5), "scale"))
nibbles.graph.node.insert(0, helper.make_node("DequantizeLinear", ["packed", "scale"], ["x1"]))
agree(nibbles, raised(nibbles), real(5))

for _ in range(40):
    count, groups = int(noise.integers(1, 4)), int(noise.integers(1, 3))
    kernel, strides, dilations = noise.integers(1, (5, 4, 3), (count, 3)).T
    options = {
        "strides": strides,
        "dilations": dilations,
        "pads": noise.integers(0, 3, 2 * count),
        "output_padding": noise.integers(0, strides),
    }
    inputs = (real(2, 2 * groups, *[5] * count), real(2 * groups, 3, *kernel), real(3 * groups))
    model = with_free_dims(model_of("ConvTranspose", inputs, group=groups, **options), 2)
    back = raised(model)
    assert "ConvTranspose" not in types_in(back)
    agree(model, back, real(2, 2 * groups, *noise.integers(5, 8, count)))
same("ConvTranspose", real(1, 2, 3, 4), real(2, 3, 4, 4), strides=[2, 2], pads=[1, 1, 1, 1])
same("ConvTranspose", real(1, 2, 3, 4), real(2, 3, 3, 3), strides=[2, 2], auto_pad="SAME_LOWER")
same("ConvTranspose", real(1, 2, 3, 3), real(2, 3, 3, 3), strides=[3, 2], output_shape=[10, 8])

# Windows of 4 cells overhang the short inputs. With 16 channels onnxruntime's optimizations choose other kernels.
pools = [("LpPool", {}), ("MaxPool", {})] + [("AveragePool", {"count_include_pad": k}) for k in (0, 1)]
for (name, options), opset, pads, ceil in itertools.product(pools, (18, 21), ([0] * 4, [1, 0, 0, 1]), (0, 1)):
    window = {"kernel_shape": [4, 4], "strides": [3, 3], "pads": pads, "ceil_mode": ceil, "opset": opset}
    model = with_free_dims(model_of(name, (real(1, 16, 2, 2),), **window, **options), 2)
    back = raised(model)
    for dims in ((2, 2), (2, 7), (3, 4), (8, 9)):
        agree(model, back, real(1, 16, *dims))
        if opset == 18 and not ceil:
            agree(model, back, real(1, 16, *dims), optimized=True)
    same(name, real(1, 2, 2, 3), **window, **options)
for ceil in (0, 1):
    norms = with_free_dims(model_of("LpPool", [real(1, 2, 9)], kernel_shape=[7], strides=[2], ceil_mode=ceil), 2)
    for failing in (norms, raised(norms)):
        with np.testing.assert_raises_regex(Exception, "Non-zero status"):
            run(failing, real(1, 2, 1))
same("LpPool", real(1, 2, 3), kernel_shape=[3], strides=[3], dilations=[2])
# Against aliasing, onnxruntime copies a dim that keeps its size.
same("Resize", real(1, 2, 3, 8), None, np.float32([1, 1, 1.25, 0.5]), mode="linear", antialias=1, opset=18)
# The second position lies within a rounding of a tie.
fitting = {"axes": [0, 1], "keep_aspect_ratio_policy": "not_larger", "coordinate_transformation_mode": "asymmetric"}
same("Resize", real(5, 13), None, None, i64([7, 2]), nearest_mode="round_prefer_ceil", **fitting)
# These windows step over the whole input.
same("MaxPool", real(1, 2, 2), kernel_shape=[2], dilations=[3], pads=[1, 1])
quantized = (whole(np.uint8, 1, 3, 2, 2), f32(0.021), np.uint8(120), f32(0.0317), np.uint8(100))
for counts in (0, 1):
    same("com.microsoft::QLinearAveragePool", *quantized, kernel_shape=[3, 3], strides=[3, 3], count_include_pad=counts)

# An ONNX model keeps its opset, so what is added to it is spelled as that opset wants it.
x, row = real(2, 3, 8), real(8)
normal = (x - x.mean(2, keepdims=True)) / np.sqrt(x.var(2, keepdims=True) + f32(0.1)) * row + row
for opset in (11, 17, 21, 23):
    mixed = model_of("ge::LayerNorm", (x, row, row), ["y"], opset, begin_norm_axis=-1, epsilon=0.1)
    mixed.graph.node.append(helper.make_node("Softmax", ["y"], ["z"]))
    mixed.graph.output[0].name = "z"
    [got] = run(raised(mixed, through_ge=False), x)
    np.testing.assert_allclose(got, run(model_of("Softmax", [normal], opset=opset), normal)[0], atol=1e-5)
