import itertools

import graft
import numpy as np
import onnx
import onnxruntime
import pytest

# In each of these, zeros in the padding would change the result.
CASES = {
    "mean": "(float[2,n] x) => (float[] y) { y = ReduceMean(x) }",
    "mean of nothing": """(float[2,n] x) => (float[] y) <int64[1] from = {3}, int64[1] to = {99}, int64[1] last = {1}> {
        s = Slice(x, from, to, last) y = ReduceMean(s) }""",
    "resized to the same size": """(float[2,n] x) => (float[] y) <float[2] by = {1, 1.25}> {
        y = Resize<mode = "linear">(x, "", by) }""",
    "resized to a size that float32 rounds": """(float[2,n] x) => (float[] y) <float[2] by = {1, 1.3}> {
        y = Resize<mode = "linear", coordinate_transformation_mode = "pytorch_half_pixel">(x, "", by) }""",
    "cropped to the same size": """(float[2,n] x) => (float[] y) <float[4] box = {0, 0.2, 1, 0.7}, int64[2] to = {2, 4}> {
        y = Resize<mode = "linear", coordinate_transformation_mode = "tf_crop_and_resize">(x, box, "", to) }""",
    "resized along another dim": """(float[2,n] x) => (float[] y) <int64[2] new = {0, 1}, float[4] by = {1, 1, 1.5, 1}> {
        a = Abs(x) p = Div(x, a) u = Unsqueeze(p, new) y = Resize<mode = "cubic">(u, "", by) }""",
    "joined without being empty": """(float[2,n] x) => (float[] y) <int64 at = {0}> {
        first = Gather<axis = 1>(x, at) a = Abs(x) p = Div(x, a) c = Concat<axis = 1>(p, p) y = ReduceSum(c) }""",
    "softmax": "(float[2,n] x) => (float[] y) { y = Softmax(x) }",
    "merged": "(float[2,n] x) => (float[] y) <int64[1] all = {-1}> { y = Reshape(x, all) }",
    "joined": "(float[2,n] x) => (float[] y) { e = Exp(x) y = Concat<axis = 1>(x, e) }",
    "last": "(float[2,n] x) => (float[] y) <int64 at = {-1}> { y = Gather<axis = 1>(x, at) }",
    "by its size": "(float[2,n] x) => (float[] y) { s = Size(x) f = Cast<to = 1>(s) y = Div(x, f) }",
    "backward": """(float[2,n] x) => (float[] y, float[] h) <int64[3] dims = {-1, 1, 2},
        float[1,1,2] w = {0.5, -1}, float[1,1,1] r = {0.7}, float[1,2] b = {0.3, 0.1}> {
        t = Transpose(x) s = Reshape(t, dims) y, h = RNN<hidden_size = 1, direction = "reverse">(s, w, r, b) }""",
    "largest": """(float[2,n] x) => (float[] y, int64[] at) <int64[1] k = {1}> {
        a = Abs(x) m = Neg(a) y, at = TopK(m, k) }""",
    "all sorted": "(float[2,n] x) => (float[] y, int64[] at) { k = Shape<start = 1>(x) y, at = TopK<largest = 0>(x, k) }",
    "places": "(float[2,n] x) => (int64[] y) <float c = {0.2}> { b = Less(x, c) y = NonZero(b) }",
    "chosen": """(float[2,n] x) => (float[] y, float[] z) <float c = {0.2}, int64 row = {0}> {
        r = Gather(x, row) b = Less(r, c) y = Compress<axis = 1>(x, b) z = ReduceSum(y) }""",
    "masked": """(float[2,n] x) => (float[] y) <float c = {0.2}> {
        b = Less(x, c) n = NonZero(b) at = Transpose(n) v = GatherND(x, at) e = Exp(v) y = ScatterND(x, at, e) }""",
    "scattered": """(float[2,n] x) => (float[] y) <int64[1] k = {1}> {
        v, at = TopK<axis = 0>(x, k) e = Exp(v) y = ScatterElements<reduction = "add">(x, at, e) }""",
    "boxes": """(float[2,n] x) => (int64[] y) <int64[3] bs = {1, -1, 4}, int64[3] ss = {1, 2, -1}, float one = {1},
        int64[1] most = {3}, float[1] overlap = {0.3}> {
        far = Add(x, one) c = Concat<axis = 0>(x, far) t = Transpose(c) boxes = Reshape(t, bs) scores = Reshape(x, ss)
        y = NonMaxSuppression(boxes, scores, most, overlap) }""",
}
REPEATED = """(float[n] x) => (float[] y) <int64 zero = {0}, int64 one = {1}> {
    s = ReduceSum<keepdims = 0>(x) count = Cast<to = 7>(s) r = Range(zero, count, one) f = Cast<to = 1>(r) y = Softmax(f) }"""


def session_of(model):
    return onnxruntime.InferenceSession(model.SerializeToString() if isinstance(model, onnx.ModelProto) else model)


def assert_same(original, padded, feed):
    for want, got in zip(original.run(None, feed), padded.run(None, feed), strict=True):
        assert want.shape == got.shape
        np.testing.assert_allclose(got, want, atol=1e-4)


EMPTY = {
    "safe mean": """(float[n] x) => (float[] y) <int64[1] one = {1}> {
        s = Shape(x) d = Max(s, one) f = Cast<to = 1>(d) t = ReduceSum(x) y = Div(t, f) }""",
    "has any": "(float[n] x) => (int64[] y) <int64[1] one = {1}> { s = Shape(x) y = Min(s, one) }",
    "softmax": """(float[n] x) => (float[] y) <int64[2] ends = {0, 2}> { s = Softmax(x) y = Pad(s, ends) }""",
    "sum of a softmax": "(float[n] x) => (float[] y) { s = Softmax(x) e = Cos(s) y = ReduceSum(e) }",
    "last": "(float[n] x) => (float[] y) <int64[1] from = {-1}, int64[1] to = {99}> { y = Slice(x, from, to) }",
}


@pytest.mark.parametrize("case", EMPTY)
def test_an_empty_input_gives_the_same(parse, case):
    model = parse(EMPTY[case])
    padded = graft.Padded(session_of(graft.pad(model, to={"n": 4}).model))
    for n in range(5):
        assert_same(session_of(model), padded, {"x": np.arange(n, dtype=np.float32)})


def test_the_middle_of_a_symmetric_resize_is_the_same(parse):
    model = parse("""(float[n] x) => (float[] y) <float[1] by = {0.7}> {
        y = Resize<nearest_mode = "floor", coordinate_transformation_mode = "half_pixel_symmetric">(x, "", by) }""")
    model.opset_import[0].version = 19
    padded = graft.Padded(session_of(graft.pad(model, to={"n": 60}).model))
    for n in range(2, 61):
        assert_same(session_of(model), padded, {"x": np.arange(n, dtype=np.float32)})


@pytest.mark.parametrize("rounding", ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"])
@pytest.mark.parametrize("coordinates", ["half_pixel", "pytorch_half_pixel", "asymmetric"])
@pytest.mark.parametrize("scales", ["1, 1.3", "0.7, 0.3", "1.2, 1.1", "2, 2.6"])
def test_the_runtime_still_chooses_the_nearest_position(parse, scales, coordinates, rounding):
    model = parse(f"""(float[m,n] x) => (float[] y) <float[2] by = {{{scales}}}> {{
        y = Resize<nearest_mode = "{rounding}", coordinate_transformation_mode = "{coordinates}">(x, "", by) }}""")
    fixed = graft.pad(model, to={"m": 6, "n": 40}).model
    assert "Resize" in {node.op_type for node in fixed.graph.node}
    original, padded = session_of(model), graft.Padded(session_of(fixed))
    for m, n in itertools.product((1, 2, 3, 6), range(1, 41)):
        assert_same(original, padded, {"x": np.arange(m * n, dtype=np.float32).reshape(m, n)})


RESIZES = {
    "shifted along no dim that keeps its size": (
        12,
        "float",
        "float[0] none = {}, int64[4] to = {1, 2, 1, 3}",
        """
        y = Resize<coordinate_transformation_mode = "tf_half_pixel_for_nn", nearest_mode = "ceil">(x, none, none, to)""",
    ),
    "cropped along no dim that keeps its size": (
        13,
        "float",
        "float[8] box = {0, 0, 0, 0, 1, 1, 0.5, 0.5}, int64[4] to = {1, 2, 2, 4}",
        """
        y = Resize<mode = "linear", coordinate_transformation_mode = "tf_crop_and_resize">(x, box, "", to)""",
    ),
    "filtered along no dim that keeps its size": (
        18,
        "float",
        "float[4] by = {1, 1, 1.25, 0.5}",
        """
        y = Resize<mode = "linear", antialias = 1>(x, "", by)""",
    ),
    "symmetric": (
        19,
        "float",
        "int64[4] to = {1, 2, 1, 7}",
        """
        y = Resize<coordinate_transformation_mode = "half_pixel_symmetric", nearest_mode = "ceil">(x, "", "", to)""",
    ),
    "to a size that onnx infers wrongly": (18, "float16", "float[4] by = {1, 1, 1, 1.3}", 'y = Resize(x, "", by)'),
    "to a size that the next node needs": (
        18,
        "float",
        "float[4] by = {1, 1, 2.6, 1.3}",
        """
        r = Resize(x, "", by) y = Softmax(r)""",
    ),
}


@pytest.mark.parametrize("case", RESIZES)
def test_a_resize_gives_what_onnxruntime_does(parse, case):
    opset, kind, constants, nodes = RESIZES[case]
    model = parse(f"({kind}[1,2,h,w] x) => ({kind}[] y) <{constants}> {{ {nodes} }}")
    model.opset_import[0].version = opset
    original, padded = session_of(model), graft.Padded(session_of(graft.pad(model, to={"h": 5, "w": 30}).model))
    for h, w in itertools.product(range(1, 6), range(2, 31)):
        x = np.random.default_rng(w).standard_normal((1, 2, h, w)).astype("float32" if kind == "float" else kind)
        assert_same(original, padded, {"x": x})


@pytest.mark.parametrize("first", ["Neg", "Abs"])
def test_a_pool_that_steps_over_its_input_gives_the_same(parse, first):
    model = parse(f"""(float[1,1,n] x) => (float[] y) {{
        a = {first}(x) y = MaxPool<kernel_shape = [2], dilations = [3], pads = [1, 1]>(a) }}""")
    padded = graft.Padded(session_of(graft.pad(model, to={"n": 6}).model))
    assert padded.run(None, {"x": np.ones((1, 1, 2), np.float32)}) == [np.finfo(np.float32).min]
    for n in range(2, 7):
        assert_same(session_of(model), padded, {"x": np.arange(n, dtype=np.float32).reshape(1, 1, n)})


def test_an_operator_that_onnx_has_withdrawn_is_written_out(parse):
    model = parse("(float[n] x) => (float[] y) { y = ScaledTanh<alpha = 2.0, beta = 0.5>(x) }")
    model.opset_import[0].version = 9
    assert_same(
        session_of(model), graft.Padded(session_of(graft.pad(model, to={"n": 4}).model)), {"x": np.float32([1, 2])}
    )


def test_half_a_spectrum_of_the_wrong_length_is_refused(parse):
    model = parse(
        "(float[1,n,2] x) => (float[] y) <int64 length = {8}> { y = DFT<inverse = 1, onesided = 1>(x, length) }"
    )
    with pytest.raises(graft.ModelError, match="runtimes differ"):
        graft.pad(model, to={"n": 6})


def test_interpolated_integers_are_exact_or_refused(parse):
    text = (
        '(uint8[1,1,1,n] x) => (uint8[] y) <float[4] by = {{1, 1, 1, {}}}> {{ y = Resize<mode = "linear">(x, "", by) }}'
    )
    doubled, tripled = parse(text.format(2)), parse(text.format(3))
    padded = graft.Padded(session_of(graft.pad(doubled, to={"n": 9}).model))
    assert_same(session_of(doubled), padded, {"x": np.uint8([[[[0, 30, 61, 90, 255]]]])})
    with pytest.raises(graft.ModelError, match="interpolates integers"):
        graft.pad(tripled, to={"n": 9})
    with pytest.raises(graft.ModelError, match="Resize"):
        graft.stream(tripled, along="n", chunk=4)


def test_an_output_that_is_an_input_outlives_its_run(parse):
    model = parse("(float[n] x) => (float[] y, float[n] x) { y = Neg(x) }")
    padded = graft.Padded(session_of(graft.pad(model, to={"n": 4}).model))
    found = [padded.run(["x"], {"x": np.full(3, k, np.float32)})[0] for k in range(3)]
    assert np.array_equal(found, [[k] * 3 for k in range(3)])


def test_a_rounded_size_that_rests_on_a_guard_is_stated(parse):
    model = parse("""(float[1,1,n] x) => (float[] y) <float[1,1,4] w = {1, 2, 3, 4}, float[3] by = {1, 2, 1.3}> {
        c = Conv(x, w) y = Resize(c, "", by) }""")
    padded = graft.Padded(session_of(graft.pad(model, to={"n": 40}).model))
    for n in (4, 13, 40):
        assert_same(session_of(model), padded, {"x": np.arange(n, dtype=np.float32).reshape(1, 1, n)})


def test_an_empty_input_that_cannot_be_padded_is_excluded_by_a_check(parse):
    model = parse("""(float[n] x) => (float[] y) <int64 zero = {0}> { s = Size(x) e = Equal(s, zero)
        y = If(e) <then_branch = a () => (float[] t) { t = ReduceSum(x) }, else_branch = b () => (float[] r) { r = Abs(x) }> }""")
    report = graft.pad(model, to={"n": 4})
    assert report.assumes == ("n >= 1",)
    padded = graft.Padded(session_of(report.model))
    assert_same(session_of(model), padded, {"x": np.float32([-1, 2])})
    with pytest.raises(Exception, match="requires n >= 1"):
        padded.run(None, {"x": np.float32([])})


@pytest.mark.parametrize("least", [1, 2])
def test_an_assumption_is_checked_though_no_output_needs_the_size(parse, least):
    model = parse(EMPTY["has any"])
    session = session_of(graft.pad(model, to={"n": 4}, assume=f"n >= {least}").model)
    feed = {"x": np.zeros(4, np.float32)}
    assert session.run(["y"], feed | {"size.n": np.int32([3])}) == [1]
    with pytest.raises(Exception, match=f"requires n >= {least}"):
        session.run(None, feed | {"size.n": np.int32([0])})


def test_a_size_that_the_original_keeps_from_zero_is_refused(parse):
    padded = graft.Padded(session_of(graft.pad(parse(CASES["last"]), to={"n": 4}).model))
    with pytest.raises(graft.RequestError, match="n >= 1"):
        padded.run(None, {"x": np.zeros((2, 0), np.float32)})


@pytest.mark.parametrize("case", CASES)
def test_every_smaller_size_gives_the_same(parse, case):
    model = parse(CASES[case])
    original, padded = session_of(model), graft.Padded(session_of(graft.pad(model, to={"n": 7}).model))
    for n in range(1, 8):
        assert_same(original, padded, {"x": np.random.default_rng(n).standard_normal((2, n), np.float32)})


def test_a_size_that_the_data_decides_overflows_into_a_larger_model(parse):
    model = parse(REPEATED)
    size = str(graft.infer(model)["y"].shape[0])
    with pytest.raises(graft.ModelError, match=f"--to {size}="):
        graft.pad(model, to={"n": 3})
    padded = graft.Padded(map(session_of, graft.pad(model, to={"n": 3, size: [4, 9]}).models))
    for count in 1, 4, 5, 9:
        assert_same(session_of(model), padded, {"x": np.float32([count - 1, 1])})
    with pytest.raises(graft.RequestError, match="is 10, and the largest model holds 9"):
        padded.run(None, {"x": np.float32([10])})


def test_several_models_share_their_weights_and_the_smallest_runs(llama, tmp_path):
    sizes = {"seq": [4, 8], "past": 6, "total": 14}
    report = graft.pad(llama, to=sizes, bind={"batch": 1}, opset=13, output=tmp_path / "out.onnx")
    assert [path.name for path in report.models] == ["out.seq4.onnx", "out.seq8.onnx"]
    assert len(list(tmp_path.iterdir())) == 3
    original, sessions, noise = session_of(llama), [*map(session_of, report.models)], np.random.default_rng(0)
    padded = graft.Padded(reversed(sessions))
    for seq, past in (8, 6), (5, 0), (1, 3):
        dims = {"batch": 1, "seq": seq, "past": past, "total": seq + past}
        feed = {
            port.name: noise.uniform(1, 2, [dims.get(dim, dim) for dim in port.shape]).astype(
                np.int64 if "int64" in port.type else np.float32
            )
            for port in original.get_inputs()
        }
        sessions[1].run = sessions[1].run if seq > 4 else None
        assert_same(original, padded, feed)


def test_a_padded_model_lowers_with_no_dynamic_dim(unet):
    padded = graft.pad(unet, inputs={"pixels": [1, 3, "h", "w"]}, to={"h": 32, "w": 48}).model
    known = graft.infer(graft.lower(padded).model)
    assert {type(dim) for name in known for dim in known[name].shape} == {int}


def test_inputs_that_do_not_fit_are_refused(parse):
    padded = graft.Padded(session_of(graft.pad(parse(CASES["mean"]), to={"n": 4}).model))
    for x, cause in (np.ones((2, 5), np.float32), "n is 5"), (np.ones((1, 3), np.float32), r"shape \(2, 3\)"):
        with pytest.raises(graft.RequestError, match=cause):
            padded.run(None, {"x": x})


def test_a_refusal_names_every_node(parse):
    model = parse("(float[n] x) => (float[] y, float[] z) { y = Unique(x) z = acme.Mystery(x) }")
    with pytest.raises(graft.ModelError, match=r"(?s)Unique.*Mystery"):
        graft.pad(model, to={"n": 4})


@pytest.mark.parametrize(
    "verb", [graft.simplify_with_report, lambda *given, **more: graft.extract(*given, to="y", **more)]
)
def test_a_rewriting_verb_takes_an_opset(parse, verb):
    model = parse("(float[n,3] x, float[3] g) => (float[] y) { y = LayerNormalization(x, g) }")
    older = verb(model, opset=13).model
    onnx.checker.check_model(older, full_check=True)
    assert {entry.domain: entry.version for entry in older.opset_import}[""] == 13
    assert_same(session_of(model), session_of(older), {"x": np.float32([[1, 2, 4]]), "g": np.float32([1, -2, 3])})


def test_sizes_that_the_original_cannot_take_are_refused(parse):
    model = parse(
        "(float[2,n] x) => (float[] y) <int64[3] s = {2, -1, 2}> { r = Reshape(x, s) y = Softmax<axis = 1>(r) }"
    )
    padded = graft.Padded(session_of(graft.pad(model, to={"n": 8}).model))
    assert_same(session_of(model), padded, {"x": np.arange(12, dtype=np.float32).reshape(2, 6)})
    with pytest.raises(graft.RequestError, match="needs n % 2 == 0"):
        padded.run(None, {"x": np.ones((2, 5), np.float32)})


def test_a_size_that_a_node_pins(parse):
    model = parse("(float[1,4,n] x) => (float[] y) <int64[2] a = {1, 9}, int64[2] b = {1, 4}> { y = Col2Im(x, a, b) }")
    padded = graft.Padded(session_of(graft.pad(model, to={"n": 8}).model))
    assert_same(session_of(model), padded, {"x": np.ones((1, 4, 6), np.float32)})
