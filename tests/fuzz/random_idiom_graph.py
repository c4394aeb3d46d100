"""A random graph of what exporters write, and of near misses, so that every rewrite of `simplify` meets both."""

import math

import numpy as np
from onnx import helper
from random_graph import FAR, RandomGraph

f32 = np.float32


class RandomIdiomGraph(RandomGraph):
    opsets = (9, 11, 13, 15, 17, 18, 20, 23)

    def input_dims(self):
        self.is_fixed = self.dice.random() < 0.4
        return {"x": [2, 4, 6, 6] if self.is_fixed else ["b", 4, "h", 6], "y": [3 if self.is_fixed else "w", 6]}

    def makers(self, seed):
        return [
            *(self.idle, self.reshapes, self.transposes, self.slices, self.concats, self.expand, self.logic),
            *(self.constants_in_a_row, self.layer, self.product, self.activation, self.normalization),
            *(self.computed_weights, self.branch, self.arithmetic, self.window, self.from_size, self.rounded_pool),
            self.sequence,
        ]

    def rounded_pool(self):
        spec = {"kernel_shape": [3, 3], "strides": self.some(2, 2, 4), "pads": self.some(4, 0, 2), "ceil_mode": 1}
        self.add(self.dice.choice(["MaxPool", "AveragePool"]), "x", **spec)

    def one(self, *makers):
        return self.dice.choice(makers)()

    def either_way(self, kind, a, b):
        return self.add(kind, *self.dice.sample([a, b], 2))

    def about(self, number):
        """Mostly the number that a pattern wants."""
        return f32(number if self.dice.random() < 0.93 else number * 1.05 + 0.01)

    def maybe_pointwise(self, x):
        return self.add(self.dice.choice(["Tanh", "Abs"]), x) if self.dice.random() < 0.5 else x

    def shuffled(self, x, rank):
        return self.add("Transpose", x, perm=self.dice.sample(range(rank), rank))

    def part(self, x, axis, begin, end, step=1):
        if self.opset < 10:
            return self.add("Slice", x, starts=[begin], ends=[end], axes=[axis])
        return self.add("Slice", x, [begin], [end], [axis], [step])

    def padded(self, x, pads):
        return self.add("Pad", x, pads) if self.opset >= 11 else self.add("Pad", x, pads=pads)

    def clipped(self, x, least, most):
        if self.opset >= 11:
            return self.add("Clip", x, f32(least), f32(most))
        return self.add("Clip", x, min=float(least), max=float(most))

    def idle(self):
        x, dims = self.pick()
        y = self.one(
            lambda: self.add("Dropout", x),
            lambda: self.add("Cast", self.add("Cast", x, to=self.dice.choice([1, 11, 7])), to=1),
            lambda: self.add("CastLike", x, "y"),
            lambda: self.add("Tile", x, [1] * len(dims)),
            lambda: self.padded(x, [0] * 2 * len(dims)),
            lambda: self.part(x, 0, 0, FAR),
            lambda: self.add("Split", x, **({"num_outputs": 1} if self.opset >= 18 else {})),
            lambda: self.add(
                self.dice.choice(["Mul", "Div"]), x, np.ones(self.dice.choice([[], [2, 1, 1, 1, 1]]), f32)
            ),
            lambda: self.add("Neg", self.add("Neg", x)),
            lambda: self.add("Relu", self.one(lambda: self.add("Relu", x), lambda: self.clipped(x, self.about(0), 6))),
        )
        self.add("Tanh", y)

    def reshapes(self):
        x, _ = self.pick()
        for _ in range(self.dice.randint(2, 3)):
            x = self.one(
                lambda x=x: self.add("Reshape", x, self.dice.choice([[0, -1], [-1, 2], [0, 1, -1]])),
                lambda x=x: self.with_axes("Unsqueeze", x, [self.dice.randint(0, 1)], 13),
                lambda x=x: self.add("Reshape", x, self.add("Shape", x)),
                lambda x=x: self.add("Reshape", x, self.add("Concat", [1], self.add("Shape", x), axis=0)),
            )
            x = self.maybe_pointwise(x)

    def transposes(self):
        x, dims = self.pick()
        x = self.with_axes("Unsqueeze", x, [1], 13)
        self.shuffled(self.maybe_pointwise(self.shuffled(x, len(dims) + 1)), len(dims) + 1)

    def slices(self):
        x, dims = self.pick(lambda a: a.dtype == f32 and a.ndim > 1 and a.shape[-1] >= 4)
        last, middle = len(dims) - 1, self.dice.randint(1, 3)
        if self.dice.random() < 0.2:
            pairs = self.add("Reshape", self.part(self.add("Reshape", x, [-1]), 0, 0, 6), [3, 2])
            return self.add("Reshape", self.add("Transpose", self.part(pairs, 0, -1, -FAR, -1)), [-1])
        if self.dice.random() < 0.2:
            halves = {"num_outputs": 2} if self.opset >= 18 else {}
            if self.add("Split", x, outputs=2, axis=last, **halves):
                self.add("Concat", *self.values[-2:], axis=self.dice.choice([0, last, last]))
        elif self.dice.random() < 0.5:
            parts = [self.part(x, last, 0, middle), self.part(x, last, middle + (self.dice.random() < 0.2), FAR)]
            return self.add("Concat", *self.dice.sample(parts, 2), axis=last)
        first = self.part(x, last, self.dice.randint(0, 1), FAR, self.dice.choice([1, 1, 2]))
        self.part(first, self.dice.choice([0, last]), self.dice.choice([0, 1, -2]), self.dice.choice([2, -1, FAR]))

    def concats(self):
        x, dims = self.pick()
        self.add("Concat", self.add("Concat", x, x, axis=self.axis(dims)), x, axis=self.axis(dims))

    def expand(self):
        x, dims = self.pick()
        wide = self.add("Expand", self.add("ReduceMax", x, keepdims=self.dice.randint(0, 1)), self.add("Shape", x))
        self.either_way(self.dice.choice(["Add", "Sub"]), wide, self.dice.choice([x, self.floats([1])]))
        self.add("Expand", x, self.add("Concat", [2], self.add("Shape", x), axis=0))

    def logic(self):
        x = self.dice.choice(list(self.inputs))
        mask = self.one(
            lambda: self.add("Not", self.add("Less", x, f32(0))), lambda: np.array(self.dice.random() < 0.5)
        )
        self.add("Where", mask, x, self.add("Tanh", x))

    def constants_in_a_row(self):
        (x, dims), kind = self.pick(), self.dice.choice(["Add", "Mul"])
        for _ in range(2):
            x = self.either_way(kind, x, self.floats(self.dice.choice([[], [1], dims[-1:]])))

    def layer(self):
        """A layer of 4 or 6 channels, and what may fold into it."""
        bias = lambda count: [self.floats([count]) * self.dice.randint(0, 1) + f32(0)] * self.dice.randint(0, 1)
        norm = lambda x, count: self.add("BatchNormalization", x, *(self.floats([count]) + 2 for _ in range(4)))
        x = self.one(
            lambda: self.add(
                "Conv", self.padded("x", [0, 0, 1, 2, 0, 0, 1, 0]), self.floats([4, 2, 1, 3]), *bias(4), group=2
            ),
            lambda: self.add("ConvTranspose", "x", self.floats([4, 2, 2, 1]), *bias(4), group=2),
            lambda: self.add("Gemm", "y", self.floats([6, 6]), *bias(6), transB=self.dice.randint(0, 1)),
            lambda: self.add("MatMul", self.dice.choice("xy"), self.floats([6, 6])),
            lambda: self.add("InstanceNormalization", "x", self.floats([4]), self.floats([4])),
            lambda: norm("x", 4),
        )
        for _ in range(self.dice.randint(1, 2)):
            operand = self.floats(self.dice.choice([[], [4, 1, 1], [6], [1, 1]])) + 2
            after = self.either_way(self.dice.choice(["Add", "Sub", "Mul"]), x, operand)
            x = after or self.add("Div", x, operand) or x
        if self.dice.random() < 0.5:
            norm(x, self.dice.choice([4, 6]))

    def product(self):
        weights = lambda: self.floats([6, self.dice.randint(2, 4)])
        rows = lambda: self.add("Gemm", self.add("Reshape", "x", [-1, 6]), self.floats([6, 6]), self.floats([6]))
        self.one(
            lambda: self.either_way("Add", self.add("MatMul", "y", weights()), f32(self.dice.randint(0, 1))),
            lambda: self.add("Gemm", "y", self.shuffled(self.add("Tanh", "y"), 2), self.floats([1])),
            lambda: self.add("Reshape", rows(), self.add("Shape", "x")),
            lambda: [self.add("MatMul", "x", weights()) for _ in range(3)],
        )

    def activation(self):
        x, _ = self.pick()
        over = lambda a, number: self.one(
            lambda: self.add("Div", a, self.about(number)), lambda: self.either_way("Mul", a, self.about(1 / number))
        )
        relu6 = lambda: self.clipped(self.either_way("Add", x, self.about(3)), 0, self.about(6))

        def gelu(inner):
            a, b, c = self.dice.sample([x, self.either_way("Add", inner, self.about(1)), self.about(0.5)], 3)
            self.either_way("Mul", self.add("Mul", a, b), c)

        def by_tanh():
            cubic = self.either_way("Mul", self.add("Pow", x, f32(3)), self.about(0.044715))
            return self.add(
                "Tanh", self.add("Mul", self.either_way("Add", x, cubic), self.about(math.sqrt(2 / math.pi)))
            )

        self.one(
            lambda: gelu(self.add("Erf", over(x, math.sqrt(2)))),
            lambda: gelu(by_tanh()),
            lambda: over(relu6(), 6),
            lambda: over(self.either_way("Mul", x, relu6()), 6),
            lambda: self.either_way("Mul", x, self.add("HardSigmoid", x, alpha=float(self.about(1 / 6)))),
        )

    def normalization(self):
        x = self.dice.choice("xy")
        axes = self.dice.choice([[-1], [-1], [-1], [1], [-2, -1]])
        mean = lambda of: self.with_axes("ReduceMean", of, axes, 18)
        x = self.add("Sub", x, mean(x)) if self.dice.random() < 0.5 else x
        square = self.one(lambda: self.add("Pow", x, f32(2)), lambda: self.add("Mul", x, x))
        root = self.add("Sqrt", self.either_way("Add", mean(square), f32(0.01)))
        y = self.one(lambda: self.add("Div", x, root), lambda: self.either_way("Mul", x, self.add("Reciprocal", root)))
        self.either_way("Add", self.either_way("Mul", y, self.floats([6])), self.floats([6]))

    def computed_weights(self):
        weights = self.add("MatMul", self.floats([6, 3]), self.floats([3, 6]))
        for _ in range(self.dice.randint(1, 3)):
            weights = self.add(self.dice.choice(["Sin", "Cos", "Exp", "Tanh", "Transpose", "Sigmoid"]), weights)
        self.add("MatMul", "y", weights)

    def sequence(self):
        """The Split gives the values, and the nodes of a sequence then take its place."""
        if self.opset >= 13 and self.add("Split", "x", np.int64([1, 3]), axis=1, outputs=2):
            split = self.nodes.pop()
            self.nodes.append(
                helper.make_node("SplitToSequence", split.input, [items := f"all{split.output[0]}"], axis=1)
            )
            for place, item in zip((0, -1), split.output):
                self.constants[f"at{item}"] = np.asarray(place, np.int64)
                self.nodes.append(helper.make_node("SequenceAt", [items, f"at{item}"], [item]))

    def branch(self):
        """Each branch has something to simplify, and the condition may be decided."""
        branches = {}
        for role in ("then_branch", "else_branch"):
            names = [f"{role}{len(self.values)}_{k}" for k in range(3)]
            kinds = [self.dice.choice(["Neg", "Neg", "Identity", "Relu"]) for _ in names]
            nodes = [helper.make_node(kind, [a], [b]) for kind, a, b in zip(kinds, ["y", *names], names)]
            branches[role] = helper.make_graph(nodes, role, [], [helper.make_tensor_value_info(names[-1], 1, None)])
        first = self.add("Gather", self.add("Shape", "y"), self.dice.randint(0, 1))
        self.add("If", self.add("Cast", self.add("Sub", first, 1), to=9), reads=["y"], **branches)
