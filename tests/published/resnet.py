"""ResNet-18 as ONNX, from the weights that timm publishes, so that no exporter has to be installed."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper


def read_safetensors(path: str) -> dict[str, np.ndarray]:
    data = Path(path).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    return {
        name: np.frombuffer(
            data[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]], np.float32
        ).reshape(entry["shape"])
        for name, entry in json.loads(data[8:start]).items()
        if entry.get("dtype") == "F32"
    }


def resnet18(path: str) -> onnx.ModelProto:
    weights, nodes = read_safetensors(path), []

    def add(operator: str, *inputs: str, **attributes: object) -> str:
        nodes.append(helper.make_node(operator, inputs, [f"v{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def convolve(x: str, layer: str, norm: str, stride: int) -> str:
        pad = weights[f"{layer}.weight"].shape[-1] // 2
        x = add("Conv", x, f"{layer}.weight", strides=[stride] * 2, pads=[pad] * 4)
        return add(
            "BatchNormalization", x, *(f"{norm}.{part}" for part in ("weight", "bias", "running_mean", "running_var"))
        )

    x = add(
        "MaxPool", add("Relu", convolve("pixels", "conv1", "bn1", 2)), kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4
    )
    for block in (f"layer{stage}.{number}" for stage in range(1, 5) for number in range(2)):
        stride = 2 if f"{block}.downsample.0.weight" in weights else 1
        y = convolve(
            add("Relu", convolve(x, f"{block}.conv1", f"{block}.bn1", stride)), f"{block}.conv2", f"{block}.bn2", 1
        )
        x = add(
            "Relu",
            add("Add", y, x if stride == 1 else convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", 2)),
        )
    scores = add("Gemm", add("Flatten", add("GlobalAveragePool", x)), "fc.weight", "fc.bias", transB=1)
    graph = helper.make_graph(
        nodes,
        "resnet18",
        [helper.make_tensor_value_info("pixels", TensorProto.FLOAT, ["batch", 3, "height", "width"])],
        [helper.make_tensor_value_info(scores, TensorProto.FLOAT, ["batch", 1000])],
        [onnx.numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
