"""Small models, lowered and raised, as the tests of lowerings need them."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper, numpy_helper

noise = np.random.default_rng(0)
ort.set_default_logger_severity(3)


def real(*shape):
    return noise.uniform(-2, 2, shape).astype(np.float32)


def whole(dtype, *shape):
    return noise.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def model_of(name, inputs, outputs=1, opset=21, **attributes):
    """One node, such as `com.microsoft::Gelu`. Its first input is fed, the others are constant, and None is left out."""
    domain, _, op_type = name.rpartition("::")
    ports = [f"x{k}" if value is not None else "" for k, value in enumerate(inputs)]
    results = [f"y{k}" for k in range(outputs)] if isinstance(outputs, int) else outputs
    graph = helper.make_graph(
        [helper.make_node(op_type, ports, results, domain=domain, **attributes)],
        "g",
        [helper.make_tensor_value_info("x0", helper.np_dtype_to_tensor_dtype(inputs[0].dtype), inputs[0].shape)],
        [helper.make_empty_tensor_value_info(result) for result in results if result],
        [numpy_helper.from_array(np.asarray(value), port) for port, value in zip(ports[1:], inputs[1:]) if port],
    )
    imports = [helper.make_opsetid("", opset)] + ([helper.make_opsetid(domain, 1)] if domain else [])
    return helper.make_model(graph, opset_imports=imports, ir_version=10)


def run(model, x, optimized=False):
    options = ort.SessionOptions()
    if not optimized:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    return ort.InferenceSession(model.SerializeToString(), options).run(None, {"x0": x})


def names_read(graph):
    names = {output.name for output in graph.output}
    for node in graph.node:
        names.update(node.input, *(names_read(attribute.g) for attribute in node.attribute))
    return names


def lower(*arguments):
    done = subprocess.run([sys.argv[1], "lower", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def raised(model, layout=None, through_ge=True):
    """`layout`, such as NHWC, is put into GE's descriptors, where ONNX has no place for one."""
    with tempfile.TemporaryDirectory() as folder:
        source, back = Path(folder, "source.onnx"), Path(folder, "raised.onnx")
        lowered = Path(folder, "lowered.json" if layout else "lowered.air")
        onnx.save(model, source)
        if through_ge:
            lower(source, "-o", lowered)
        if layout:
            lowered.write_text(lowered.read_text().replace('"layout": "ND"', f'"layout": "{layout}"'))
        lower(lowered if through_ge else source, "--to=onnx", "-o", back)
        result = onnx.load(back)
    assert {weight.name for weight in result.graph.initializer} <= names_read(result.graph)
    return result


def expect(wanted, name, *inputs, layout=None, **options):
    """`wanted` lists the outputs, or is None for those that onnxruntime gives for the model itself."""
    model = model_of(name, inputs, **options)
    for want, got in zip(wanted or run(model, inputs[0]), run(raised(model, layout), inputs[0]), strict=True):
        tolerance = 2e-5 * max(1, np.abs(want).max(initial=0)) if want.dtype.kind == "f" else 0
        np.testing.assert_allclose(got, want, rtol=0, atol=tolerance, strict=True, err_msg=f"{name} {options}")
