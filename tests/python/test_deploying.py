"""Batches, parts of outputs, stages and constants, each held against the original in onnxruntime."""

import graft
import numpy as np
import onnx
import onnxruntime
import pytest

FROZEN = {
    "baked in": "(float[1,6] x) => (float[] y) <int64[3] s = {1, 2, 3}> { r = Reshape(x, s) y = Softmax(r) }",
    "over everything": "(float[1,6] x) => (float[] y) { m = ReduceMax<keepdims = 0>(x) y = Sub(x, m) }",
    "a scalar": "(float[1,6] x) => (float[] y) { y = ReduceMean<keepdims = 0>(x) }",
    "a token in front": "(float[1,2] x) => (float[] y) <float[1,1] t = {7}> { y = Concat<axis = 1>(t, x) }",
    "joined along it": "(float[1,2] x) => (float[] y) { e = Exp(x) y = Concat<axis = 0>(x, e) }",
    "broadcast away": "(float[1,2] x) => (float[] y) <float[3,1] c = {1, 2, 3}> { y = Mul(x, c) }",
    "by position": "(float[1,3] x) => (float[] y) { y = Trilu<upper = 0>(x) }",
    "inside": """(float[1,2,3] x) => (float[] y) <int64[2] s = {3, 2}> {
        t = Transpose<perm = [1, 0, 2]>(x) r = Reshape(t, s) y = Softmax<axis = 0>(r) }""",
    "a first state": """(float[1,4,1] x) => (float[] y) <float[1,1,1] w = {0.5}, float[1,1,1] h = {0.9}> {
        t = Transpose<perm = [1, 0, 2]>(x) y = RNN<hidden_size = 1>(t, w, w, "", "", h) }""",
    "stated sizes": """(float[1,1,2,2] x) => (float[] y) <int64[4] s = {1, 1, 3, 5}> {
        y = Resize<mode = "linear">(x, "", "", s) }""",
    "its own scale": "(float[1,6] x) => (float[] y) { q, s, z = DynamicQuantizeLinear(x) y = DequantizeLinear(q, s, z) }",
    "its own size": "(float[1,n] x) => (float[] y) { s = Size(x) f = Cast<to = 1>(s) y = Div(x, f) }",
    "a shared output": "(float[1,2] x, float[2] k) => (float[] y, float[] z) { y = Add(x, k) z = Neg(k) }",
    "pinned": "(float[b,6] x) => (float[] y) <int64[3] s = {1, 2, 3}> { y = Reshape(x, s) }",
}


def run(model, feed):
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
    session = onnxruntime.InferenceSession(source)
    made = session.run(None, {port.name: feed[port.name] for port in session.get_inputs()})
    return dict(zip((port.name for port in session.get_outputs()), made))


def noise_for(model, seed=0, **sizes):
    noise = np.random.default_rng(seed)
    return {
        value.name: noise.uniform(1, 2, graft.evaluate(value.shape, sizes)).astype(value.dtype)
        for value in graft.infer(model).inputs
    }


@pytest.mark.parametrize("case", FROZEN)
def test_a_batch_equals_separate_runs(parse, case):
    model = parse(FROZEN[case])
    batched = graft.batch(model).model
    onnx.checker.check_model(batched, full_check=True)
    for count in 1, 2, 3:
        feeds = [noise_for(model, row, b=1, n=4) | {"k": np.float32([3, 4])} for row in range(count)]
        singles = [run(model, feed) for feed in feeds]
        for name, got in run(batched, feeds[0] | {"x": np.concatenate([feed["x"] for feed in feeds])}).items():
            rows = [np.atleast_1d(single[name]) for single in singles]
            axis = next((k for k, (a, b) in enumerate(zip(got.shape, rows[0].shape)) if a != b), 0)
            np.testing.assert_allclose(got, np.concatenate(rows, axis), atol=1e-5)


def test_options_say_where_the_batch_lies(parse):
    model = parse("(float[3,1] x, float[1] gain) => (float[] y) { m = ReduceSum(x) y = Mul(m, gain) }")
    report = graft.batch(model, along={"x": 1}, check=1)
    assert [str(value.shape) for value in graft.infer(report.model).inputs] == ["(3, batch)", "(1,)"]
    with pytest.raises(graft.RequestError, match="a dim of 1"):
        graft.batch(model, along={"x": 0})
    with pytest.raises(graft.ModelError, match="NonZero"):
        graft.batch(parse("(float[1,3] x) => (int64[] y) { y = NonZero(x) }"))


def test_rows_that_affect_each_other_are_found(parse, llama):
    assert graft.check(llama, independent="batch")
    for node in "y, s, z = DynamicQuantizeLinear(e)", "y = Softmax<axis = 0>(e)", "t = Transpose(e) y = MatMul(e, t)":
        kind = "uint8" if "Quantize" in node else "float"
        (fault,) = graft.check(
            parse(f"(float[b,4] x) => ({kind}[b,?] y) {{ e = Exp(x) {node} }}"), independent="b"
        ).faults
        assert fault.node == "y"
    doubled = parse('(float[b,3] x, float["2*b",3] z) => (float["2*b",3] y) { y = Softmax<axis = 0>(z) }')
    assert not graft.check(doubled, independent="b")


@pytest.mark.parametrize("part", [":, -1:", ":, -1", "..., 3:9", "0, 1:-1, :5", ":, 2:100"])
def test_a_part_of_an_output(llama, part):
    report = graft.extract(llama, to=f"linear_14[{part}]", keep_outputs=True)
    assert len(report.outputs) == 5
    for seq in 1, 2, 7:
        feed = noise_for(llama, batch=2, seq=seq, past=3, total=seq + 3)
        want, got = run(llama, feed), run(bytes(report.model), feed)
        np.testing.assert_allclose(got["linear_14"], eval(f"linear_14[{part}]", want), atol=1e-5, strict=True)
        np.testing.assert_allclose(got["cat_12"], want["cat_12"], atol=1e-5)


def test_a_part_takes_less_work(llama, unet):
    sizes = {"batch": 1, "seq": 64, "past": 0, "total": 64}
    work = lambda model, **given: graft.cost(model, **given).multiply_adds
    assert work(graft.extract(llama, to="linear_14[:, -1:]").model, bind=sizes) < 0.65 * work(llama, bind=sizes)
    fixed, (name,) = {"pixels": [1, 3, 64, 64]}, (value.name for value in graft.infer(unet).outputs)
    assert work(graft.extract(unet, inputs=fixed, to=f"{name}[:, :, 30:34]", check=1).model) < work(unet, inputs=fixed)


@pytest.mark.parametrize("part", ["::2", "0, 0, 0, 0", "x", ":, 3:3", ""])
def test_a_part_that_is_none_is_refused(llama, part):
    with pytest.raises(graft.RequestError):
        graft.extract(llama, to=f"linear_14[{part}]")


@pytest.mark.parametrize("count", [1, 2, 3])
def test_stages_give_the_outputs_one_after_the_other(llama, tmp_path, count):
    stages = graft.extract(llama, stages=count, output=tmp_path / "stage.onnx").stages
    assert [path.name for path in stages] == [f"stage.{k + 1}.onnx" for k in range(count)]
    values = noise_for(llama, batch=2, seq=5, past=3, total=8)
    wanted = run(llama, values)
    for stage in stages:
        values |= run(stage, values)
    for name, want in wanted.items():
        np.testing.assert_allclose(values[name], want, atol=1e-5)


def test_stages_fit_their_weights_and_pass_the_fewest_bytes(parse):
    model = parse(
        "(float[n,4] x) => (float[] y) { a = MatMul(x, u) b = MatMul(a, v) c = MatMul(b, w) y = MatMul(c, z) }"
    )
    for name, dims in ("u", (4, 64)), ("v", (64, 2)), ("w", (2, 64)), ("z", (64, 4)):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(dims, np.float32), name))
    report = graft.extract(model, max_weights=2600)
    assert len(report.stages) == 2 and report.inputs == ("b",)
    with pytest.raises(graft.RequestError, match="'a'.* 1024 bytes"):
        graft.extract(model, max_weights=1000)


def test_an_input_is_set(parse):
    model = parse("""(float[n] x, bool[1] on, float[k] taps) => (float[] y) {
        y = If(on) <then_branch = t () => (float[] a) { inner = Exp(x) a = Concat<axis = 0>(inner, taps) },
                    else_branch = e () => (float[] b) { b = Neg(x) }> }""")
    assert str(graft.infer(model, set={"on": True, "taps": np.float32([1, 2])})["y"].shape) == "(n + 2,)"
    assert [node.op_type for node in graft.simplify(model, set={"on": "false"}, check=1).graph.node] == ["Neg"]
    assert graft.extract(model, to="inner").inputs == ("x",)
    assert len(graft.extract(model, set={"on": True}, max_weights="1MB").stages) == 1
    with pytest.raises(graft.RequestError, match="does not run"):
        graft.extract(model, to="inner", set={"on": False})
    for wrong in {"on": 2}, {"on": [1, 0]}, {"taps": "a"}, {"y": 1}:
        with pytest.raises(graft.RequestError, match="cannot set"):
            graft.infer(model, set=wrong)


def test_a_dim_that_is_named_by_a_formula(parse):
    model = parse("(float[seq] x, float[past] cache, float[m] mask) => (int64[] y) { y = Shape(mask) }")
    model.graph.input[2].type.tensor_type.shape.dim[0].dim_param = "past + seq"
    assert graft.infer(model, bind={"seq": 2, "past": 3})["mask"].shape == (5,)
    assert graft.cost(model, bind={"seq": 1}, largest="past", max_memory=1000).largest == {"past": 123}
    feed = {name: np.ones(size, np.float32) for name, size in (("x", 1), ("cache", 1), ("mask", 7))}
    assert run(graft.simplify(model), feed)["y"] == 7
    assert [port.name for port in graft.pad(model, to={"seq": 2, "past": 3}).model.graph.input][3:] == [
        "size.past",
        "size.seq",
    ]


def test_an_assumption_bounds_a_size_that_the_data_decides(parse):
    model = parse("(int64 n) => (int64[] y) <int64 one = {1}> { y = Range(one, n, one) }")
    (size,) = graft.infer(model)["y"].shape
    assert "at most 800 B" in str(graft.cost(model, assume=f"{size} <= 100"))
    with pytest.raises(graft.RequestError, match="range7"):
        graft.simplify(model, assume="range7 <= 100")


@pytest.mark.parametrize("kind", ["wrap", "quantize"])
def test_what_needs_the_whole_of_a_tensor_is_tiled(parse, kind):
    middle = {
        "wrap": 'p = Pad<mode = "wrap">(x, ring) a = Conv(p, u) r = Relu(a) q = Pad<mode = "wrap">(r, ring) y = Conv(q, v)',
        "quantize": "a = Conv(x, u) q, s, z = DynamicQuantizeLinear(a) r = DequantizeLinear(q, s, z) y = Conv(r, v)",
    }[kind]
    model = parse(f"(float[1,1,h,w] x) => (float[] y) <int64[8] ring = {{0, 0, 1, 1, 0, 0, 1, 1}}> {{ {middle} }}")
    model.opset_import[0].version = 19
    for name, dims in ("u", (16, 1, 3, 3)), ("v", (1, 16, 3, 3)):
        weights = np.random.default_rng(0).integers(-2, 3, dims).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, name))
    report = graft.tile(model, along=["h", "w"], piece=16)
    assert report.after.peak_bytes < report.before.peak_bytes / 2
    for sizes in (5, 6), (37, 50):
        feed = {"x": np.random.default_rng(1).integers(-9, 9, (1, 1, *sizes)).astype(np.float32)}
        np.testing.assert_allclose(run(report.model, feed)["y"], run(model, feed)["y"], atol=1e-3)


def test_a_rotation_that_onnxruntime_fuses_is_kept(parse):
    model = parse("""(float[b,s,2,4] q, float[b,1,s,4] cos, float[b,1,s,4] sin) => (float[] y)
        <int64 last = {3}, int64 two = {2}, int64[1] zero = {0}, int64[1] axis = {3}, int64[1] end = {99}> {
        x = Transpose<perm = [0, 2, 1, 3]>(q) dims = Shape(x) width = Gather(dims, last) half = Div(width, two)
        cut = Unsqueeze(half, zero) left = Slice(x, zero, cut, axis) right = Slice(x, cut, end, axis) n = Neg(right)
        turned = Concat<axis = 3>(n, left) p = Mul(x, cos) r = Mul(turned, sin) y = Add(p, r) }""")
    kinds = lambda **given: sorted(node.op_type for node in graft.simplify(model, **given).graph.node)
    assert kinds() == sorted(node.op_type for node in model.graph.node)
    assert "Shape" not in kinds(fewest_nodes=True) + kinds(bind={"b": 1, "s": 3})


def test_a_gelu_by_tanh_stays_for_onnxruntime_to_fuse(parse):
    model = parse(
        """(float[n,4] x) => (float[] y) <float half = {0.5}, float three = {3}, float c = {0.044715},
        float root = {0.7978845608}, float one = {1}> { h = Mul(x, half) p = Pow(x, three) q = Mul(p, c) s = Add(x, q)
        r = Mul(s, root) t = Tanh(r) g = Add(t, one) y = Mul(h, g) }"""
    )
    model.opset_import[0].version = 20
    assert len(graft.simplify(model).graph.node) == 8
    assert [node.op_type for node in graft.simplify(model, fewest_nodes=True).graph.node] == ["Gelu"]


@pytest.mark.parametrize("step, nodes", [(-1, 1), (1, 3)])
def test_pads_in_the_order_of_torch_take_one_gather(parse, step, nodes):
    first, last = (-1, -99) if step < 0 else (0, 99)
    model = parse(f"""(int64[6] x) => (int64[6] y) <int64[2] pairs = {{-1, 2}}, int64[1] first = {{{first}}},
        int64[1] last = {{{last}}}, int64[1] axis = {{0}}, int64[1] step = {{{step}}}, int64[1] flat = {{-1}}> {{
        p = Reshape(x, pairs) s = Slice(p, first, last, axis, step) t = Transpose(s) y = Reshape(t, flat) }}""")
    simple, feed = graft.simplify(model), {"x": np.arange(6)}
    assert len(simple.graph.node) == nodes
    np.testing.assert_array_equal(run(simple, feed)["y"], run(model, feed)["y"])


def test_onnxruntime_copies_a_matrix_but_not_a_table(parse):
    def needed(body):
        model = parse(f"(int64[1] at, float[1,1024] x) => (float[] y) {{ {body} }}")
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((1024, 1024), np.float32), "w"))
        return graft.cost(model, runtime="onnxruntime").runtime_bytes

    assert needed("y = MatMul(x, w)") - needed("y = Gather(w, at)") == 4 * 2**20
