import re

import graft
import numpy as np
import onnx
import onnxruntime
import pytest

NETWORK = """(float[b, 1, time] x, float[b, 1, 1] gain) => (y, z)
    <float[1, 1, 4] k = {1, -2, 3, 0.5}, int64[1] first = {0}, int64[1] last = {-3}, int64[1] axis = {2}> {
    a = Conv <pads = [2, 1], strides = [2]> (x, k)
    y = Mul(a, gain)
    z = Slice(x, first, last, axis)
}"""


def session_of(model):
    return onnxruntime.InferenceSession(model.SerializeToString())


@pytest.mark.parametrize(("chunk", "pack_state"), [(4, False), (4, True), ("any", False)])
def test_pieces_of_any_length_give_the_offline_outputs(parse, chunk, pack_state):
    model, noise = parse(NETWORK), np.random.default_rng(0)
    report = graft.stream(model, along="time", chunk=chunk, pack_state=pack_state)
    assert (report.hop, report.history, report.delays) == (2, 2, {"y": 0, "z": 0})
    streamer = graft.Streamer(session_of(report.model))
    for length in (4, 24, 29):
        x, gain = noise.random((3, 1, length), np.float32), noise.random((3, 1, 1), np.float32)
        pieces = [streamer.push({"x": piece, "gain": gain}) for piece in np.split(x, [0, 1, 3, 16], 2)]
        pieces.append(streamer.flush())
        for name, want in zip("yz", session_of(model).run(None, {"x": x, "gain": gain})):
            np.testing.assert_allclose(np.concatenate([piece[name] for piece in pieces], 2), want, atol=1e-6)


def test_metadata_without_the_dims_of_its_outputs_still_runs(parse):
    model = graft.stream(parse(NETWORK), along="time", chunk=4).model
    (entry,) = (entry for entry in model.metadata_props if entry.key == "graft.stream")
    entry.value, count = re.subn(r',"dims":\[.*?\]', "", entry.value)
    assert count == 2
    ones = np.ones((3, 1, 1), np.float32)
    assert graft.Streamer(session_of(model)).push({"x": ones, "gain": ones})["y"].shape == (3, 1, 0)


def test_a_wrong_piece_is_refused(parse):
    model = parse(NETWORK)
    with pytest.raises(graft.RequestError, match="graft.stream"):
        graft.Streamer(session_of(model))
    streamer = graft.Streamer(session_of(graft.stream(model, along="time").model))
    with pytest.raises(graft.RequestError, match="expected the inputs"):
        streamer.push(np.zeros((1, 1, 4), np.float32))
    with pytest.raises(graft.RequestError, match="empty"):
        streamer.flush()


def test_signals_of_two_rates_may_come_out_of_step(parse):
    model = parse("""(float[1, 1, time] frames, float[1, 1, samples] x) => (y) <float[1, 1, 2] k = {1, -2}> {
        spread = ConvTranspose <strides = [2]> (frames, k)
        both = Add(spread, x)
        y = Conv <pads = [0, 1]> (both, k)
    }""")
    streamer = graft.Streamer(session_of(graft.stream(model, along="time", chunk=2, assume="samples == 2*time").model))
    frames, x = np.float32([[range(7)]]), np.float32([[range(14)]])
    first = streamer.push({"frames": frames[..., :6], "x": x[..., :5]})
    with pytest.raises(graft.RequestError, match="expected 12 positions"):
        streamer.flush()
    pieces = [first, streamer.push({"frames": frames[..., 6:], "x": x[..., 5:]}), streamer.flush()]
    assert np.array_equal(np.concatenate(pieces, 2), session_of(model).run(None, {"frames": frames, "x": x})[0])


ENDS = {
    "the last states of an LSTM": "t = Transpose <perm = [2, 0, 1]> (a)  s, y, z = LSTM <hidden_size = 1> (t, w, w)",
    "a last state beside the signal": "t = Transpose <perm = [2, 0, 1]> (a)  u = Slice(w, zero, three, one)  y, h = GRU <hidden_size = 1> (t, u, u)  z = Tanh(h)",
    "the last frame alone": "last = Gather <axis = 2> (a, back)  y = Neg(last)",
    "the last frame, repeated": """last = Slice(a, back, far, two)  first = Gather <axis = 2> (a, zero)  end = Tile(last, twice)
        all = Concat <axis = 2> (first, a, end)  y = AveragePool <kernel_shape = [4]> (all)""",
    "the end of a later signal": "c = Conv <pads = [0, 3]> (a, k)  last = Slice(c, back, far, two)  y = Concat <axis = 2> (a, last)",
    "overlap-add": """frames = Mul(a, w)  dims = Shape <start = 2> (a)  hops = Mul(dims, three)  size = Concat <axis = 0> (one, hops)
        block = Constant <value_ints = [1, 4]> ()  y = Col2Im <strides = [1, 3], pads = [0, 1, 0, 0]> (frames, size, block)""",
}


@pytest.mark.parametrize("chunk", [2, 6, "any"])
@pytest.mark.parametrize("case", ENDS)
def test_what_is_made_from_the_end_of_the_signal(parse, case, chunk):
    model = parse(f"""(float[b, 1, time] x) => ({"y, z" if " z = " in ENDS[case] else "y"})
        <float[1, 1, 4] k = {{1, -2, 3, 0.5}}, float[1, 4, 1] w = {{0.3, -0.2, 0.5, 0.4}}, int64[1] zero = {{0}}, int64[1] one = {{1}},
        int64[1] two = {{2}}, int64[1] three = {{3}}, int64[1] back = {{-1}}, int64[1] far = {{999999999999}}, int64[3] twice = {{1, 1, 2}}>
        {{ a = Conv <pads = [0, 2], strides = [2]> (x, k)  {ENDS[case]} }}""")
    streamer = graft.Streamer(session_of(graft.stream(model, along="time", chunk=chunk, assume="time >= 2").model))
    for length in range(2, 16):
        x = np.random.default_rng(length).standard_normal((2, 1, length), np.float32)
        pieces = [*map(streamer.push, np.split(x, [1, 6], 2)), streamer.flush()]
        for name, want in zip("yz", session_of(model).run(None, {"x": x})):
            parts = [piece.get(name) if isinstance(piece, dict) else piece for piece in pieces]
            parts = [part for part in parts if part is not None]
            axis = next((k for k, size in enumerate(parts[0].shape) if size != want.shape[k]), 0)
            np.testing.assert_allclose(np.concatenate(parts, axis), want, atol=1e-5)


@pytest.mark.parametrize("pool", ["MaxPool", "AveragePool"])
def test_a_pool_that_steps_over_the_whole_signal(parse, pool):
    model = parse(f"(float[1,1,time] x) => (y) {{ y = {pool}<kernel_shape = [2], dilations = [3], pads = [1, 1]>(x) }}")
    model.opset_import[0].version = 19
    streamer = graft.Streamer(session_of(graft.stream(model, along="time", chunk=2).model))
    for length in range(2, 7):
        x = -np.arange(length, dtype=np.float32).reshape(1, 1, length)
        found = np.concatenate([streamer.push(x), streamer.flush()], 2)
        np.testing.assert_array_equal(found, session_of(model).run(None, {"x": x})[0])


def test_an_output_that_is_an_input_outlives_its_step(parse):
    model = parse("(float[1,time] x) => (y, float[1,time] x) { y = Neg(x) }")
    streamer = graft.Streamer(session_of(graft.stream(model, along="time", chunk=2).model))
    x = np.arange(12, dtype=np.float32).reshape(1, 12)
    np.testing.assert_array_equal(streamer.push(x)["x"], x)


def test_an_output_that_does_not_depend_on_time_comes_at_the_end(parse):
    model = parse("(float[1,time] x, float[1] gain) => (y, z, float[1] gain) { y = Mul(x, gain) z = Neg(gain) }")
    streamer = graft.Streamer(session_of(graft.stream(model, along="time", chunk=2).model))
    assert streamer.push({"x": np.ones((1, 2), np.float32), "gain": np.float32([3])}).keys() == {"y"}
    rest = streamer.flush()
    assert (rest["z"], rest["gain"]) == (-3, 3)


@pytest.mark.parametrize("kind", ["FLOAT", "FLOAT16"])
def test_an_empty_piece_has_the_dims_that_the_runtime_computes(parse, kind):
    # onnx infers 12 rows, and onnxruntime computes 13.
    model = parse(f"""(float[1,1,10,time] x) => (y) <float[4] by = {{1, 1, 1.3, 2}}> {{
        c = Cast<to = {getattr(onnx.TensorProto, kind)}>(x) y = Resize(c, "", by) }}""")
    streamer = graft.Streamer(session_of(graft.stream(model, along="time", chunk=4).model))
    x = np.arange(50, dtype=np.float32).reshape(1, 1, 10, 5)
    pieces = [*map(streamer.push, np.split(x, [1], 3)), streamer.flush()]
    assert pieces[0].shape == (1, 1, 13, 0)
    np.testing.assert_array_equal(np.concatenate(pieces, 3), session_of(model).run(None, {"x": x})[0])


def test_a_constant_state_belongs_to_one_signal(parse):
    model = parse("""(float[1, time, 2] x, float[1, 3, 2] heard) => (y) <int64 zero = {0}, int64 one = {1}, int64[1] down = {1},
        float none = {0}, float[2, 2] w = {1, 2, -1, 0.5}> {
        dims = Shape(x)  n = Gather(dims, one)  keys = Range(zero, n, one)  queries = Unsqueeze(keys, down)
        causal = LessOrEqual(keys, queries)  t = Transpose <perm = [0, 2, 1]> (x)  scores = MatMul(x, t)
        weights = Where(causal, scores, none)  z = MatMul(weights, x)
        projected = MatMul(heard, w)  turned = Transpose <perm = [0, 2, 1]> (projected)  y = MatMul(z, turned)
    }""")
    live = graft.stream(model, along="time", chunk="any").model
    assert '"constant":true' in live.metadata_props[-1].value
    streamer, noise = graft.Streamer(session_of(live)), np.random.default_rng(0)
    for _ in range(2):
        x, heard = noise.random((1, 7, 2), np.float32), noise.random((1, 3, 2), np.float32)
        pieces = [streamer.push({"x": x[:, :2], "heard": heard}), streamer.push({"x": x[:, 2:]}), streamer.flush()]
        want = session_of(model).run(None, {"x": x, "heard": heard})[0]
        np.testing.assert_allclose(np.concatenate(pieces, 1), want, atol=1e-5)
