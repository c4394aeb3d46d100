import json
import re
import signal
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import graft
import numpy as np
import onnx
import pytest


def command(*words):
    return subprocess.run([sys.executable, "-m", "graft", *map(str, words)], capture_output=True, text=True)


def test_every_form_of_a_model_gives_the_same_analysis(llama):
    forms = llama, str(llama), llama.read_bytes(), memoryview(llama.read_bytes()), onnx.load(llama)
    assert {str(graft.infer(form)) for form in forms} == {command("infer", llama).stdout.rstrip()}


def test_an_analysis_lists_what_it_knows(llama):
    known = graft.infer(llama, bind={"batch": np.int64(1)})
    assert str(known["linear_14"].shape) == "(1, seq, 64)"
    assert [value.name for value in known.inputs[:2]] == ["ids", "mask"]
    assert known.outputs[0].dtype == "float32"
    assert {name for node in known.nodes for name in node.outputs} == set(known) - {v.name for v in known.inputs}
    assert all(value.exact for value in known.values)
    assert [str(guard) for guard in known.guards] == json.loads(known.to_json())["guards"] == ["total >= past + seq"]
    assert "nothing was lost" in known.why("ids")
    assert "missing" not in known
    known.check(seq=5, past=2, total=7)
    with pytest.raises(graft.RequestError, match="needs total >= past") as caught:
        known.check(seq=5, past=2, total=6)
    assert caught.value.node == known.guards[0].node
    with pytest.raises(graft.RequestError, match="no symbol 'sequence'"):
        known.check(sequence=5)


def test_names_stay_text_in_a_notebook(parse):
    model = parse("(float[n] x) => (y) { y = Relu(x) }")
    model.graph.output[0].name = model.graph.node[0].output[0] = "<script>"
    assert "<td>&lt;script&gt;</td><td>float32[n]</td>" in graft.infer(model)._repr_html_()
    assert graft.infer(model.SerializeToString().replace(b"<script>", b"<scr\xffpt>")).outputs[0].exact


def test_errors_have_kinds(llama, parse, tmp_path):
    with pytest.raises(graft.FileError, match="No such file"):
        graft.infer(tmp_path / "none.onnx")
    with pytest.raises(graft.FileError):
        graft.infer(b"no model")
    with pytest.raises(graft.ModelError) as caught:
        graft.infer(parse("(float[2] a, float[3] b) => (y) { y = Add(a, b) }"))
    assert caught.value.node == "y"
    with pytest.raises(graft.RequestError, match="no input has a dim"):
        graft.infer(llama, bind={"none": 1})
    for wrong in ({"model": 3}, {"model": onnx.load(llama).graph}, {"model": llama, "inputs": {"ids": "1,2"}}):
        with pytest.raises(TypeError):
            graft.infer(**wrong)


def test_a_warning_points_at_the_caller(parse):
    with pytest.warns(graft.GraftWarning, match="the file stores 'y'") as caught:
        graft.infer(parse("(float[2] x) => (float[3] y) { y = Relu(x) }"))
    assert caught[0].filename == __file__


@pytest.mark.parametrize("rewrite", [graft.simplify, graft.infer_shapes])
def test_a_rewrite_gives_back_the_kind_that_it_was_given(rewrite, llama, tmp_path):
    source = onnx.load(llama)
    as_bytes = rewrite(llama.read_bytes())
    assert rewrite(source) == onnx.load_from_string(as_bytes) != source == onnx.load(llama)
    assert bytes(rewrite(llama)) == as_bytes
    assert rewrite(llama, output=tmp_path / "out.onnx").read_bytes() == as_bytes
    onnx.checker.check_model(as_bytes, full_check=True)


def test_a_model_in_memory_does_not_need_its_files(llama, tmp_path):
    onnx.save(onnx.load(llama), tmp_path / "m.onnx", save_as_external_data=True, location="weights")
    held = graft.simplify(tmp_path / "m.onnx")
    for name in ("m.onnx", "weights"):
        (tmp_path / name).write_bytes(b"")
    held.save(tmp_path / "m.onnx")
    weights = [model.graph.initializer for model in (onnx.load(tmp_path / "m.onnx"), graft.simplify(onnx.load(llama)))]
    assert sorted(w.raw_data for w in weights[0]) == sorted(w.raw_data for w in weights[1])


def test_simplify_warns_only_of_what_it_assumed_by_itself(llama, parse):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        graft.simplify(llama, bind={"seq": 1}, assume="past >= 0")
    text = "(float[n] x) => (y) { s = Shape(x) i = Cast <to = 6> (s) y = Cast <to = 7> (i) }"
    with pytest.warns(graft.GraftWarning, match="holds only where n <= 2147483647"):
        graft.simplify(parse(text))


def test_the_other_verbs_give_typed_reports(unet, tmp_path):
    fixed = {"pixels": [1, 3, 64, 64]}
    tiled = graft.tile(unet, inputs=fixed, max_memory="200KiB")
    assert tiled.after.peak_bytes <= 200 * 1024 < tiled.before.peak_bytes
    assert tiled.stretches[0].rows * tiled.stretches[0].columns > 1
    lowered = graft.lower(unet)
    assert (lowered.model.dialect, lowered.nodes.before) == ("ge", len(onnx.load(unet).graph.node))
    assert graft.lower(lowered.model, to="onnx").model.to_proto().graph.input[0].name == "pixels"
    assert graft.convert(unet, tmp_path / "unet.json").output.read_text().startswith("{")
    first = next(node for node in graft.infer(unet).nodes if node.op_type == "Conv")
    rows = graft.slice(unet, value=first.outputs[0], axis=2, range=(4, "k"), inputs=fixed).inputs["pixels"][2]
    assert (rows[0], rows[1].evaluate(k=9)) == (3, 10)
    assert "SLIDINGWINDOW" in [axis.kind for axis in graft.axes(unet, node=first.name).axes]
    assert "kernel" in next(op.traits for op in graft.ops().operators if op.name == "Shape")


def test_cost_gives_formulas_and_tile_takes_dynamic_sizes(parse):
    model = parse("(float[n, 8] x) => (y) { k = Transpose(x)  s = MatMul(x, k)  y = MatMul(s, x) }")
    assert graft.evaluate(graft.cost(model).multiply_adds, n=10) == 1600
    assert graft.cost(model, largest="n", max_memory=4 * (100 * 100 + 2 * 800)).largest == {"n": 100}
    assert len(graft.cost(model, fused=True).fused["nests"]) == 2
    assert graft.cost(parse("(float[3] x) => (y) { y = Mystery(x) }")).peak_bytes is None
    assert graft.tile(model, along="n", piece=4).stretches[0].piece == (4, 0)


def test_every_verb_of_the_command_is_a_function():
    verbs = re.findall(r"^  (\w+)  +[A-Z]", command("--help").stdout, re.M)
    assert len(verbs) >= 7
    assert set(verbs) <= set(graft.__all__)
    assert command("infer").returncode == 2


def long_model():
    nodes = [onnx.helper.make_node("Relu", [f"v{k}"], [f"v{k + 1}"]) for k in range(100_000)]
    ports = [[onnx.helper.make_tensor_value_info(name, 1, ["n"])] for name in ("v0", "v100000")]
    return onnx.helper.make_model(onnx.helper.make_graph(nodes, "g", *ports)).SerializeToString()


def test_another_thread_runs_meanwhile_and_can_interrupt(tmp_path):
    """The thread starts only if graft lets go of the GIL, since this one never would."""
    model, go, interval = long_model(), threading.Event(), sys.getswitchinterval()
    interrupter = threading.Thread(target=lambda: go.wait() and signal.raise_signal(signal.SIGINT))
    interrupter.start()
    sys.setswitchinterval(1000)
    try:
        with pytest.raises(KeyboardInterrupt):
            go.set()
            graft.lower(model, output=tmp_path / "long.air")
    finally:
        sys.setswitchinterval(interval)
        interrupter.join()
    assert list(tmp_path.iterdir()) == []


def test_a_daemon_thread_inside_graft_does_not_spoil_the_exit(llama):
    script = f"""
import graft, itertools, threading
started = threading.Event()
work = lambda: [(graft.simplify({str(llama)!r}), started.set()) for _ in itertools.count()]
threading.Thread(target=work, daemon=True).start()
started.wait()"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_check_knows_what_was_assumed(llama):
    known = graft.infer(llama, assume="seq <= 8")
    known.check(seq=8, past=0)
    for size, said in ((9, "break the assumption"), (0, "only where seq >= 1")):
        with pytest.raises(graft.RequestError, match=said):
            known.check(seq=size)


def test_data_that_is_not_loaded_cannot_be_written(unet, tmp_path):
    onnx.save(onnx.load(unet), tmp_path / "m.onnx", save_as_external_data=True, location="weights")
    bare = onnx.load(tmp_path / "m.onnx", load_external_data=False)
    assert graft.infer_shapes(bare).graph.value_info
    with pytest.raises(graft.RequestError, match="by its path"):
        graft.infer_shapes(bare, output=tmp_path / "typed.onnx")


@pytest.mark.parametrize("flags", [{}, {"check_type": True}, {"strict_mode": True}])
@pytest.mark.parametrize(
    "text",
    [
        "(int32[2] x) => (int32[2] y) { y = Sqrt(x) }",
        "(float[2] x, int32[2] z) => (float[2] y) { y = Add(x, z) }",
        "(float[2] x) => (int32[2] y) { y = Neg(x) }",
        "(float[2] x) => (float[3] y) { y = Neg(x) }",
        "(float[2] x) => (float[2] y) { y = Neg<unknown=1>(x) }",
    ],
)
@pytest.mark.filterwarnings("ignore::graft.GraftWarning")
def test_infer_shapes_raises_where_that_of_onnx_does(parse, text, flags):
    def raises(infer_shapes, error):
        try:
            infer_shapes(parse(text), **flags)
        except error:
            return True
        return False

    refusals = onnx.shape_inference.InferenceError, onnx.checker.ValidationError
    assert raises(graft.infer_shapes, graft.ModelError) == raises(onnx.shape_inference.infer_shapes, refusals)


def test_check_reports_faults_and_the_nearest_sizes():
    unet = Path(__file__).resolve().parents[2] / "examples/models/unet.onnx"
    assert graft.check(unet)
    report = graft.check(unet, bind={"height": 2})
    assert not report
    assert report.nearest == {"height": 4}
    assert report.faults[0].node in report.faults[0].message


def test_rewrites_are_listed_counted_and_skipped(parse):
    model = parse("(float[n] x) => (float[n] y) { a = Neg(x)  b = Neg(a)  y = Relu(b) }")
    assert "drop-double-negation" in graft.list_rewrites()
    assert graft.simplify_with_report(model).rewrites == {"drop-double-negation": 1}
    assert len(graft.simplify(model, skip="drop-double-negation").graph.node) == 3
    with pytest.raises(graft.RequestError, match="no rewrite 'tidy'"):
        graft.simplify(model, skip=["tidy"])


def test_a_part_is_extracted_in_the_form_of_its_source(parse):
    model = parse("(float[n] x) => (float[m] y) { a = Concat<axis=0>(x, x)  b = Neg(a)  y = Relu(b) }")
    part = graft.extract(model, from_="a", to="b")
    assert (part.inputs, part.outputs) == (("a",), ("b",))
    assert part.model.graph.input[0].type.tensor_type.shape.dim[0].dim_param == "2*n"
