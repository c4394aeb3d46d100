"""`graft cost` gives the multiply-adds that the recorded shapes give. usage: costs.py GRAFT FOLDER"""

import json
import math
import subprocess
import sys
from pathlib import Path

import onnx

graft, folder = sys.argv[1:]


def products_of(node, shape):
    """`shape` gives the recorded dims of a value."""
    attributes = {entry.name: onnx.helper.get_attribute_value(entry) for entry in node.attribute}
    size = lambda name: math.prod(shape(name))
    match node.op_type:
        case "Conv":
            return size(node.output[0]) * math.prod(shape(node.input[1])[1:])
        case "ConvTranspose":
            return size(node.input[0]) * math.prod(shape(node.input[1])[1:])
        case "MatMul":
            return size(node.output[0]) * shape(node.input[0])[-1]
        case "Gemm":
            return size(node.output[0]) * shape(node.input[0])[0 if attributes.get("transA") else 1]
        case "RNN" | "GRU" | "LSTM":
            return math.prod(shape(node.input[0])[:2]) * (size(node.input[1]) + size(node.input[2]))
        case "Einsum":
            terms = attributes["equation"].decode().replace(" ", "").split("->")[0].split(",")
            letters = {letter: dim for term, name in zip(terms, node.input) for letter, dim in zip(term, shape(name))}
            return math.prod(letters.values())
    return 0


def count(model, truth, run):
    weights = {weight.name: list(weight.dims) for weight in model.graph.initializer}
    shapes = weights | {name: runs[run] for name, runs in truth["inputs"].items()}
    shapes |= {name: value["shapes"][run] for name, value in truth["values"].items() if "shapes" in value}
    for node in model.graph.node:
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            shapes[node.output[0]] = list(node.attribute[0].t.dims)
    return sum(products_of(node, shapes.__getitem__) for node in model.graph.node)


def ask(verb, path):
    return json.loads(subprocess.run([graft, verb, path, "--json"], capture_output=True, check=True).stdout)


wrong, paths = 0, sorted(Path(folder).glob("*.onnx"))
for path in paths:
    model, truth = onnx.load(path), json.loads(path.with_suffix(".truth.json").read_text())
    formula, values = ask("cost", path)["multiply_adds"], ask("infer", path)["values"]
    for run in range(len(next(iter(truth["inputs"].values())))):
        recorded = {name: runs[run] for name, runs in truth["inputs"].items()}
        recorded |= {name: value["shapes"][run] for name, value in truth["values"].items() if "shapes" in value}
        pairs = (pair for name, dims in recorded.items() for pair in zip(values.get(name, {}).get("shape") or [], dims))
        found = eval(str(formula), {dim: size for dim, size in pairs if str(dim).isidentifier()})
        if found != count(model, truth, run):
            print(f"{path.name}: {found} multiply-adds, but the recorded shapes give {count(model, truth, run)}")
            wrong += 1
            break
print(f"the multiply-adds of {len(paths) - wrong} of {len(paths)} models agree")
sys.exit(wrong > 0 or not paths)
