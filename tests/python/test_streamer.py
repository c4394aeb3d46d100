import graft
import numpy as np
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
