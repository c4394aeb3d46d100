"""`graft check` fails exactly where onnx's checker or onnxruntime refuses a model. usage: judges.py GRAFT"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper

ort.set_default_logger_severity(4)
faults = []


def refusal(model):
    """onnxruntime runs the model on zeros, with 2 for each named dim. A kernel or an opset that it lacks is no fault."""
    try:
        onnx.checker.check_model(model, full_check=True)
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        session = ort.InferenceSession(model.SerializeToString(), options)
        types = {one.name: one.type.tensor_type for one in model.graph.input}
        feed = {
            one.name: np.zeros(
                [dim.dim_value or 2 for dim in types[one.name].shape.dim],
                helper.tensor_dtype_to_np_dtype(types[one.name].elem_type),
            )
            for one in session.get_inputs()
        }
        session.run(None, feed)
    except Exception as error:
        return "" if "NOT_IMPLEMENTED" in str(error) or "ValidateOpsetForDomain" in str(error) else str(error)
    return ""


def agrees(name, text, change=None, opset=21, functions="", version=10):
    imports = f'["": {opset}, "com.microsoft": 1, "local": 1, "ai.onnx.ml": 3]'
    model = onnx.parser.parse_model(f"<ir_version: {version}, opset_import: {imports}> g {text} {functions}")
    if change:
        change(model)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "m.onnx").write_bytes(model.SerializeToString())
        done = subprocess.run([sys.argv[1], "check", Path(folder, "m.onnx")], capture_output=True, text=True)
    if done.returncode != bool(why := refusal(model)):
        faults.append(f"{name}: status {done.returncode}, {done.stdout[:150]!r}; the judges say {why[-170:]!r}")


def node(call, inputs, output="float[?]", **options):
    """A model of one node. `output` is the type of y."""
    agrees(f"{call} on {inputs}", f"({inputs}) => ({output} y) {{ y = {call} }}", **options)


def setting(path, value):
    """The change that sets a field, such as `graph.node.0.name`. None clears it."""

    def change(model):
        *steps, field = path.split(".")
        for step in steps:
            model = model[int(step)] if step.isdigit() else getattr(model, step)
        if value is None or isinstance(value, list):
            model.ClearField(field)
        if isinstance(value, list):
            getattr(model, field).extend(value)
        elif value is not None:
            setattr(model, field, value)

    return change


def stored(name, kind, dims):
    return setting("graph.value_info", [helper.make_tensor_value_info(name, kind, dims)])


FLOAT, INT64 = onnx.TensorProto.FLOAT, onnx.TensorProto.INT64
plain = "(float[n, 4] x) => (float[n, 4] y) <float[4] w = {1, 2, 3, 4}> { a = Add(x, w) y = Softmax<axis=1>(a) }"
agrees("a plain model", plain)
for path, value in [
    ("ir_version", None),
    ("ir_version", 2),
    ("ir_version", 3),
    ("ir_version", 99),
    ("opset_import", None),
    ("graph.name", None),
    ("graph.input.0.type.tensor_type.elem_type", 0),
    ("graph.input.0.type.tensor_type.elem_type", 77),
    ("graph.input.0.type.tensor_type.shape", None),
    ("graph.input.0.type", None),
    ("graph.output.0.type.tensor_type.elem_type", 0),
    ("graph.output.0.type.tensor_type.shape.dim.1.dim_value", 5),
    ("graph.output.0.type.tensor_type.shape.dim.0.dim_value", 2),
    ("graph.output.0.type.tensor_type.shape.dim.0.dim_param", "m"),
    ("graph.output.0.name", "z"),
    ("graph.output.0.name", ""),
    ("graph.output", None),
    ("graph.initializer.0.data_type", 0),
    ("graph.initializer.0.data_type", 77),
    ("graph.initializer.0.raw_data", bytes(16)),
    ("graph.initializer.0.int64_data", [1, 2, 3, 4]),
    ("graph.initializer.0.dims", [-4]),
    ("graph.node.1.attribute.0.f", 1.0),
    ("graph.node.1.attribute.0.ints", [1]),
    ("graph.node.1.attribute.0.type", None),
    ("graph.node.1.attribute.0.name", ""),
    ("graph.node.1.op_type", ""),
    ("graph.node.1.domain", "ai.onnx"),
    ("graph.node.1.domain", "ai.onnx.ml"),
    ("graph.node.1.output", ["y", ""]),
    ("graph.node.1.input", ["a", ""]),
    ("metadata_props", [onnx.StringStringEntryProto(key="k", value=value) for value in "ab"]),
]:
    agrees(f"{path} = {value!r}", plain, setting(path, value))
for kind, dims in [(FLOAT, ["n", 5]), (FLOAT, [2, 4]), (FLOAT, [4]), (INT64, ["n", 4]), (0, ["n", 4]), (FLOAT, None)]:
    agrees(f"a stored as {kind}{dims}", plain, stored("a", kind, dims))
agrees("a stored type of nothing", plain, stored("gone", FLOAT, [3]))
agrees("a stored type of a weight", plain, stored("w", FLOAT, [3]))
agrees("nodes out of order", plain, lambda model: model.graph.node.reverse())
agrees("an output twice", plain, lambda model: model.graph.output.append(model.graph.output[0]))
agrees("a weight twice", plain, lambda model: model.graph.initializer.append(model.graph.initializer[0]))
agrees("a domain twice", plain, lambda model: model.opset_import.append(model.opset_import[0]))
agrees("nodes of one name", "(float[n] x) => (float[n] y) { [c] a = Neg(x) [c] y = Abs(a) }")
agrees("a constant's name", "(float[n] x) => (float[n] y) { [c] a = Constant<value_float=1.0>() [c] y = Add(x, a) }")
agrees("an input as output", "(float[n] x) => (float[n] x) { y = Neg(x) }")
reshaped = "(float[2, 6] x) => (float[?, ?] y) { s = Shape(x) t = Abs(s) a = Reshape(x, t) y = Neg(a) }"
agrees("a stale shape that only graft sees", reshaped, stored("a", FLOAT, [3, 4]))
agrees("a stale output that only graft sees", reshaped.replace("?, ?", "3, 4"))
agrees("a stale output of a symbol", "(float[n] x) => (float[3] y) { y = Concat<axis=0>(x, x) }")

header = '<domain: "local", opset_import: ["": 21, "local": 1]>'
call = "(float[4] x) => (float[4] y) { y = local.f(x) }"
for name, functions in {
    "a function": "f (a) => (b) { b = Relu(a) }",
    "a function twice": f"f (a) => (b) {{ b = Relu(a) }} {header} f (a) => (b) {{ b = Relu(a) }}",
    "a function that calls itself": "f (a) => (b) { b = local.f(a) }",
    "functions that call each other": f"f (a) => (b) {{ b = local.h(a) }} {header} h (a) => (b) {{ b = local.f(a) }}",
    "a function of a wrong type": "f (a) => (b) { b = Not(a) }",
    "a function out of order": "f (a) => (b) { b = Neg(c) c = Neg(a) }",
    "a function with an output twice": "f (a) => (b, b) { b = Neg(a) }",
    "a function with an attribute twice": "f <p, p> (a) => (b) { b = Neg(a) }",
    "an idle function that reads nothing": f"f (a) => (b) {{ b = Neg(a) }} {header} h (a) => (b) {{ b = Neg(c) }}",
    "an idle function that writes twice": f"f (a) => (b) {{ b = Neg(a) }} {header} h (a) => (b) {{ b = Neg(a) b = Neg(a) }}",
}.items():
    agrees(name, call, functions=f"{header} {functions}")
agrees("a function at an older opset", call, functions=header.replace("21", "18") + "f (a) => (b) { b = Relu(a) }")


def branches(name, first, second, condition="c"):
    choice = f"If({condition}) <then_branch = t () => {first}, else_branch = e () => {second}>"
    inputs = "(float[n] x, bool c) => (float[?] y) <bool no = {0}>"
    agrees(name, f"{inputs} {{ m = Neg(x) r = {choice} y = Cast<to=1>(r) }}")


negated = "(float[n] b) { b = Neg(x) }"
branches("branches", "(float[n] a) { a = Abs(x) }", negated)
branches("branches of one name", negated, negated)
branches("branches without types", "(a) { a = Abs(x) }", "(b) { b = Neg(x) }")
for condition in ("c", "no"):
    branches(f"branches of two types on {condition}", "(double[n] a) { a = Cast<to=11>(x) }", negated, condition)
    branches(
        f"a branch with two outputs on {condition}",
        "(float[n] a, float[n] d) { a = Abs(x) d = Abs(x) }",
        negated,
        condition,
    )
    branches(f"a branch that reads nothing on {condition}", "(float[n] a) { a = Abs(gone) }", negated, condition)
branches("untyped branches of two types", "(a) { a = Cast<to=11>(x) }", negated)
branches("a branch of a wrong type", "(float[n] a) { a = Not(x) }", negated)
branches("a branch that reuses a name", "(float[n] m) { m = Abs(x) }", negated)
branches("a branch that reuses a later name", "(float[n] y) { y = Abs(x) }", negated)
branches("a branch that returns an outer value", "(float[n] m) { a = Abs(x) }", negated)
for carried, step in [("float", "Neg(v)"), ("double", "Neg(v)"), ("float", "Cast<to=11>(v)")]:
    body = f"b (int64 i, bool go, {carried}[n] v) => (bool on, w) {{ on = Identity(go) w = {step} }}"
    text = f'(float[n] x) => (float[?] y) <int64 m = {{2}}> {{ r = Loop(m, "", x) <body = {body}> y = Cast<to=1>(r) }}'
    agrees(f"a loop that carries {carried} through {step}", text)
mixed = (
    "(float[n] x, int64[n] i) => (int64 y) { s = SequenceConstruct(x) t = SequenceInsert(s, i) y = SequenceLength(t) }"
)
agrees("a sequence of two types", mixed)

one, two, three, four = (f"float[{', '.join('?' * rank)}]" for rank in range(1, 5))
image = "float[1, 4, 6, 6] x"
node("Pad <pads = [1, 1]> (x)", "float[3] x", opset=10)
node("CumSum <reverse = 2> (x, axis)", "float[3] x, int64 axis")
node("MaxPool <kernel_shape = [1], storage_order = 3> (x)", "float[1, 1, 3] x", "float[?, ?, ?]")
node("BitCast<to=7>(x)", "float[4] x", "int64[4]", opset=26)
node("BitCast<to=6>(x)", "float[4] x", "int32[4]", opset=26)
node("Gemm(x, w, c)", "float[2, 3, 4] x, float[4, 5] w, float[7] c", three, opset=29)
node("Gemm(x, w, c)", "float[2, 3, 4] x, float[4, 5] w, float[5] c", three, opset=29)
node("Gemm(x, w)", "float[4] x, float[4, 5] w", two)
node('Scatter<reduction="add">(x, i, x)', "float[4] x, int64[4] i", opset=9)
node("Scatter(x, i, x)", "float[4] x, int64[4] i", opset=11)
node("Upsample(x, s)", f"{image}, float[4] s", four, opset=10)
node("GroupNormalization<num_groups=2>(x, s, s)", f"{image}, float[2] s", four, opset=18)
for groups, scale in [(2, 4), (3, 4), (2, 2)]:
    node(f"GroupNormalization<num_groups={groups}>(x, s, s)", f"{image}, float[{scale}] s", four)
for scale in ("6", "5", "1", "6, 6"):
    node("LayerNormalization(x, s)", f"{image}, float[{scale}] s", four)
    node("RMSNormalization(x, s)", f"{image}, float[{scale}] s", four, opset=23)
    node("PRelu(x, s)", f"{image}, float[{scale}] s", four)
node("PRelu(x, s)", "float[1] x, float[3] s")
node("BatchNormalization(x, s, b, b, b)", f"{image}, float[1, 4] s, float[4] b", four)
node("BatchNormalization<training_mode=1>(x, b, b, b, b)", f"{image}, float[4] b", four)
node("LpNormalization<axis=4>(x)", image, four)
node("LpNormalization<p=3>(x)", image, four)
node("MeanVarianceNormalization<axes=[7]>(x)", image, four)
node("LRN<size=0>(x)", image, four)
node("LogCumSumExp<axis=2>(x)", "float[4] x", opset=29)
node('Conv<auto_pad="SAME_UPPER", pads=[1, 1, 1, 1]>(x, w)', f"{image}, float[2, 4, 3, 3] w", four)
node('MaxPool<auto_pad="SAME_UPPER", pads=[1, 1, 1, 1], kernel_shape=[3, 3]>(x)', image, four)
node("MaxPool<pads=[2, 2, 2, 2], kernel_shape=[2, 2]>(x)", image, four)
node("Conv<kernel_shape=[2, 2]>(x, w)", f"{image}, float[2, 4, 3, 3] w", four)
node("Conv<pads=[-1, 0, 0, 0]>(x, w)", f"{image}, float[2, 4, 3, 3] w", four)
node("Conv(x, w, b)", f"{image}, float[2, 4, 3, 3] w, float[3] b", four)
node("ConvTranspose(x, w, b)", f"{image}, float[4, 2, 3, 3] w, float[3] b", four)
node("Clip(x, m)", "float[4] x, float[4] m")
node("Dropout(x, r)", "float[4] x, float[4] r")
node("Trilu(x)", "float[4] x")
node("Trilu(x, k)", "float[4, 4] x, int64[2] k", two)
node("CumSum(x, k)", "float[4] x, int64[2] k")
node("Mod(x, x)", "float[4] x")
node("Constant<value_floats=[1.0], value_ints=[1]>()", "float[4] x")
node("Split<num_outputs=1>(x, s)", "float[4] x, int64[1] s")
node("Split(x)", "float[4] x")
node("ReverseSequence(x, n)", "float[4, 3] x, int64[2] n", two)
node("ReverseSequence<batch_axis=0, time_axis=0>(x, n)", "float[4, 3] x, int64[4] n", two)
for updates in ("2, 3", "2, 2", "2"):
    node("ScatterND(x, i, u)", f"float[4, 3] x, int64[2, 1] i, float[{updates}] u", two)
for scale in ("4", "3", "1"):
    node("QuantizeLinear(x, s)", f"{image}, float[{scale}] s", four.replace("float", "uint8"))
    node("DequantizeLinear(x, s)", f"uint8[2, 4] x, float[{scale}] s", two)
node("QuantizeLinear<output_dtype=3>(x, s, z)", "float[4] x, float s, uint8 z", "uint8[4]")
for weights in ("1, 8, 3", "1, 6, 3", "2, 8, 3"):
    node("LSTM<hidden_size=2>(x, w, r)", f"float[5, 1, 3] x, float[{weights}] w, float[1, 8, 2] r", four)
node("GRU<hidden_size=2>(x, w, r, b)", "float[5, 1, 3] x, float[1, 6, 3] w, float[1, 6, 2] r, float[1, 6] b", four)
node(
    'RNN<hidden_size=2>(x, w, r, "", "", h)',
    "float[5, 1, 3] x, float[1, 2, 3] w, float[1, 2, 2] r, float[1, 3, 2] h",
    four,
)
node("DFT(x)", "float[1, 4, 3] x", three)
for mask in ("3, 3", "2, 3", "3, 4"):
    node("Attention(x, x, x, m)", f"float[1, 2, 3, 4] x, float[{mask}] m", four, opset=24)
node("Attention<left_window_size=-2>(x, x, x)", "float[1, 2, 3, 4] x", four, opset=25)
for table in ("9, 2", "9, 3"):
    node("RotaryEmbedding(x, t, t, p)", f"float[1, 2, 3, 4] x, float[{table}] t, int64[1, 3] p", four, opset=23)
for key, value in [(8, 6), (4, 6), (8, 5)]:
    inputs = f"float[1, 3, 8] q, float[1, 3, {key}] k, float[1, 3, {value}] v"
    heads = 'q_num_heads=2, kv_num_heads=2, update_rule="linear"'
    for domain in ("", "com.microsoft."):
        agrees(
            f"{domain}LinearAttention of {key}, {value}",
            f"({inputs}) => ({three} y) {{ y, s = {domain}LinearAttention<{heads}>(q, k, v) }}",
            opset=21 if domain else 27,
        )
node("com.microsoft.Gelu(x)", "int64[4] x", "int64[4]")
node("com.microsoft.Gelu<alpha=1.0>(x)", "float[4] x")
node("com.microsoft.FastGelu(x, b)", "float[4] x, double[4] b")
node("com.microsoft.SkipLayerNormalization(x, x, g)", "float[1, 2, 4] x, float[3] g", three)
node("Affine(x)", "float[4] x", opset=10)
node("LayerNormalization<extra=1>(x, g)", "float[2, 4] x, float[4] g", two)
node("ReduceSum(x, k)", "float[4] x, int64 k")
node("Reshape(x, k)", "float[4] x, int64[1, 1] k")
node('Conv<auto_pad="", pads=[1, 1, 1, 1]>(x, w)', f"{image}, float[2, 4, 3, 3] w", four)
node('MaxPool<auto_pad="", kernel_shape=[3, 3]>(x)', image, four)
node('MaxPool<auto_pad="SAME", kernel_shape=[3, 3]>(x)', image, four)
node('ScatterElements<reduction="ADD">(x, i, x)', "float[4] x, int64[4] i")
node("ScatterElements(x, i, x)", "float[4] x, int64[3] i")
node("Range(x, x, x)", "float[2] x")
node("OneHot(i, d, v)", "int64[3] i, int64 d, float[3] v", two)
node("DeformConv(x, w, o)", f"{image}, float[2, 4, 3, 3] w, float[1, 18, 4, 5] o", four)
node("DeformConv(x, w, o)", f"{image}, float[2, 4, 3, 3] w, float[1, 18, 4, 4] o", four)
node("OptionalGetElement(x)", "float[4] x", opset=17)

for count, version, values in [(5, 14, [1, 2, 3, 4, 5]), (5, 14, bytes(4)), (9, 14, bytes(4)), (5, 13, bytes(4))]:
    weight = helper.make_tensor("w", onnx.TensorProto.FLOAT6E2M3, [5], values, raw=isinstance(values, bytes))
    weight.dims[0] = count
    text, change = "(float[4] x) => (float[?] y) { y = Cast<to=1>(w) }", setting("graph.initializer", [weight])
    agrees(f"{count} float6 from {values} at IR version {version}", text, change, opset=28, version=version)

print(*faults, sep="\n")
sys.exit(bool(faults))
