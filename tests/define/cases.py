"""Nodes with every attribute varied, for each operator that has a definition."""

import dataclasses
import itertools

import numpy as np
from onnx import TensorProto, helper

random = np.random.default_rng(1)


@dataclasses.dataclass
class Case:
    operator: str
    inputs: list  # arrays, and None for an input that is left out
    attributes: dict
    outputs: int
    opset: int
    domain: str
    rounds: bool = False  # whether its result depends on roundings, so that only folding is held against the runtime


def reals(*dims, least=-2.0, most=2.0):
    return random.uniform(least, most, dims).astype(np.float32)


def positives(*dims):
    return reals(*dims, least=0.2)


def integers(*dims, least=-5, most=5, dtype=np.int64):
    return random.integers(least, most + 1, dims).astype(dtype)


def bools(*dims):
    return random.random(dims) < 0.6


def sizes(*numbers):
    return np.array(numbers, np.int64)


def real(number):
    return np.array(number, np.float32)


def vary(operator, *inputs, outputs=1, opset=23, domain="", **choices):
    """A case for each combination of the choices. None leaves an attribute out."""
    for values in itertools.product(*choices.values()):
        attributes = {name: value for name, value in zip(choices, values, strict=True) if value is not None}
        yield Case(operator, list(inputs), attributes, outputs, opset, domain)


def elementwise():
    for name in """Abs Asinh Atan Ceil Cos Cosh Erf Exp Floor HardSwish Identity Mish Neg Reciprocal Relu Round Sigmoid
    Sign Sin Sinh Softplus Softsign Tan Tanh""".split():
        yield from vary(name, reals(3, 4))
    for name in ("Acos", "Asin", "Atanh"):
        yield from vary(name, reals(5, least=-0.9, most=0.9))
    for name in ("Acosh", "Log", "Sqrt"):
        yield from vary(name, reals(5, least=1.1))
    for name in ("Celu", "Elu", "LeakyRelu", "ThresholdedRelu"):
        yield from vary(name, reals(9), opset=21, alpha=[None, 0.3])
    yield from vary("Swish", reals(9), opset=24, alpha=[None, 0.3])
    yield from vary("Selu", reals(9), alpha=[None, 0.3], gamma=[None, 2.0])
    yield from vary("HardSigmoid", reals(9), alpha=[None, 0.7], beta=[None, 0.1])
    yield from vary("Shrink", reals(9), bias=[None, 0.3], lambd=[None, 1.0])
    yield from vary("Gelu", reals(9), approximate=[None, "tanh"])
    odd = np.array([1, np.inf, -np.inf, np.nan], np.float32)
    yield from vary("IsInf", odd, detect_negative=[None, 0], detect_positive=[None, 0])
    yield from vary("IsNaN", odd)
    yield from vary("Clip", reals(9), opset=10, min=[None, -0.5], max=[None, 0.5])
    for bounds in ([real(-1), real(1)], [None, real(1)], [real(1), real(-1)]):
        yield from vary("Clip", reals(9), *bounds)
    yield from vary("Dropout", reals(4), outputs=2, seed=[None, 1])
    yield from vary("Not", bools(6))
    yield from vary("BitwiseNot", integers(6, least=0, dtype=np.uint8))
    for name in "Add Sub Mul Div Equal Greater GreaterOrEqual Less LessOrEqual Max Min".split():
        yield from vary(name, reals(2, 1, 4), positives(3, 1))
        yield from vary(name, integers(3, 4, dtype=np.int32), integers(4, least=1, dtype=np.int32))
    for name in ("Sum", "Mean", "Max", "Min"):
        yield from vary(name, reals(2, 1), reals(3), reals(2, 3))
    for name in ("And", "Or", "Xor"):
        yield from vary(name, bools(3, 4), bools(4))
    for name in ("BitwiseAnd", "BitwiseOr", "BitwiseXor"):
        yield from vary(name, integers(3, 4), integers(4))
    shifted, by = integers(6, least=0, most=255, dtype=np.uint8), integers(6, least=0, dtype=np.uint8)
    yield from vary("BitShift", shifted, by, direction=["LEFT", "RIGHT"])
    yield from vary("Mod", integers(12), np.array([3, -3] * 6), fmod=[None, 1])
    yield from vary("Mod", reals(6), reals(6), fmod=[1])
    yield from vary("Pow", positives(3, 2), reals(2))
    yield from vary("Pow", reals(3, 2), integers(2, least=0))
    yield from vary("Pow", integers(3, 2), integers(2, least=0))
    yield from vary("PRelu", reals(2, 3, 4), reals(3, 1))
    yield from vary("Where", bools(3, 1), reals(4), reals(3, 4))
    yield from vary("Affine", reals(5), opset=9, alpha=[2.0, 1.0], beta=[0.5, 0.0])
    yield from vary("ScaledTanh", reals(5), opset=9, alpha=[2.0, 1.0], beta=[0.5, 3.0])
    yield from vary("ParametricSoftplus", reals(5), opset=9, alpha=[2.0, 1.0], beta=[0.5, 3.0])
    yield from vary("ImageScaler", reals(1, 2, 2, 2), opset=9, scale=[2.0, 1.0], bias=[[1.0, 2.0], [0.0, 0.5]])
    for name in ("Gelu", "FastGelu"):
        yield from vary(name, reals(9), domain="com.microsoft")
    for name in ("BiasGelu", "FastGelu"):
        yield from vary(name, reals(2, 4), reals(4), domain="com.microsoft")
    yield from vary("QuickGelu", reals(9), domain="com.microsoft", alpha=[None, 1.0])


def casts():
    kinds = [TensorProto.INT32, TensorProto.BOOL, TensorProto.FLOAT16, TensorProto.DOUBLE, TensorProto.INT8]
    for source in (reals(9) * 20, integers(9) * 100, bools(9)):
        yield from vary("Cast", source, to=kinds)
    yield from vary("CastLike", reals(9) * 9, integers(1))
    for stored in (np.int8, np.uint8, np.int16):
        zero = lambda *dims: integers(*dims, least=0, dtype=stored)  # noqa: E731, B023
        for name, x in (("QuantizeLinear", reals(4, 4) * 90), ("DequantizeLinear", zero(4, 4) * 9)):
            yield from vary(name, x, real(0.7), zero(), opset=21)
            yield from vary(name, x, positives(4), zero(4), opset=21, axis=[None, 0])
            yield from vary(name, x, positives(4, 2), zero(4, 2), opset=21, block_size=[2, 3])
    yield from vary("QuantizeLinear", reals(9) * 90, real(0.7), opset=21, output_dtype=[None, TensorProto.INT8])
    yield from vary("DynamicQuantizeLinear", reals(3, 4), outputs=3)


def movement():
    x = reals(2, 3, 4)
    yield from vary("Reshape", x, sizes(4, -1, 2), allowzero=[None, 1])
    yield from vary("Reshape", x, sizes(0, 1, 12))
    yield from vary("Flatten", x, axis=[None, 0, -1])
    yield from vary("Squeeze", reals(1, 3, 1), sizes(2))
    yield from vary("Unsqueeze", x, sizes(0, -1))
    yield from vary("Transpose", x, perm=[None, [1, 2, 0]])
    yield from vary("Expand", reals(3, 1), sizes(2, 1, 4))
    yield from vary("Tile", x, sizes(2, 1, 3))
    yield from vary("DepthToSpace", reals(1, 36, 2, 3), blocksize=[2, 3], mode=[None, "CRD"])
    yield from vary("SpaceToDepth", reals(1, 2, 6, 12), blocksize=[2, 3])
    yield from vary("Concat", reals(2, 2), reals(2, 2), reals(2, 2), axis=[0, -1])
    yield from vary("Concat", reals(1, 2), reals(0, 2), reals(3, 2), axis=[0])
    yield from vary("Split", reals(5, 5), sizes(1, 4), outputs=2, axis=[None, 1])
    yield from vary("Split", reals(5, 5), outputs=3, num_outputs=[3])
    for start, end, step in ((1, 9, 2), (-1, -9, -1), (3, 0, -2), (2, 2, 1)):
        yield from vary("Slice", x, sizes(start), sizes(end), sizes(-1), sizes(step))
    for pads in (sizes(0, 1, 2, 1, 2, 0), sizes(0, -1, 2, 0, 1, -1), sizes(0, 0, 3, 0, 0, 3)):
        yield from vary("Pad", reals(2, 4, 5), pads, real(7), mode=[None, "edge", "reflect", "wrap"])
    yield from vary("Pad", x, opset=10, pads=[[0, 1, 0, 0, 0, 2]], value=[None, 2.0])
    yield from vary("CenterCropPad", reals(3, 6), sizes(6, 3), axes=[None, [1, 0]])
    yield from vary("Crop", reals(1, 1, 5, 6), opset=9, border=[[1, 2, 0, 1], [0, 0, 1, 1]], scale=[None, [2, 2]])
    for diagonal in (None, np.array(1), np.array(-2)):
        yield from vary("Trilu", x, diagonal, upper=[None, 0])
    yield from vary("Gather", x, integers(2, 2, least=-2, most=1), axis=[None, 1, -1])
    yield from vary("GatherElements", x, integers(2, 2, 3, least=-2, most=1), axis=[None, 2])
    yield from vary("GatherND", x, integers(2, 3, 2, least=-2, most=1), batch_dims=[None, 1])
    merges = [None, "add", "mul", "max", "min"]
    yield from vary(
        "ScatterElements", reals(3, 3), sizes(1, -1, 0, 1).reshape(2, 2), reals(2, 2), axis=[None, 1], reduction=merges
    )
    yield from vary("Scatter", reals(3, 3), sizes(1, 2, 0, 1).reshape(2, 2), reals(2, 2), opset=10, axis=[None, 1])
    yield from vary("ScatterND", x, sizes(1, -1, 0, 1).reshape(2, 2), reals(2, 4), reduction=merges)
    yield from vary("ScatterND", x, sizes(1, 1).reshape(2, 1), reals(2, 3, 4), reduction=merges[1:])
    yield from vary(
        "TensorScatter",
        reals(2, 4, 4, 2),
        reals(2, 4, 2, 2),
        sizes(1, 2),
        opset=24,
        axis=[None],
        mode=[None, "circular"],
    )
    yield from vary(
        "TensorScatter", reals(2, 4, 2, 2), reals(2, 3, 2, 2), sizes(3, 0), opset=24, axis=[1], mode=["circular"]
    )
    yield from vary("OneHot", integers(2, 3), np.array(4), reals(2), axis=[None, 0])
    yield from vary("ReverseSequence", reals(3, 3, 2), sizes(1, 3, 2))
    yield from vary("ReverseSequence", reals(3, 3, 2), sizes(1, 3, 2), batch_axis=[0], time_axis=[1])


def generators():
    yield from vary("Constant", value_ints=[[3, 1, 4], [2, 4, 6]])
    yield from vary("ConstantOfShape", sizes(2, 3), value=[None, helper.make_tensor("v", TensorProto.INT32, [1], [7])])
    yield from vary("EyeLike", reals(3, 4), k=[None, 1, -1], dtype=[None, TensorProto.INT64])
    yield from vary("Range", real(1), real(-2), real(-0.5))
    yield from vary("Range", np.array(2), np.array(11), np.array(3))
    yield from vary("Shape", reals(2, 3, 5), start=[None, 1], end=[None, -1])
    yield from vary("Size", reals(2, 3))
    for name in ("HannWindow", "HammingWindow", "BlackmanWindow"):
        yield from vary(name, np.array(8), periodic=[None, 0], output_datatype=[None, TensorProto.DOUBLE])


def reductions():
    x = positives(2, 3, 4)
    for name in "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare".split():
        for axes in (sizes(1), sizes(0, -1), None):
            yield from vary(f"Reduce{name}", x, axes, keepdims=[None, 0], noop_with_empty_axes=[None, 1])
    ties = integers(3, 6, least=0, most=1).astype(np.float32)
    for name in ("ArgMax", "ArgMin"):
        yield from vary(name, ties, axis=[None, 1], keepdims=[None, 0], select_last_index=[None, 1])
    for name, opset in (("CumSum", 23), ("CumProd", 26)):
        yield from vary(name, x, np.array(-2), opset=opset, exclusive=[None, 1], reverse=[None, 1])
    for name, opset in itertools.product(("Softmax", "LogSoftmax", "Hardmax"), (11, 23)):
        yield from vary(name, x, opset=opset, axis=[None, 0, 1])
    for name in ("GlobalAveragePool", "GlobalMaxPool"):
        yield from vary(name, reals(2, 3, 4, 2))
    yield from vary("GlobalLpPool", reals(2, 3, 4), opset=21, p=[None, 3])
    scores, labels = reals(3, 4, 2), integers(3, 2, least=0, most=3)
    for weights in (None, positives(4)):
        choices = {"reduction": [None, "sum", "none"], "ignore_index": [None, 1]}
        yield from vary("NegativeLogLikelihoodLoss", scores, labels, weights, opset=21, **choices)
        yield from vary("SoftmaxCrossEntropyLoss", scores, labels, weights, outputs=2, **choices)


def normalizations():
    x, epsilon = reals(2, 4, 3), [None, 0.1]
    by_channel = [reals(4), reals(4), reals(4), positives(4)]
    yield from vary("BatchNormalization", x, *by_channel, epsilon=epsilon)
    yield from vary("BatchNormalization", x, *by_channel, outputs=3, training_mode=[1], momentum=[None, 0.5])
    yield from vary("InstanceNormalization", x, *by_channel[:2], epsilon=epsilon)
    yield from vary("GroupNormalization", x, *by_channel[:2], opset=21, num_groups=[1, 2, 4], epsilon=epsilon)
    yield from vary("LayerNormalization", x, reals(3), reals(3), outputs=3, epsilon=epsilon)
    yield from vary("LayerNormalization", x, reals(4, 3), axis=[1])
    yield from vary("RMSNormalization", x, reals(3), epsilon=epsilon)
    yield from vary("RMSNormalization", x, reals(4, 3), axis=[1])
    yield from vary("LpNormalization", x, opset=21, axis=[None, 1], p=[None, 1])
    yield from vary("MeanVarianceNormalization", reals(2, 3, 2, 2), axes=[None, [1, 2]])
    yield from vary("LRN", reals(1, 5, 2, 2), size=[3, 5], alpha=[None, 0.5], beta=[None, 0.5], bias=[None, 2.0])


def products():
    for left, right in (((2, 1, 3, 4), (5, 4, 2)), ((4,), (2, 4, 3)), ((3, 4), (4,))):
        yield from vary("MatMul", reals(*left), reals(*right))
    for bias in (None, reals(3), reals(3, 1)):
        yield from vary(
            "Gemm",
            reals(3, 3),
            reals(3, 3),
            bias,
            alpha=[None, 0.5],
            beta=[None, 2.0],
            transA=[None, 1],
            transB=[None, 1],
        )
    yield from vary("Einsum", reals(2, 3, 3), reals(2, 3, 3), equation=["bij,bjk->bik", "...ij,...kj", "bii,bjk->k"])
    yield from vary("Einsum", reals(2, 1), reals(3), reals(3, 2), equation=["ij,j,jk->ki"])
    byte = lambda *dims: integers(*dims, least=0, most=255, dtype=np.uint8)  # noqa: E731
    yield from vary("MatMulInteger", byte(2, 3), byte(3, 4), byte(), byte(4))
    yield from vary(
        "QLinearMatMul", byte(2, 3), real(0.1), byte(), byte(3, 4), positives(4), byte(4), real(30), byte(), opset=20
    )
    inputs = (byte(2, 3), byte(3, 4), real(0.1), positives(4), byte(), byte(4), reals(4))
    yield from vary("MatMulIntegerToFloat", *inputs, domain="com.microsoft")
    for signal, length in itertools.product((reals(2, 6, 5, 1), reals(2, 6, 5, 2)), (None, np.array(4), np.array(8))):
        yield from vary("DFT", signal, length, opset=17, axis=[None, 2], inverse=[None, 1])
        yield from vary("DFT", signal[..., :1], length, opset=17, onesided=[1])
    for length in (None, np.array(8), np.array(9)):
        yield from vary("DFT", reals(2, 5, 2), length, opset=17, inverse=[1], onesided=[1])
    yield from vary("STFT", reals(2, 20, 1), np.array(3), reals(8), onesided=[None, 0])


def windows():
    steps = {"strides": [None, [2, 3]], "dilations": [None, [2, 1]]}
    pads, automatic = (
        [None, [1, 0, 2, 1]],
        {"auto_pad": ["SAME_UPPER", "SAME_LOWER", "VALID"], "strides": [None, [2, 2]]},
    )
    x, kernel = reals(2, 4, 7, 6), [[3, 2]]
    for group in (1, 2, 4):
        shared = {"group": [group], "kernel_shape": [None, *kernel]}
        for name, w in (("Conv", reals(8, 4 // group, 3, 2)), ("ConvTranspose", reals(4, 8 // group, 3, 2))):
            yield from vary(name, x, w, reals(8), pads=pads, **steps, **shared)
            yield from vary(name, x, w, **automatic, **shared)
    yield from vary(
        "ConvTranspose",
        x,
        reals(4, 2, 3, 2),
        strides=[[2, 3]],
        output_padding=[None, [1, 2]],
        output_shape=[None, [14, 17]],
    )
    byte = lambda *dims: integers(*dims, least=0, most=255, dtype=np.uint8)  # noqa: E731
    for choices in ({"pads": pads, **steps}, automatic):
        for group in (1, 2):
            image, w, more = (
                byte(1, 4, 7, 6),
                byte(2, 4 // group, 3, 2),
                {"group": [group], "kernel_shape": [None, *kernel]},
            )
            yield from vary("ConvInteger", image, w, byte(), byte(), **choices, **more)
            scaled = (image, real(0.1), byte(), w, positives(2), np.array([100, 100], np.uint8), real(90), byte())
            yield from vary("QLinearConv", *scaled, integers(2, dtype=np.int32), **choices, **more)
    for choices in ({"pads": pads, "ceil_mode": [None, 1], **steps}, automatic):
        choices = choices | {"kernel_shape": [[3, 2], [3, 3]]}
        yield from vary("AveragePool", x, count_include_pad=[None, 1], **choices)
        yield from vary("LpPool", x, p=[None, 3], **choices)
        yield from vary("MaxPool", x, outputs=2, storage_order=[None, 1], **choices)
    yield from vary("MaxPool", reals(1, 2, 2, 3), kernel_shape=[[2, 2]], dilations=[[3, 1]], pads=[[1, 0, 1, 0]])
    for pad, stride, dilation in itertools.product((0, 1), (1, 2), (1, 2)):
        count = ((5 + 2 * pad - dilation - 1) // stride + 1) * ((6 + 2 * pad - 2 * dilation - 1) // stride + 1)
        choices = {"pads": [[pad] * 4], "strides": [[stride] * 2], "dilations": [[dilation] * 2]}
        yield from vary("Col2Im", reals(1, 12, count), sizes(5, 6), sizes(2, 3), **choices)


def resizes():
    x = reals(1, 2, 4, 5)
    places = [None, "asymmetric", "align_corners", "pytorch_half_pixel", "half_pixel_symmetric"]
    targets = ((real([1, 1, 2, 3]),), (None, sizes(1, 2, 7, 3)), (real([1, 1, 0.5, 0.8]),))
    for target in targets:
        shared = {"coordinate_transformation_mode": places, "opset": 19}
        for case in vary(
            "Resize", x, None, *target, nearest_mode=[None, "round_prefer_ceil", "floor", "ceil"], **shared
        ):
            yield dataclasses.replace(case, rounds=target is not targets[0])
        yield from vary("Resize", x, None, *target, mode=["linear"], **shared)
        yield from vary(
            "Resize", x, None, *target, mode=["cubic"], cubic_coeff_a=[None, -0.5], exclude_outside=[None, 1], **shared
        )
    yield from vary(
        "Resize",
        reals(1, 1, 8, 9),
        None,
        None,
        sizes(1, 1, 3, 4),
        opset=19,
        mode=["linear", "cubic"],
        antialias=[1],
        exclude_outside=[1],
    )
    yield from vary(
        "Resize",
        x,
        None,
        None,
        sizes(9, 7),
        opset=19,
        mode=["linear"],
        axes=[[2, 3], [3, 2]],
        keep_aspect_ratio_policy=[None, "not_larger", "not_smaller"],
    )
    region, crop = real([0, 0, 0.1, 0.3, 1, 1, 1.2, 0.9]), ["tf_crop_and_resize"]
    yield from vary(
        "Resize",
        x,
        region,
        None,
        sizes(1, 2, 3, 4),
        opset=19,
        mode=["linear"],
        coordinate_transformation_mode=crop,
        extrapolation_value=[None, 9.0],
    )
    yield from vary("Resize", x, real([1, 1, 0.6, 1.5]), opset=10, mode=[None, "linear"])
    yield from vary("Upsample", x, real([1, 1, 2, 1.5]), opset=9, mode=[None, "linear"])


def samplings():
    for x, grid in (reals(2, 3, 4, 5), reals(2, 3, 2, 2)), (reals(1, 2, 3, 4, 3), reals(1, 2, 2, 3, 3)):
        modes = [None, "nearest", "cubic"][: 7 - x.ndim]
        yield from vary(
            "GridSample", x, grid, mode=modes, padding_mode=[None, "border", "reflection"], align_corners=[None, 1]
        )
    for theta, size in (reals(2, 2, 3), sizes(2, 1, 3, 4)), (reals(1, 3, 4), sizes(1, 2, 2, 3, 4)):
        yield from vary("AffineGrid", theta, size, align_corners=[None, 1])
    for more in (), (reals(3), reals(2, 3, 2)):
        given = reals(2, 3, 5), reals(3, 1, 3), *more
        yield from vary("CausalConvWithState", *given, outputs=2, opset=27, activation=[None, "silu"])


def recurrences():
    functions = {
        "RNN": ["LeakyRelu"],
        "GRU": ["HardSigmoid", "Softsign"],
        "LSTM": ["HardSigmoid", "Softplus", "Softsign"],
    }
    for (name, gates), direction in itertools.product(
        (("RNN", 1), ("GRU", 3), ("LSTM", 4)), (None, "reverse", "bidirectional")
    ):
        count = 2 if direction == "bidirectional" else 1
        weights = (reals(4, 3, 5), reals(count, gates * 2, 5) / 2, reals(count, gates * 2, 2) / 2)
        more = [reals(count, gates * 4), np.array([4, 1, 3], np.int32), reals(count, 3, 2)]
        more += [reals(count, 3, 2), reals(count, 6)] if name == "LSTM" else []
        own = {"RNN": {}, "GRU": {"linear_before_reset": [None, 1]}, "LSTM": {"input_forget": [None, 1]}}[name]
        shared = {"outputs": 3 if name == "LSTM" else 2, "opset": 21, "direction": [direction], "hidden_size": [2]}
        for inputs in (weights, (*weights, *more)):
            yield from vary(name, *inputs, clip=[None, 0.8], **own, **shared)
        numbers = {"activation_alpha": [[0.3] * count], "activation_beta": [[0.4] * count]}
        yield from vary(name, *weights, activations=[functions[name] * count], **numbers, **shared)


def attention():
    q, k, v = reals(2, 4, 3, 8), reals(2, 2, 3, 8), reals(2, 2, 3, 6)
    for mask in (None, reals(3, 3), np.tril(np.ones((2, 1, 3, 3), bool))):
        yield from vary("Attention", q, k, v, mask, is_causal=[None, 1], scale=[None, 0.3], softcap=[None, 1.5])
    past = (reals(3, 5), reals(2, 2, 2, 8), reals(2, 2, 2, 6))
    yield from vary("Attention", q, k, v, *past, outputs=4, qk_matmul_output_mode=[None, 1, 2, 3], softcap=[None, 1.5])
    yield from vary("Attention", q, k, v, *past, outputs=3, is_causal=[1])
    yield from vary("Attention", q, k, v, None, None, None, sizes(2, 3), opset=24)
    yield from vary("Attention", q, k, v, opset=25, left_window_size=[None, 1], right_window_size=[None, 0, 1])
    yield from vary("Attention", reals(2, 3, 16), reals(2, 5, 8), reals(2, 5, 12), q_num_heads=[4], kv_num_heads=[2])
    for x, heads in ((q, None), (reals(2, 3, 16), 2)):
        for turned in (8, 4):
            shared = {"interleaved": [None, 1], "num_heads": [heads], "rotary_embedding_dim": [turned]}
            positions = integers(2, 3, least=0, most=8)
            yield from vary("RotaryEmbedding", x, reals(9, turned // 2), reals(9, turned // 2), positions, **shared)
            yield from vary("RotaryEmbedding", x, reals(2, 3, turned // 2), reals(2, 3, turned // 2), **shared)


def all_cases():
    families = (elementwise, casts, movement, generators, reductions, normalizations, products, windows, resizes)
    return [case for family in (*families, samplings, recurrences, attention) for case in family()]
