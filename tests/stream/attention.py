"""Streamed, sliced and tiled attention gives the offline outputs, in each way that exporters write it. usage: attention.py GRAFT"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

GRAFT = sys.argv.pop(1)
RANDOM = np.random.default_rng(0)
LENGTHS = 1, 2, 7, 24, 41
CONSTANTS = """int64 zero = {0}, int64 one = {1}, int64 three = {3}, int64 six = {6}, int64 seven = {7}, int64[1] first = {0},
    int64[1] second = {1}, int64[1] third = {2}, int64[2] middle = {1, 2}, int64[4] heads = {0, 0, 2, 4}, int64[3] flat = {0, 0, 8},
    float nothing = {0}, float unit = {1}, float lowest = {-3e38}, float mild = {-10000}, float slope = {0.1},
    float[8] buckets = {1, -1, 2, 0, 0.5, -2, 3, 1}"""
# `gap` is how far a key lies before its query.
START = """dims = Shape(x)  n = Gather(dims, one)  keys = Range(zero, n, one)  queries = Unsqueeze(keys, second)
    gap = Sub(queries, keys)  causal = GreaterOrEqual(gap, zero)  parted = Reshape(x, heads)
    q = Transpose<perm = [0, 2, 1, 3]>(parted)  k = Transpose<perm = [0, 2, 3, 1]>(parted)  scores = MatMul(q, k)"""
END = "back = Transpose<perm = [0, 2, 1, 3]>(mixed)  y = Reshape(back, flat)"
SOFTMAX = "weights = Softmax(masked)  mixed = MatMul(weights, q)"
FORMS = {
    "a comparison": f"masked = Where(causal, scores, lowest)  {SOFTMAX}",
    "a triangle of ones, times -10,000": f"""square = Shape(gap)  ones = Expand(unit, square)  upper = Trilu(ones, one)
        bias = Mul(upper, mild)  masked = Add(scores, bias)  {SOFTMAX}""",
    "linear positions": f"""real = Cast<to = 1>(gap)  bias = Mul(real, slope)  tilted = Sub(scores, bias)
        masked = Where(causal, tilted, lowest)  {SOFTMAX}""",
    "bucketed positions": f"""far = Abs(gap)  bucket = Min(far, seven)  bias = Gather(buckets, bucket)  tilted = Add(scores, bias)
        masked = Where(causal, tilted, lowest)  {SOFTMAX}""",
    "a band with look-ahead": f"far = Abs(gap)  near = Less(far, three)  masked = Where(near, scores, lowest)  {SOFTMAX}",
    "a softmax that is written out": """masked = Where(causal, scores, lowest)  last = Constant<value = int64[1] {3}>()
        top = ReduceMax(masked, last)  shifted = Sub(masked, top)  raised = Exp(shifted)  total = ReduceSum(raised, last)
        weights = Div(raised, total)  mixed = MatMul(weights, q)""",
    "weights without a softmax": "weights = Where(causal, scores, nothing)  mixed = MatMul(weights, q)",
    "the operator": "mixed = Attention<is_causal = 1>(q, q, q)",
    "the operator with grouped keys and a band": """near = Less(gap, six)  few = Slice(q, first, second, second)
        mixed = Attention<is_causal = 1>(q, few, few, near)""",
}


def model_of(nodes, inputs="float[b, time, 8] x"):
    head = f'<ir_version: 10, opset_import: ["" : 23]> net ({inputs}) => (float[b, time, 8] y) <{CONSTANTS}>'
    return onnx.parser.parse_model(f"{head} {{ {nodes} }}")


def session_of(model):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def rewritten(verb, model, *words):
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, source := Path(folder, "offline.onnx"))
        output = [] if verb == "slice" else ["--along=time", "-o", out := Path(folder, "live.onnx")]
        done = subprocess.run([GRAFT, verb, source, "--json", *output, *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return output and onnx.load(out), json.loads(done.stdout), done.stderr


def streamed(model, *words):
    return rewritten("stream", model, *words)


def rows_needed(model):
    """Of the input, for rows 20:24 of 41."""
    return rewritten("slice", model, "--bind=b=2,time=41", "--value=y", "--axis=1", "--range=20:24")[1]["inputs"]["x"][
        1
    ]


def run_in_steps(session, layout, signals, others):
    """Past the end there are NaNs."""
    length, chunk, output = signals["x"].shape[1], layout["inputs"]["x"]["chunk"], layout["outputs"]["y"]
    kinds = {"tensor(float)": np.float32, "tensor(int64)": np.int64, "tensor(bool)": bool}
    size = lambda dim: 0 if str(dim).startswith("stream.") else eval(str(dim), {"b": 2, "source": 5, "chunks": 1})
    feed = {port.name: np.zeros([*map(size, port.shape)], kinds[port.type]) for port in session.get_inputs()} | others
    pieces, done = [], 0
    while done < length + output["delay"]:
        count = chunk * (int(RANDOM.integers(1, 6)) if layout.get("multiples") else 1)
        for name, signal in signals.items():
            feed[name] = np.full((2, count, *signal.shape[2:]), np.nan if name == "x" else 1, signal.dtype)
            feed[name][:, : max(length - done, 0)] = signal[:, done : done + count]
        done += count
        if layout["length"]:
            feed[layout["length"]] = np.array(length if done > length else -1)
        results = dict(zip((port.name for port in session.get_outputs()), session.run(None, feed), strict=True))
        feed |= {state["input"]: results[state["output"]] for state in layout["states"]}
        pieces.append(results["y"])
    return np.concatenate(pieces, 1)[:, output["delay"] :][:, :length]


class Attention(unittest.TestCase):
    def agrees(self, model, *words, others=None, is_masked=False):
        live, layout, _ = streamed(model, *words)
        offline, session = session_of(model), session_of(live)
        for length in LENGTHS:
            signals = {"x": RANDOM.standard_normal((2, length, 8), np.float32)}
            shown = np.arange(length) >= [[0], [2 * is_masked]]
            if is_masked:
                signals["mask"] = shown
            (want,) = offline.run(None, signals | (others or {}))
            np.testing.assert_allclose(
                run_in_steps(session, layout, signals, others or {})[shown], want[shown], 1e-4, 1e-4
            )
        return live

    def test_each_form_at_each_kind_of_chunk(self):
        for name, nodes in FORMS.items():
            for words in (
                ["--chunk=1"],
                ["--chunk=3", "--pack-state"],
                ["--chunk=any"],
                ["--chunk=2", "--max-length=41"],
            ):
                with self.subTest(name, words=words):
                    self.agrees(model_of(f"{START} {nodes} {END}"), *words)

    def test_a_padding_mask_spoils_no_other_position(self):
        nodes = f"shown = Unsqueeze(mask, middle)  both = And(shown, causal)  masked = Where(both, scores, lowest)  {SOFTMAX}"
        for chunk in (1, "any"):
            self.agrees(
                model_of(f"{START} {nodes} {END}", "float[b, time, 8] x, bool[b, time] mask"),
                f"--chunk={chunk}",
                is_masked=True,
            )

    def test_a_greatest_length_fixes_every_shape_and_is_checked(self):
        live, layout, _ = streamed(
            model_of(f"{START} {FORMS['a comparison']} {END}"), "--chunk=1", "--max-length=9", "--bind=b=2"
        )
        self.assertTrue(
            all(dim.HasField("dim_value") for port in live.graph.input for dim in port.type.tensor_type.shape.dim)
        )
        with self.assertRaisesRegex(Exception, "requires time <= 9"):
            run_in_steps(session_of(live), layout, {"x": np.zeros((2, 10, 8), np.float32)}, {})

    def test_grouped_keys_are_kept_before_they_are_repeated(self):
        nodes = """few = Slice(q, first, second, second)  twice = Constant<value = int64[4] {1, 2, 1, 1}>()  v = Expand(few, twice)
            turned = Transpose<perm = [0, 1, 3, 2]>(v)  own = MatMul(q, turned)  masked = Where(causal, own, lowest)
            weights = Softmax(masked)  mixed = MatMul(weights, v)"""
        model = model_of(f"{START} {nodes} {END}")
        self.agrees(model, "--chunk=any")
        self.assertEqual(streamed(model, "--chunk=1")[1]["state_bytes"], "16*b*time + 8")

    def test_the_keys_of_a_cross_attention_are_computed_once(self):
        nodes = f"""{START} {FORMS["a comparison"]} {END.replace("y =", "z =")}  projected = MatMul(encoded, w)
            turned = Transpose<perm = [0, 2, 1]>(projected)  cross = MatMul(z, turned)  p = Softmax(cross)  y = MatMul(p, projected)"""
        model = model_of(nodes, "float[b, time, 8] x, float[b, source, 8] encoded")
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(RANDOM.standard_normal((8, 8), np.float32) / 4, "w")
        )
        live = self.agrees(model, "--chunk=2", others={"encoded": RANDOM.standard_normal((2, 5, 8), np.float32)})
        self.assertFalse(any(node.op_type == "MatMul" and "encoded" in node.input for node in live.graph.node))

    def test_a_mild_mask_gets_a_warning(self):
        self.assertIn(
            "adds only -10000",
            streamed(model_of(f"{START} {FORMS['a triangle of ones, times -10,000']} {END}"), "--chunk=1")[2],
        )
        self.assertEqual(streamed(model_of(f"{START} {FORMS['a comparison']} {END}"), "--chunk=1")[2], "")

    def test_the_windows_of_the_operator(self):
        """onnxruntime does not have them yet, so the offline model has a mask in their place."""
        model = model_of(f"{START} mixed = Attention<left_window_size = 6, right_window_size = 1>(q, q, q) {END}")
        model.opset_import[0].version = 25
        live, layout, _ = streamed(model, "--chunk=3")
        live.opset_import[0].version = 23
        masked = model_of(f"""{START} near = Less(gap, seven)  late = Neg(gap)  soon = LessOrEqual(late, one)
            both = And(near, soon)  mixed = Attention(q, q, q, both) {END}""")
        signals = {"x": RANDOM.standard_normal((2, 41, 8), np.float32)}
        (want,) = session_of(masked).run(None, signals)
        np.testing.assert_allclose(run_in_steps(session_of(live), layout, signals, {}), want, 1e-4, 1e-4)

    def test_a_slice_leaves_out_the_keys_that_are_hidden(self):
        bands = {"a band with look-ahead": [18, 26], "the operator with grouped keys and a band": [15, 24]}
        for name, nodes in FORMS.items():
            self.assertEqual(rows_needed(model_of(f"{START} {nodes} {END}")), bands.get(name, [0, 24]), name)
        blocks = "own = Div(queries, six)  other = Div(keys, six)  same = Equal(own, other)  masked = Where(same, scores, lowest)"
        self.assertEqual(rows_needed(model_of(f"{START} {blocks} {SOFTMAX} {END}")), [18, 24])

    def test_a_query_that_sees_no_key_needs_them_all(self):
        for name in "a comparison", "a softmax that is written out":
            nodes = "late = Sub(gap, seven)  later = Sub(late, seven)  latest = Sub(later, seven)  seen = Greater(latest, zero)"
            self.assertEqual(
                rows_needed(model_of(f"{START} {nodes} {FORMS[name].replace('causal', 'seen')} {END}")), [0, 41]
            )

    def test_a_tile_reads_only_its_band(self):
        band = "far = Abs(gap)  near = Less(far, three)"
        for name, nodes in FORMS.items():
            if "far =" in nodes or "Trilu" in nodes or "grouped" in name:
                continue
            nodes = nodes.replace("<is_causal = 1>(q, q, q)", "(q, q, q, near)")
            model = model_of(f"{START} {band} {nodes.replace('causal', 'near')} {END}")
            for words in ["--assume=time <= 4000", "--bind=b=2"], ["--bind=b=2,time=400"]:
                with self.subTest(name, words=words):
                    tiled, report, _ = rewritten("tile", model, "--piece=16", *words)
                    self.assertLess(report["after"]["multiply_adds"], report["before"]["multiply_adds"] / 10)
                    for length in (400,) if "time=400" in words[0] else (*LENGTHS, 400):
                        feed = {"x": RANDOM.standard_normal((2, length, 8), np.float32)}
                        (want,), (got,) = (session_of(one).run(None, feed) for one in (model, tiled))
                        np.testing.assert_allclose(got, want, 1e-4, 1e-4)

    def test_a_tile_keeps_all_keys_where_the_data_may_hide_its_band(self):
        nodes = f"""far = Abs(gap)  near = Less(far, three)  shown = Unsqueeze(mask, middle)  both = And(shown, near)
            masked = Where(both, scores, lowest)  {SOFTMAX}"""
        model = model_of(f"{START} {nodes} {END}", "float[b, time, 8] x, bool[b, time] mask")
        feed = {"x": RANDOM.standard_normal((2, 41, 8), np.float32), "mask": np.arange(41) >= [[0], [20]]}
        (want,), (got,) = (session_of(one).run(None, feed) for one in (model, rewritten("tile", model, "--piece=4")[0]))
        np.testing.assert_allclose(got, want, 1e-4, 1e-4)


unittest.main()
