import json
import subprocess
import sys

import graft
import onnx
import pytest


def test_the_sizes_pass_guards_and_assumptions(llama):
    checked = graft.simplify_with_report(llama, check=3, assume="seq % 16 == 0").checked
    assert len({tuple(sizes.values()) for sizes in checked}) == 3
    assert all(sizes["total"] >= sizes["past"] + sizes["seq"] and sizes["seq"] % 16 == 0 for sizes in checked)


def test_a_wrong_result_is_refused_and_not_written(parse, tmp_path):
    operators = graft.Operators()
    operators.shape_rule("", "Relu", replace=True)(lambda call: [99])
    model = parse("(float[n] x) => (int64[1] y) { r = Relu(x) y = Shape(r) }")
    with pytest.raises(graft.CheckError):
        graft.simplify(model, operators=operators, check=3, output=tmp_path / "out.onnx")
    assert list(tmp_path.iterdir()) == []


def test_what_cannot_be_compared_is_said(parse, monkeypatch):
    with pytest.warns(graft.GraftWarning, match="cannot load the original"):
        graft.simplify(parse("(float[n] x) => (float[n] y) { y = acme.Mystery(x) }"), check=1)
    with pytest.warns(graft.GraftWarning, match="'y' is random"):
        graft.simplify(parse("(float[n] x) => (float[n] y) { y = RandomNormalLike(x) }"), check=1)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.warns(graft.GraftWarning, match="not installed"):
        graft.simplify(parse("(float[n] x) => (float[n] y) { y = Relu(x) }"), check=1)


def test_the_command_checks(unet, tmp_path):
    words = ["simplify", unet, "--input", "pixels=1,3,h,w", "--check", "-o", tmp_path / "out.onnx"]
    done = subprocess.run([sys.executable, "-m", "graft", *words], capture_output=True, text=True, check=True)
    assert done.stderr.count("onnxruntime gives the same outputs at h = ") == 3


def test_the_first_value_that_differs_is_named_and_large_sizes_are_tried(parse):
    text = "(float[1,n] x) => (float[] y) <int64[1] a = {{0}}, int64[1] b = {{{}}}, int64[1] k = {{1}}> {{ {} }}"
    nodes = "e = Exp(x) s = Slice(e, a, b, k) y = ReduceSum(s)"
    found = graft.compare(parse(text.format(10**9, nodes)), parse(text.format(100, nodes)))
    assert not found and found.first_difference == "s" and 0.5 < found.difference < 1
    assert [bool(run) for run in found.runs[:2]] == [True, True] and {run.optimized for run in found.runs} == {
        False,
        True,
    }


def test_the_tolerance_follows_the_type_and_can_be_set(parse):
    text = "(float[n] x) => (float[] y) <float c = {{{}}}> {{ a = Mul(x, c) b = Cast<to = {}>(a) y = Cast<to = 1>(b) }}"
    assert graft.compare(parse(text.format(1, 10)), parse(text.format(1.002, 10)))
    wide = parse(text.format(1, 1)), parse(text.format(1.002, 1))
    assert not graft.compare(*wide) and graft.compare(*wide, tolerance=0.003)


@pytest.mark.parametrize(
    "words",
    ["pad --to batch=2 --to time=40", "stream --along time --chunk 4", "tile --along time --piece 8", "batch --bind batch=1",
     "lower", "convert --opset 13", "extract --stages 2", "extract --to sound[...,-9:]"],
)  # fmt: skip
def test_every_rewriting_verb_checks(unet, tmp_path, words):
    verb, *options = words.split()
    out = tmp_path / ("out.air" if verb == "lower" else "out.onnx")
    command = [sys.executable, "-m", "graft", verb, unet.with_name("vocoder.onnx"), *options, "--check", "-o", out]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and done.stderr.count("gives the same outputs") >= 3, done.stderr


def test_the_command_compares(parse, tmp_path):
    for name in "Relu", "Abs":
        onnx.save(parse(f"(float[n] x) => (float[] y) {{ y = {name}(x) }}"), tmp_path / f"{name}.onnx")
    for other, status in ("Relu", 0), ("Abs", 1):
        words = ["compare", tmp_path / "Relu.onnx", tmp_path / f"{other}.onnx", "--bind=n=50", "--json"]
        done = subprocess.run([sys.executable, "-m", "graft", *words], capture_output=True, text=True)
        assert (done.returncode, json.loads(done.stdout)["agree"]) == (status, not status)
