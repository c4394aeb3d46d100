import gc

import graft
import pytest


@pytest.fixture
def model(parse):
    return parse("(float[n, m] x) => (y, z) { y, i = acme.Stutter <times = 3> (x) z = Shape(y) }")


def with_rule(rule, name="Stutter", domain="acme", **options):
    operators = graft.Operators()
    operators.shape_rule(domain, name, **options)(rule)
    return operators


def test_a_rule_gives_shapes_types_and_guards(model):
    def stutter(call):
        n, m = call.inputs[0].shape
        call.require(m <= 8, "too wide")
        return [(n * call.attributes["times"], m), graft.Tensor([None], "int32")]

    known = graft.infer(model, operators=with_rule(stutter))
    assert (str(known["z"].elements), known["y"].dtype) == ("(3*n, m)", "float32")
    assert (known["i"].dtype, known["i"].exact) == ("int32", False)
    assert [(str(guard), guard.node) for guard in known.guards] == [("m <= 8", "y")]
    assert graft.infer(model)["y"].shape is None
    with pytest.raises(graft.RequestError, match="needs m <= 8"):
        graft.infer(model, operators=with_rule(stutter), bind={"m": 9})
    simple = graft.simplify(model, operators=with_rule(stutter), inputs={"x": [2, 4]})
    assert [node.op_type for node in simple.graph.node] == ["Stutter", "Constant"]


def test_a_rule_may_decline_or_refuse(model):
    def refuse(call):
        raise graft.ModelError("expected a vector")

    assert graft.infer(model, operators=with_rule(lambda call: None))["y"].shape is None
    with pytest.raises(graft.ModelError, match="Stutter.: expected a vector") as caught:
        graft.infer(model, operators=with_rule(refuse))
    assert caught.value.node == "y"


def test_a_fault_in_a_rule_reaches_the_caller_and_nothing_is_written(model, llama, tmp_path):
    foreign = graft.infer(llama).symbol("seq")
    for kind, rule in (
        (KeyError, lambda call: call.attributes["none"]),
        (TypeError, lambda call: [0.5]),
        (ValueError, lambda call: graft.Tensor([1], "float")),
        (graft.RequestError, lambda call: [foreign]),
        (graft.ModelError, lambda call: [-1]),
    ):
        with pytest.raises(kind):
            graft.simplify(model, operators=with_rule(rule), output=tmp_path / "out.onnx")
    assert list(tmp_path.iterdir()) == []


def test_a_rule_may_keep_what_it_saw(model):
    seen = []
    graft.simplify(model, operators=with_rule(lambda call: seen.append(call.inputs[0].shape[0])))
    gc.collect()
    assert {str(size + 1) for size in seen} == {"n + 1"}


def test_a_built_in_rule_is_replaced_only_on_request(parse):
    model = parse("(float[n] x) => (y) { y = Relu(x) }")
    with pytest.raises(graft.RequestError, match="replace=True"):
        graft.infer(model, operators=with_rule(lambda call: [7], "Relu", ""))
    assert graft.infer(model, operators=with_rule(lambda call: [7], "Relu", "", replace=True))["y"].shape == (7,)
