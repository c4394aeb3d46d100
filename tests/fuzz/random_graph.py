"""A random valid ONNX graph with symbolic sizes. A node stays only if onnxruntime runs it."""

import os
import random
import signal

import numpy as np
import onnxruntime as ort
from onnx import ValueInfoProto, helper, numpy_helper

ort.set_default_logger_severity(4)
FAR = 2**63 - 1


def open_session(model):
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    return ort.InferenceSession(model.SerializeToString(), options)


def run(model, feeds):
    """For each feed, the outputs or the exception."""
    session, results = open_session(model), []
    for feed in feeds:
        try:
            results.append(session.run(None, feed))
        except Exception as fault:
            results.append(fault)
    return results


def crashes(model, feeds):
    """onnxruntime divides by zero and reads out of bounds on some empty tensors."""
    child = os.fork()
    if child == 0:
        signal.alarm(3)  # a child that aborts can hang on a lock of its parent
        try:
            run(model, feeds)
        finally:
            os._exit(0)
    return os.waitpid(child, 0)[1] != 0


def port(name, array, dims=None):
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), dims)


class RandomGraph:
    window_ranks = (3, 4)
    opsets = (7, 8, 9, 10, 11, 13, 13, 15, 17, 18, 19, 21)

    def __init__(self, seed):
        self.dice, self.noise = random.Random(seed), np.random.default_rng(seed)
        self.opset = self.dice.choice(self.opsets)
        self.ir_version = 10 if self.opset > 11 else self.dice.choice([3, 3, 4, 6])
        self.inputs = self.input_dims()
        self.nodes, self.constants, self.values = [], {}, list(self.inputs)
        self.signed = set()  # values whose zeros have to keep their signs
        usual = (2, 13, 11), (1, 1, 1), (3, 8, 8), (1, self.dice.randint(2, 9), self.dice.randint(1, 9))
        self.runs = [self.feed(*sizes) for sizes in usual]
        makers = self.makers(seed)
        for _ in range(self.dice.randint(6, 24)):
            self.dice.choice(makers)()

    def input_dims(self):
        return {"x": ["b", 4, "h", "w"], "y": self.dice.choice([["b", "h"], ["w"], ["b", 4, "h"], ["h", "w"]])}

    def edge_sizes(self):
        return (0, 8, 8), (2, 0, 11), (3, 8, 0), (0, 0, 0)

    def feed(self, b, h, w):
        sizes = {"b": b, "h": h, "w": w}
        return sizes, {name: self.floats([sizes.get(d, d) for d in dims]) for name, dims in self.inputs.items()}

    def edge_runs(self):
        """Runs of the finished model at unusual sizes, with all its values. Only finite ones count."""
        model, feeds = self.model(), [self.feed(*sizes) for sizes in self.edge_sizes()]
        del model.graph.output[:]
        model.graph.output.extend(ValueInfoProto(name=name) for name in self.values)
        if crashes(model, [arrays for _, arrays in feeds]):
            return []
        found = run(model, [arrays for _, arrays in feeds])
        return [
            (sizes, arrays | {port.name: array for port, array in zip(model.graph.output, results)})
            for (sizes, arrays), results in zip(feeds, found)
            if not isinstance(results, Exception) and all(np.isfinite(array).all() for array in results)
        ]

    def makers(self, seed):
        every = [
            self.window,
            self.resize,
            self.move,
            self.cut,
            self.arithmetic,
            self.reduce,
            self.rescale,
            self.signed_zeros,
            self.allow_for_nothing,
            self.size,
            self.from_size,
        ]
        return every[:2] * 4 + every if seed % 3 == 0 else every + every[-2:] * 2

    def model(self):
        arrays = self.runs[0][1]
        read = {name for node in self.nodes for name in node.input}
        outputs = [port(name, arrays[name]) for name in self.values if name not in read and name not in self.inputs]
        inputs = [port(name, arrays[name], dims) for name, dims in self.inputs.items()]
        return self.wrap(self.nodes, inputs, outputs or inputs[:1], read)

    def wrap(self, nodes, inputs, outputs, read):
        weights = [numpy_helper.from_array(data, name) for name, data in self.constants.items() if name in read]
        if self.ir_version < 4:
            inputs = inputs + [helper.make_tensor_value_info(w.name, w.data_type, w.dims) for w in weights]
        graph = helper.make_graph(nodes, "random", inputs, outputs, weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", self.opset)], ir_version=self.ir_version)

    def floats(self, dims):
        return np.asarray(self.noise.uniform(-1, 1, dims), np.float32)

    def add(self, kind, *operands, outputs=1, reads=(), **attributes):
        """Returns the name of the first output, or None. An operand that is no name becomes a constant.

        `reads` lists what the node's subgraphs read.
        """
        if any(operand is None for operand in operands):
            return None
        names = []
        for operand in operands:
            names.append(operand if isinstance(operand, str) else f"c{len(self.constants)}")
            if not isinstance(operand, str):
                self.constants[names[-1]] = np.asarray(operand)
        results = [f"v{len(self.values) + k}" for k in range(outputs)]
        node = helper.make_node(kind, names, results, **attributes)
        fed = sorted({*names, *reads} & set(self.values))
        model = self.wrap(
            [node], [port(n, self.runs[0][1][n]) for n in fed], [ValueInfoProto(name=n) for n in results], names
        )
        try:
            found = run(model, [{name: arrays[name] for name in fed} for _, arrays in self.runs])
        except Exception:
            return None
        usable = [
            not isinstance(one, Exception) and all(0 < a.size < 50000 and np.abs(a).max() < 1e6 for a in one)
            for one in found
        ]
        if not usable[0] or sum(usable) < min(3, len(usable)):
            return None
        for (_, arrays), one, keep in zip(self.runs, found, usable):
            arrays.update(zip(results, one if keep else []))
        self.runs = [one for one, keep in zip(self.runs, usable) if keep]
        self.nodes.append(node)
        self.values += results
        return results[0]

    def pick(self, test=lambda array: array.dtype == np.float32 and array.ndim > 0):
        fitting = [name for name in self.values if test(self.runs[0][1][name])] or ["x"]
        name = self.dice.choice(fitting[-2:] if self.dice.random() < 0.7 else fitting)
        return name, self.runs[0][1][name].shape

    def some(self, count, low, high):
        return [self.dice.randint(low, high) for _ in range(count)]

    def axis(self, dims):
        return self.dice.randint(-len(dims) if self.opset >= 11 else 0, len(dims) - 1) if dims else 0

    def with_axes(self, kind, x, axes, since, **attributes):
        if self.opset >= since:
            return self.add(kind, x, axes, **attributes)
        return self.add(kind, x, axes=axes, **attributes)

    def window(self):
        x, dims = self.pick(lambda a: a.dtype == np.float32 and a.ndim in self.window_ranks)
        count, kind = len(dims) - 2, self.dice.choice(["Conv", "Conv", "ConvTranspose", "MaxPool", "AveragePool"])
        kernel = self.some(count, 1, 4)
        spec = {"kernel_shape": kernel, "strides": self.some(count, 1, 3)}
        if self.dice.random() < 0.25:
            spec["auto_pad"] = self.dice.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])
            kernel[:] = map(max, kernel, spec["strides"])
        else:
            spec["pads"] = [self.dice.randint(0, size - 1) for size in kernel * 2]
            spec |= (
                {"dilations": self.some(count, 1, 2)}
                if kind != "AveragePool" or self.opset >= 19
                else {"count_include_pad": self.dice.randint(0, 1)}
            )
            spec |= {"ceil_mode": self.dice.randint(0, 1)} if kind.endswith("Pool") else {}
        if spec.get("count_include_pad") and (spec["ceil_mode"] or self.opset >= 19):
            return  # onnxruntime's versions of this disagree with each other
        if kind.endswith("Pool"):
            # onnxruntime also runs pools whose window does not fit, which graft guards against.
            reach = (
                (np.array(kernel) - 1) * spec.get("dilations", 1)
                + 1
                - np.reshape(spec.get("pads", [0, 0] * count), (2, -1)).sum(0)
            )
            self.runs[1:] = [one for one in self.runs[1:] if all(one[1][x].shape[2:] >= reach)]
            # Indices only of noise: among computed values that are nearly equal, rounding picks the maximum.
            outputs = self.dice.choice([1, 2]) if kind == "MaxPool" and x in self.inputs else 1
            return self.add(kind, x, outputs=outputs, **spec) if all(dims[2:] >= reach) else None
        if kind == "ConvTranspose":
            spec["output_padding"] = [self.dice.randint(0, stride - 1) for stride in spec["strides"]]
        y = self.add(kind, x, self.floats(([4, dims[1]] if kind == "Conv" else [dims[1], 4]) + kernel), **spec)
        if self.dice.random() < 0.3:
            self.add("BatchNormalization", y, *(self.floats([4]) + 2 for _ in range(4)))

    def resize(self):
        x, dims = self.pick(lambda a: a.dtype == np.float32 and a.ndim == 4)
        if self.opset >= 18 and self.dice.random() < 0.3:
            policy, sizes = self.dice.choice(["not_larger", "not_smaller"]), self.some(2, 1, 20)
            resize = lambda **more: self.add(
                "Resize", x, "", "", sizes, axes=[2, 3], keep_aspect_ratio_policy=policy, **more
            )
            plain = resize(mode=self.dice.choice(["linear", "cubic"]))
            # When it antialiases, onnxruntime copies a dim that keeps its size, though its scale is not 1.
            if plain and all(np.not_equal(arrays[plain].shape, arrays[x].shape)[2:].all() for _, arrays in self.runs):
                resize(mode=self.dice.choice(["linear", "cubic"]), antialias=1)
            return
        scales = np.float32([1, 1] + [self.dice.choice([0.5, 0.7, 1, 1.3, 1.5, 2, 2, 3]) for _ in range(2)])
        coordinates = ["half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel"] + ["half_pixel_symmetric"] * (
            self.opset >= 19
        )
        self.add(
            "Resize",
            x,
            np.float32([]),
            scales,
            mode=self.dice.choice(["nearest", "linear", "cubic"]),
            coordinate_transformation_mode=self.dice.choice(coordinates),
            nearest_mode=self.dice.choice(["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]),
        )

    def move(self):
        x, dims = self.pick(lambda a: True)
        self.dice.choice(
            [
                lambda: self.add("Transpose", x, perm=self.dice.sample(range(len(dims)), len(dims))) if dims else None,
                lambda: self.add(
                    "Reshape", x, self.dice.choice([[-1], [0, -1], [0, 2, -1], [-1, 2], [0, 0, -1], [1, -1, 1]])
                ),
                lambda: self.add("Flatten", x, axis=self.axis(dims)),
                lambda: self.with_axes("Unsqueeze", x, [self.axis(dims)], 13),
                lambda: self.with_axes("Squeeze", x, [self.axis(dims)], 13),
                lambda: self.add("Tile", x, np.int64(self.some(len(dims), 1, 2))),
                lambda: self.add("Concat", x, self.pick(lambda a: a.ndim == len(dims))[0], axis=self.axis(dims)),
                lambda: self.add(self.dice.choice(["DepthToSpace", "SpaceToDepth"]), x, blocksize=2),
            ]
        )()

    def cut(self):
        x, dims = self.pick(lambda a: a.ndim > 0)
        ends = [-FAR, -5, -2, -1, 0, 1, 2, 3, 7, FAR - 1]
        # onnxruntime reflects past the start of its buffer where a dim is too short.
        roomy = all(min(arrays[x].shape) > 2 for _, arrays in self.runs)
        mode = self.dice.choice(["constant", "reflect" if roomy else "constant", "edge"])
        self.dice.choice(
            [
                lambda: self.add(
                    "Slice",
                    x,
                    [self.dice.choice(ends)],
                    [self.dice.choice(ends)],
                    [self.axis(dims)],
                    [self.dice.choice([1, 1, 2, 3, -1, -2])],
                ),
                lambda: self.add(
                    "Pad",
                    x,
                    [self.dice.choice([0, 0, 1, 2, -(mode == "constant")]) for _ in range(2 * len(dims))],
                    mode=mode,
                ),
                lambda: self.add("Gather", x, self.dice.choice([0, -1, 1, [0, 0], [[-1], [2]]]), axis=self.axis(dims)),
                lambda: self.add(
                    "Split", x, outputs=2, axis=self.axis(dims), **({"num_outputs": 2} if self.opset >= 18 else {})
                ),
            ]
        )()

    def arithmetic(self):
        x, dims = self.pick()
        self.dice.choice(
            [
                lambda: self.add(
                    self.dice.choice(["Relu", "Tanh", "Neg", "Abs", "Sigmoid", "Identity", "LeakyRelu"]), x
                ),
                lambda: self.add(self.dice.choice(["Add", "Mul", "Sub", "Max"]), x, self.pick()[0]),
                lambda: self.add("MatMul", x, self.pick()[0]) if len(dims) > 1 else None,
                lambda: self.add(
                    self.dice.choice(["Add", "Mul"]), x, self.floats(self.dice.choice([[], [4, 1, 1], [1]]))
                ),
                lambda: self.add("PRelu", x, self.floats([1])),
                lambda: self.add("Softmax", x, axis=self.axis(dims)),
                lambda: self.add("CumSum", x, self.axis(dims), reverse=self.dice.randint(0, 1)),
            ]
        )()

    def signed_zeros(self):
        """Twins but for the sign of a zero."""
        x = self.dice.choice(list(self.inputs))
        if self.dice.random() < 0.5:
            self.signed |= {self.add("Mul", x, np.float32([zero])) for zero in (0.0, -0.0)}
        else:
            self.signed |= {self.add("LeakyRelu", x, alpha=zero) for zero in (0.0, -0.0)}

    def allow_for_nothing(self):
        """What models do about a size of 0."""
        size = self.a_size()
        if self.dice.random() < 0.5:
            return self.add("Max", size, [1])
        branches = {}
        for role, number in (("then_branch", 1), ("else_branch", 2)):
            name, data = f"{role}{len(self.values)}", np.float32([number])
            constant = helper.make_node("Constant", [], [name], value=numpy_helper.from_array(data))
            branches[role] = helper.make_graph([constant], role, [], [port(name, data, [1])])
        self.add("If", self.add("Cast", size, to=9), **branches)

    def reduce(self):
        x, dims = self.pick(lambda a: a.ndim > 0)
        kind = self.dice.choice(["ReduceSum", "ReduceMax", "ReduceMin", "ReduceMean", "ReduceProd"])
        self.with_axes(kind, x, [self.axis(dims)], 13 if kind == "ReduceSum" else 18, keepdims=self.dice.randint(0, 1))

    def a_size(self):
        x, dims = self.pick(lambda a: a.ndim > 0)
        if self.dice.random() < 0.6 and any(self.runs[0][1][name].dtype == np.int64 for name in self.values):
            return self.pick(lambda a: a.dtype == np.int64 and a.shape == (1,))[0]
        return self.add("Gather", self.add("Shape", x), [self.axis(dims)])

    def size(self):
        a, number = self.a_size(), [self.dice.choice([-7, -3, -2, 2, 3, 4, 5])]
        real = lambda: self.add(
            self.dice.choice(["Mul", "Div", "Add"]),
            self.add("Cast", a, to=1),
            np.float32([self.dice.choice([0.5, 1.5, 3, -2, 0.3])]),
        )
        self.dice.choice(
            [
                lambda: self.add(
                    self.dice.choice(["Add", "Sub", "Mul", "Max", "Min"]), a, self.dice.choice([number, self.a_size()])
                ),
                lambda: self.add("Div", a, number),
                lambda: self.add("Mod", a, number, fmod=self.dice.randint(0, 1)),
                lambda: self.add(self.dice.choice(["Neg", "Abs", "Sign"]), a),
                lambda: self.add(
                    "Where", self.add(self.dice.choice(["Less", "Equal", "Greater"]), a, self.a_size()), a, number
                ),
                lambda: self.add(
                    "Cast", self.add(self.dice.choice(["Floor", "Ceil", "Round", "Identity"]), real()), to=7
                ),
            ]
        )()

    def rescale(self):
        """A size through several roundings in float32, as detection models scale an image."""
        size = lambda: self.add("Cast", self.a_size(), to=1)
        operand = lambda: (
            size() if self.dice.random() < 0.5 else np.float32([self.dice.choice([96, 1333, 7, 1.3, 0.25])])
        )
        scale = self.add("Reciprocal", size()) if self.dice.random() < 0.5 else size()
        for _ in range(self.dice.randint(1, 3)):
            scale = self.add(
                self.dice.choice(["Mul", "Mul", "Div", "Min", "Max"]), *self.dice.sample([scale, operand()], 2)
            )
        self.add("Cast", self.add(self.dice.choice(["Floor", "Ceil", "Round"]), scale), to=7)

    def from_size(self):
        (x, dims), a = self.pick(), self.a_size()
        self.dice.choice(
            [
                lambda: self.add(
                    "Slice",
                    x,
                    self.dice.choice([[0], [-3], self.a_size()]),
                    a,
                    [self.axis(dims)],
                    [self.dice.choice([1, 2, -1])],
                ),
                lambda: self.add("Reshape", x, self.add("Concat", a, [-1], axis=0)),
                lambda: self.add("Expand", x, self.add("Concat", a, [1] * len(dims), axis=0)),
                lambda: self.add("ConstantOfShape", a),
                lambda: self.add(
                    "Gather",
                    x,
                    self.add("Range", self.dice.randint(0, 2), self.add("Gather", a, 0), self.dice.choice([1, 2, -1])),
                    axis=self.axis(dims),
                ),
                lambda: self.add("Pad", x, self.add("Concat", [0] * (2 * len(dims) - 1), a, axis=0)),
            ]
        )()
