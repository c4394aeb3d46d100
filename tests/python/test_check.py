import subprocess
import sys

import graft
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
