"""A rewritten model gives the original's outputs or fails, where that is easy to get wrong. usage: safety.py GRAFT"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper, parser

GRAFT = sys.argv.pop(1)
ort.set_default_logger_severity(4)
noise = np.random.default_rng(0)
MEAN_OF_EACH = """(float[n, 2] a, float[n, 2] b) => (float[1, 2] y, float[1, 2] z) <int64[1] zero = {0}> {
    s = Shape(a) t = Gather(s, zero) u = Cast <to = 1> (t) v = ReduceSum(a, zero) y = Div(v, u)
    p = Shape(b) q = Gather(p, zero) r = Cast <to = 1> (q) w = ReduceSum(b, zero) z = Div(w, r) }"""


def model_of(graph, opset=20):
    return parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}]> g {graph}')


def run(model, feed, optimized=False):
    """The outputs, or the message of the failure."""
    options = ort.SessionOptions()
    if not optimized:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = ort.InferenceSession(model.SerializeToString(), options)
    try:
        return session.run(None, feed)
    except Exception as fault:
        return str(fault)


def feed_of(model, given):
    """A tuple stands for noise of those dims."""
    types = {port.name: helper.tensor_dtype_to_np_dtype(port.type.tensor_type.elem_type) for port in model.graph.input}
    return {k: np.asarray(noise.uniform(0.1, 1, v) if isinstance(v, tuple) else v, types[k]) for k, v in given.items()}


class Rewrite:
    def __init__(self, source, *commands):
        self.source = source
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "source.onnx")
            onnx.save(source, path)
            for number, command in enumerate(commands):
                verb, *options = command.split()
                out = Path(
                    folder, f"{number}.air" if verb == "lower" and "--to=onnx" not in options else f"{number}.onnx"
                )
                done = subprocess.run(
                    [GRAFT, verb, path, *options, "-o", out, "--json"], capture_output=True, text=True
                )
                if done.returncode:
                    raise ValueError(done.stderr)
                self.report, self.warnings, path = json.loads(done.stdout), done.stderr, out
            self.model = onnx.load(path)
        self.types = [node.op_type for node in self.model.graph.node]

    def agrees(self, **given):
        feed = feed_of(self.source, given)
        for optimized in (False, True):
            wanted, got = run(self.source, feed, optimized), run(self.model, feed, optimized)
            assert not isinstance(wanted, str) and not isinstance(got, str), (wanted, got)
            for want, have in zip(wanted, got, strict=True):
                np.testing.assert_allclose(have, want, 1e-5, strict=True)

    def fails(self, condition, **given):
        for optimized in (False, True):
            got = run(self.model, feed_of(self.source, given), optimized)
            assert isinstance(got, str) and f"requires {condition}" in got, got

    def streamed(self, signal):
        """The joined output along the last dim, with NaN past the end of the signal; or the message of the failure."""
        (chunk,), (output,) = (
            (port["chunk"] for port in self.report["inputs"].values()),
            self.report["outputs"].values(),
        )
        length, pieces = signal.shape[-1], []
        feed = feed_of(
            self.model,
            {p.name: np.zeros([d.dim_value for d in p.type.tensor_type.shape.dim]) for p in self.model.graph.input},
        )
        signal = np.pad(signal, [(0, 0)] * (signal.ndim - 1) + [(0, 8 * chunk)], constant_values=np.nan)
        for start in range(0, length + output["delay"], chunk):
            feed["x"] = signal[..., start : start + chunk]
            if self.report["length"]:
                feed[self.report["length"]] = np.array(length if start + chunk > length else -1)
            if isinstance(got := run(self.model, feed, True), str):
                return got
            results = dict(zip((port.name for port in self.model.graph.output), got))
            feed |= {state["input"]: results[state["output"]] for state in self.report["states"]}
            pieces.append(results["y"])
        return np.concatenate(pieces, -1)[..., output["delay"] : output["delay"] + length]


class DimsOfOneName(unittest.TestCase):
    def test_stay_apart_in_every_verb(self):
        for commands in (["simplify"], ["infer"], ["lower", "lower --to=onnx"], ["tile --along=n --piece=2"]):
            with self.subTest(commands):
                made = Rewrite(model_of(MEAN_OF_EACH), *commands)
                made.agrees(a=(2, 2), b=(6, 2))
                self.assertEqual(
                    [port.type for port in made.model.graph.input], [port.type for port in made.source.graph.input]
                )

    def test_stay_apart_within_one_input(self):
        square = model_of("(float[n, n] x) => (float[?, ?] y) { s = Shape(x) t = Transpose(x) y = Reshape(t, s) }")
        Rewrite(square, "simplify").agrees(x=(2, 3))

    def test_stay_apart_in_the_stored_shape_of_a_broadcast(self):
        source = model_of("""(float[n, 6] x, float[n, 6] y) => (float[?, ?] z) <int64[1] zero = {0}, int64[1] rest = {-1}> {
            s = Shape(y) a = Abs(s) w = Reshape(y, a) d = Add(x, w)
            t = Shape(x) q = Gather(t, zero) c = Concat <axis = 0> (q, rest) z = Reshape(d, c) }""")
        for command in ("simplify", "infer", "extract --to=z"):
            with self.subTest(command):
                Rewrite(source, command).agrees(x=(1, 6), y=(3, 6))

    def test_may_broadcast_and_are_checked_where_tiles_need_them_equal(self):
        source = model_of("""(float[n, 1] a, float[n, 1] b) => (float[?, 1] y) <int64[2] wide = {1, 64}, int64[1] one = {1}> {
            s = Add(a, b) e = Expand(s, wide) t = Tanh(e) y = ReduceSum(t, one) }""")
        Rewrite(source, "simplify").agrees(a=(4, 1), b=(1, 1))
        tiled = Rewrite(source, "tile --along=n --piece=2")
        self.assertIn("Loop", tiled.types)
        tiled.agrees(a=(5, 1), b=(5, 1))
        tiled.agrees(a=(0, 1), b=(0, 1))
        tiled.fails("b_0 == n", a=(4, 1), b=(1, 1))


class Roundings(unittest.TestCase):
    def test_stay_before_a_jump(self):
        ends = {"Cast <to = 2>": "uint8", "Floor": "float", "Cast <to = 10>": "float16", "ArgMax <axis = 2>": "int64"}
        for end, result in ends.items():
            source = model_of(f"""(float[1, 1, n] x) => ({result}[1, 1, ?] y) <float[1, 1, 1] w = {{0.020408163}}, float k = {{49}}> {{
                a = Conv(x, w) b = Mul(a, k) c = Relu(b) y = {end}(c) }}""")
            with self.subTest(end):
                made = Rewrite(source, "simplify")
                self.assertIn("Mul", made.types)
                made.agrees(x=[[range(256)]])
                self.assertNotIn("Mul", Rewrite(source, "simplify --fold-weights=always").types)

    def test_stay_before_an_angle(self):
        for turn in ("Sin", "Cos", "Tan"):
            source = model_of(f"""(float[n] x) => (float[n] y) <float tau = {{6.2831855}}, float pitch = {{440}}> {{
                a = Mul(x, tau) b = Mul(a, pitch) y = {turn}(b) }}""")
            with self.subTest(turn):
                Rewrite(source, "simplify").agrees(x=np.linspace(0, 60, 999))

    def test_of_a_constant_near_zero_are_left_to_the_runtime(self):
        for end in ("Log", "Reciprocal"):
            source = model_of(f"""(float[3] x) => (float[3] y) <float[3] p = {{-12, -16, -20}}, float eps = {{1e-12}}> {{
                a = Sigmoid(p) b = Add(a, eps) c = {end}(b) y = Add(x, c) }}""")
            with self.subTest(end):
                Rewrite(source, "simplify").agrees(x=(3,))

    def test_stay_before_a_jump_inside_a_branch(self):
        source = model_of("""(float[n] x, bool c) => (float[n] y) <float k = {49}, float w = {0.020408163}> {
            a = Mul(x, w) b = Mul(a, k)
            y = If(c) <then_branch = t () => (float[n] p) { p = Floor(b) }, else_branch = e () => (float[n] q) { q = Neg(b) }> }""")
        Rewrite(source, "simplify").agrees(x=range(256), c=True)

    def test_keep_an_epsilon(self):
        for epsilon in (1e-8, 1e-6, 1e-4):
            for sum_ in ("t = Relu(x) u = Neg(t) a = Add(u, one)", "u = Neg(x) a = Conv(u, w, bias)"):
                source = model_of(f"""(float[1, 1, n] x) => (float[1, 1, n] y)
                    <float one = {{1}}, float[1, 1, 1] w = {{1}}, float[1] bias = {{1}}, float eps = {{{epsilon}}}> {{
                    {sum_} b = Add(a, eps) y = Log(b) }}""")
                with self.subTest((epsilon, sum_)):
                    self.assertEqual(Rewrite(source, "simplify").types[-2:], ["Add", "Log"])
                    np.testing.assert_allclose(
                        run(Rewrite(source, "simplify").model, feed_of(source, {"x": [[[1]]]}))[0],
                        np.log(epsilon),
                        1e-6,
                    )

    def test_keep_weights_in_the_normal_range(self):
        source = model_of(
            "(float[n, 1] x) => (float[n, 1] y) <float[1, 1] w = {1e-25}, float k = {1e-25}> { a = MatMul(x, w) y = Mul(a, k) }"
        )
        Rewrite(source, "simplify").agrees(x=[[1e30]])


class Assumptions(unittest.TestCase):
    def test_are_checked_by_every_verb_at_every_opset(self):
        for opset in (7, 8, 9, 10, 11, 13, 21):
            source = model_of("(float[n, m] x) => (float[n, m] y) { y = Neg(x) }", opset)
            for commands in (
                ["simplify"],
                ["simplify", "simplify"],
                ["lower", "lower --to=onnx"],
                ["infer", "simplify"],
            ):
                for condition in ("n<=4", "n%3==1", "n==2*m", "min(n,m)!=6"):
                    with self.subTest((opset, commands, condition)):
                        made = Rewrite(source, f"{commands[0]} --assume={condition}", *commands[1:])
                        made.agrees(x=(4, 2))
                        self.assertIsInstance(run(made.model, feed_of(source, {"x": (6, 7)}), True), str)

    def test_are_named_by_their_check_unless_that_is_left_out(self):
        source = model_of("(float[n] x) => (float[?] y) <int64[1] a = {0}, int64[1] b = {4}> { y = Slice(x, a, b) }")
        made = Rewrite(source, "simplify --assume=n<=4")
        made.fails("n<=4", x=(6,))
        self.assertEqual(made.report["unchecked"], [])
        self.assertEqual(Rewrite(made.model, "simplify").types, made.types)
        bare = Rewrite(source, "simplify --assume=n<=4 --unchecked")
        self.assertEqual((bare.types, bare.report["unchecked"]), (["Identity"], ["n<=4"]))

    def test_what_the_original_enforced_stays_enforced(self):
        source = model_of("(float[n] x) => (int64[2] y) <int64[2] t = {3, 4}> { r = Reshape(x, t) y = Shape(r) }")
        made = Rewrite(source, "simplify")
        made.agrees(x=(12,))
        made.fails("n == 12", x=(5,))

    def test_an_integer_that_wraps_is_noticed(self):
        source = model_of("""(bool[n] x) => (int64[1] y) <int32[1] k = {10000}> {
            s = Shape(x) i = Cast <to = 6> (s) m = Mul(i, k) y = Cast <to = 7> (m) }""")
        Rewrite(source, "simplify").fails("n <= 214748", x=np.zeros(300_000))

    def test_an_empty_batch_keeps_working(self):
        source = model_of("""(float[n, t, 8] x) => (float[?, ?, 4] y) <int64[1] two = {2}, int64[1] four = {4}> {
            a = Shape <end = 1> (x) b = Shape <start = 1, end = 2> (x) u = Mul(b, two) d = Concat <axis = 0> (a, u, four) y = Reshape(x, d) }""")
        Rewrite(source, "simplify").agrees(x=(0, 3, 8))
        wide = model_of("""(float[n, t, 1] x) => (float[n, t, 1] y) <int64[1] wide = {64}, int64[1] last = {2}> {
            e = Expand(x, wide) h = Tanh(e) y = ReduceSum(h, last) }""")
        tiled = Rewrite(wide, "tile --along=t --piece=2")
        self.assertIn("Loop", tiled.types)
        tiled.agrees(x=(0, 5, 1))

    def test_lose_their_padding_to_a_crop_in_tiles_too(self):
        for ends in ("4, 0, -2, 0", "-2, 0, 4, 0"):
            source = model_of(f"""(float[t, 1] x) => (float[?, 1] y) <int64[4] ends = {{{ends}}}, int64[1] wide = {{64}},
                int64[1] last = {{1}}> {{ a = Expand(x, wide) p = Pad(a, ends) h = Tanh(p) y = ReduceSum(h, last) }}""")
            tiled = Rewrite(source, "tile --along=t --piece=3")
            for length in (0, 2, 3, 7):
                tiled.agrees(x=(length, 1))
            long_enough = Rewrite(source, "tile --along=t --piece=3 --assume=t>=2")
            self.assertIn("Loop", long_enough.types)
            for length in (2, 3, 7):
                long_enough.agrees(x=(length, 1))


class Streams(unittest.TestCase):
    def test_fail_past_a_table_before_the_signal_ends(self):
        source = model_of("""(float[1, t] x) => (float[1, t] y) <int64[1] zero = {0}, float[7] table = {0, 1, 2, 3, 4, 5, 6}> {
            n = Shape <start = 1> (x) p = Slice(table, zero, n) y = Add(x, p) }""")
        made = Rewrite(source, "stream --along=t --chunk=4")
        np.testing.assert_array_equal(made.streamed(np.zeros((1, 7), np.float32)), [range(7)])
        for length in (8, 9, 30):
            self.assertIn("requires", made.streamed(np.zeros((1, length), np.float32)))
        self.assertTrue(Rewrite(source, "stream --along=t --chunk=4 --unchecked").report["unchecked"])

    def test_fail_at_an_end_that_was_assumed_away(self):
        made = Rewrite(
            model_of("(float[1, t] x) => (float[1, t] y) { y = Neg(x) }"), "stream --along=t --chunk=4 --assume=t%3==0"
        )
        self.assertEqual(made.streamed(np.ones((1, 9), np.float32)).sum(), -9)
        self.assertIn("requires t%3==0", made.streamed(np.ones((1, 10), np.float32)))

    def test_do_not_multiply_what_lies_past_the_end_by_zero(self):
        for mode in ("linear", "cubic"):
            source = model_of(f"""(float[1, 1, 4, t] x) => (float[1, 1, 8, t] y) <float[4] s = {{1, 1, 2, 1}}> {{
                y = Resize <mode = "{mode}"> (x, "", s) }}""")
            feed = feed_of(source, {"x": (1, 1, 4, 6)})
            got = Rewrite(source, "stream --along=t --chunk=4").streamed(feed["x"])
            np.testing.assert_allclose(got, run(source, feed)[0], 1e-5, equal_nan=False)


class StoredShapes(unittest.TestCase):
    def test_hold_at_a_size_of_0_and_outside_an_assumption(self):
        source = model_of("""(float[n, 4] x) => (float[2] y) <int64[1] a = {0}, int64[1] b = {2}> {
            p = Slice(x, a, b) s = Shape(p) y = Cast <to = 1> (s) }""")
        for command in ("infer", "infer --assume=n>=2", "extract --to=y --assume=n>=2"):
            for rows in (0, 1, 3):
                Rewrite(source, command).agrees(x=(rows, 4))

    def test_hold_after_a_cut(self):
        source = model_of("""(float[2, 6] x) => (float[2] y) <int64[2] t = {3, 4}> {
            s = Identity(t) r = Reshape(x, s) q = Shape(r) y = Cast <to = 1> (q) }""")
        part = Rewrite(source, "extract --from=s").model
        self.assertEqual(run(part, feed_of(part, {"x": (2, 6), "s": [4, 3]}), True)[0].tolist(), [4, 3])


class Types(unittest.TestCase):
    def test_only_nodes_that_run_are_written(self):
        for code in (
            onnx.TensorProto.INT4,
            onnx.TensorProto.UINT4,
            onnx.TensorProto.FLOAT8E4M3FN,
            onnx.TensorProto.INT16,
        ):
            source = model_of(
                f"""(float[t, 1, 4] x) => (float[1, t, 4] y) <float s = {{0.25}}> {{
                q = QuantizeLinear <output_dtype = {code}> (x, s) p = Transpose <perm = [1, 0, 2]> (q) y = DequantizeLinear(p, s) }}""",
                21,
            )
            for command in ("simplify", "tile --bind=t=6 --tiles=2x1", "tile --along=t --piece=2"):
                with self.subTest((code, command)):
                    Rewrite(source, command).agrees(x=(6, 1, 4))


class UnlistedAttributes(unittest.TestCase):
    def test_keep_every_pass_away(self):
        source = model_of("""(float[1, t] x) => (float[1, t] y, float[1] z) <float[1] c = {2}> {
            y = Identity <window = 3> (x) z = Neg <window = 3> (c) }""")
        made = Rewrite(source, "simplify")
        self.assertEqual([len(node.attribute) for node in made.model.graph.node], [1, 1])
        self.assertIn("'window'", Rewrite(source, "infer").warnings)
        self.assertNotIn("Loop", Rewrite(source, "tile --along=t --piece=2").types)
        for command in ("lower", "stream --along=t --chunk=2"):
            self.assertRaisesRegex(ValueError, "'window'", Rewrite, source, command)


class References(unittest.TestCase):
    def setUp(self):
        self.source = model_of("""(float[n, 1] x) => (float[n, 1] y) <float scale = {0.5}, float[1, 1] w = {2}, float k = {3}> {
            i = Identity(x) a = Relu(i) p = MatMul(a, w) y = Mul(p, k) }""")

    def test_annotations_keep_their_scales_or_go_with_their_values(self):
        for name in ("a", "i"):
            self.source.graph.quantization_annotation.add(tensor_name=name).quant_parameter_tensor_names.add(
                key="SCALE_TENSOR", value="scale"
            )
        for command in ("simplify", "extract --from=i --to=a"):
            graph = Rewrite(self.source, command).model.graph
            self.assertEqual(
                [one.tensor_name for one in graph.quantization_annotation],
                ["a"] if command == "simplify" else ["a", "i"],
            )
            self.assertIn("scale", [weight.name for weight in graph.initializer])

    def test_sharding_specs_go_with_their_ports(self):
        specs = self.source.graph.node[1].device_configurations.add(configuration_id="two").sharding_spec
        specs.extend(onnx.ShardingSpecProto(tensor_name=name, device=[0, 1]) for name in ("i", "a"))
        (kept,) = Rewrite(self.source, "simplify").model.graph.node[0].device_configurations
        self.assertEqual([spec.tensor_name for spec in kept.sharding_spec], ["a"])

    def test_training_keeps_what_it_needs_or_goes(self):
        training = self.source.training_info.add(
            algorithm=parser.parse_graph("t () => (float[1, 1] next) { next = Sub(w, p) }")
        )
        training.update_binding.add(key="w", value="next")
        made = Rewrite(self.source, "simplify")
        self.assertEqual(made.types, ["Relu", "MatMul", "Mul"])
        self.assertEqual((list(made.model.graph.node[1].input), made.model.graph.node[1].output[0]), (["a", "w"], "p"))
        self.assertEqual(
            (len(made.model.graph.input), len(made.model.graph.output), len(made.model.training_info)), (1, 1, 1)
        )
        for command in ("extract --to=a", "tile --along=n --piece=2"):
            self.assertFalse(Rewrite(self.source, command).model.training_info)


unittest.main()
