"""A random network over a signal [b, CHANNELS, time], of all that can be streamed."""

import numpy as np
from random_graph import FAR, RandomGraph

CHANNELS = 4


class RandomStreamGraph(RandomGraph):
    opsets = (11, 12, 13, 14, 17, 17, 18, 19, 21)

    counts_positions = False

    def input_dims(self):
        return {"x": ["b", CHANNELS, "time"]}

    def feed(self, b, h, w):
        return {"b": b, "time": 96 + h}, {"x": self.floats([b, CHANNELS, 96 + h])}

    def makers(self, seed):
        self.signal = "x"
        layers = [self.convolve, self.branch] * 2 + [self.spread, self.pool, self.pad, self.trim, self.frame]
        layers += [self.enlarge, self.recur, self.accumulate, self.count, self.fold, self.regroup, self.transform]
        layers += [self.repeat_start, self.look_up, self.attend, self.attend]
        for _ in range(self.dice.randint(1, 6)):
            self.signal = self.dice.choice(layers)() or self.signal
        self.signal = self.add("Neg", self.signal)
        return [lambda: None]

    def model(self):
        whole = super().model()
        kept = [port for port in whole.graph.output if port.name == self.signal]
        del whole.graph.output[:]
        whole.graph.output.extend(kept)
        return whole

    def filter(self, taps, groups=1):
        return self.floats([CHANNELS, CHANNELS // groups, taps]) / 2, self.floats([CHANNELS])

    def size(self, value, dim):
        return self.add("Gather", self.add("Shape", value), np.int64(dim))

    def sizes(self, *dims):
        if None in dims:
            return None
        parts = [self.with_axes("Unsqueeze", dim, [0], 13) if isinstance(dim, str) else [dim] for dim in dims]
        return self.add("Concat", *parts, axis=0)

    def convolve(self):
        taps, groups, stride = self.dice.randint(1, 5), self.dice.choice([1, 1, 4]), self.dice.choice([1, 1, 2, 3])
        spec = {"pads": self.some(2, 0, taps + 1), "dilations": self.some(1, 1, 3)}
        if self.dice.random() < 0.15 and taps >= stride:
            spec = {"auto_pad": "SAME_UPPER"}
        made = self.add("Conv", self.signal, *self.filter(taps, groups), strides=[stride], group=groups, **spec)
        return self.add("Tanh", made)

    def attend(self):
        """Under a mask of positions or of blocks, which may look ahead, and may look back without a bound."""
        keys = self.add("Range", np.int64(0), self.size(self.signal, 2), np.int64(1))
        keys = self.add("Div", keys, np.int64(self.dice.choice([1, 1, 2, 3])))
        ahead = self.add("Sub", keys, keys and self.with_axes("Unsqueeze", keys, [1], 13))
        mask = self.add("Less", ahead, np.int64(self.dice.choice([1, 1, 2, 4])))
        if self.dice.random() < 0.6:
            mask = self.add("And", mask, self.add("Greater", ahead, np.int64(-self.dice.randint(1, 9))))
        signal = self.add("Tanh", self.signal)
        rows = self.add("Transpose", signal, perm=[0, 2, 1])
        masked = self.add("Where", mask, self.add("MatMul", rows, signal), np.float32(-1e5))
        return self.add("Transpose", self.add("MatMul", self.add("Softmax", masked, axis=2), rows), perm=[0, 2, 1])

    def branch(self):
        taps = self.dice.randint(2, 9)
        before = self.dice.randint(0, taps - 1)
        side = self.add("Conv", self.signal, *self.filter(taps), pads=[before, taps - 1 - before])
        return self.add(self.dice.choice(["Add", "Mul", "Max"]), self.add("Sigmoid", side), self.signal)

    def spread(self):
        taps, stride = self.dice.randint(1, 7), self.dice.randint(1, 3)
        spec = {"pads": self.some(2, 0, taps - 1), "output_padding": self.some(1, 0, stride - 1)}
        weights = self.filter(taps)[: self.dice.randint(1, 2)]
        return self.add("ConvTranspose", self.signal, *weights, strides=[stride], dilations=self.some(1, 1, 2), **spec)

    def pool(self):
        taps, kind = self.dice.randint(2, 4), self.dice.choice(["MaxPool", "AveragePool"])
        spec = {"kernel_shape": [taps], "strides": self.some(1, 1, 2), "pads": self.some(2, 0, taps - 1)}
        if kind == "MaxPool":
            spec["ceil_mode"] = self.dice.randint(0, 1) if spec["pads"][1] == 0 else 0
        elif self.opset < 19:
            spec["count_include_pad"] = self.dice.randint(0, 1)
        return self.add(kind, self.signal, **spec)

    def pad(self):
        mode = self.dice.choice(["constant", "edge", "reflect"])
        before, after = self.some(2, -2 if mode == "constant" else 0, 9)
        filler = [self.floats([])] * self.dice.randint(0, mode == "constant")
        if self.dice.random() < 0.3:  # up to a multiple
            missing = self.add("Mod", self.add("Neg", self.size(self.signal, 2)), np.int64(self.dice.randint(2, 4)))
            return self.add("Pad", self.signal, self.sizes(0, 0, before, 0, 0, missing), *filler, mode=mode)
        return self.add("Pad", self.signal, [0, 0, before, 0, 0, after], *filler, mode=mode)

    def trim(self):
        start, end, step = self.dice.randint(0, 5), self.dice.choice([FAR, -1, -4]), self.dice.choice([1, 1, 2, 3])
        if self.dice.random() < 0.3:  # and the channels backwards
            return self.add("Slice", self.signal, [-1, start], [-FAR, end], [1, 2], [-1, step])
        return self.add("Slice", self.signal, [start], [end], [2], [step])

    def frame(self):
        def end():
            dims = self.sizes(self.size("x", 0), 1, 1)
            return [self.add("Expand", self.floats([1, CHANNELS, self.dice.randint(1, 5)]), dims)]

        parts = end() * self.dice.randint(0, 2) + [self.signal] + end() * self.dice.randint(0, 1)
        return self.add("Concat", *parts, axis=self.dice.choice([2, -1]))

    def repeat_start(self):
        first = self.add("Tanh", self.add("Slice", self.signal, [0], [1], [2]))
        if self.dice.random() < 0.5:
            return self.add("Sub", self.signal, first)
        return self.add("Concat", *[first] * self.dice.randint(1, 3), self.signal, axis=2)

    def look_up(self):
        """With indices that are valid only inside the signal."""
        nines = self.add("Add", self.add("Mul", self.signal, np.float32(0)), np.float32(9.5))
        late = self.add("MaxPool", nines, kernel_shape=[3], pads=[1, 1])
        ones = self.add("Sub", late, np.float32(8))
        if self.dice.random() < 0.5:
            ones = self.add("Reshape", self.add("Transpose", ones, perm=[2, 0, 1]), [-1])
        places = self.add("Cast", ones, to=7)
        found = self.add("Gather", self.floats([3]), self.add("Div", np.int64(2), places))
        if found and self.runs[0][1][found].ndim == 1:
            found = self.add("Reshape", found, self.sizes(-1, self.size("x", 0), CHANNELS))
            found = self.add("Transpose", found, perm=[1, 2, 0])
        return self.add("Add", self.signal, found)

    def enlarge(self):
        mode, coordinates = self.dice.choice(["nearest", "linear"]), self.dice.choice(["half_pixel", "asymmetric"])
        spec = {"coordinate_transformation_mode": coordinates, "nearest_mode": self.dice.choice(["floor", "ceil"])}
        scales = np.float32([1, 1, self.dice.choice([2, 4, 0.5])])
        return self.add("Resize", self.signal, np.float32([]), scales, mode=mode, **spec)

    def recurrence(self, steps, width):
        kind, gates = self.dice.choice([("RNN", 1), ("GRU", 3), ("LSTM", 4)])
        rows = gates * width
        operands = [self.floats([1, rows, width]), self.floats([1, rows, width]) / 3, self.floats([1, 2 * rows])]
        if self.dice.random() < 0.5:
            operands += ["", self.add("Expand", self.floats([1, 1, width]), self.sizes(1, self.size(steps, 1), width))]
        return self.with_axes("Squeeze", self.add(kind, steps, *operands, hidden_size=width), [1], 13)

    def recur(self):
        steps = self.add("Transpose", self.signal, perm=[2, 0, 1])
        return self.add("Transpose", self.recurrence(steps, CHANNELS), perm=[1, 2, 0])

    def accumulate(self):
        sums = self.add("CumSum", self.signal, np.int64(2), exclusive=self.dice.randint(0, 1))
        return self.add("Mul", sums, np.float32(0.05))

    def count(self):
        """Positions, from a Range, a table, or a sum of ones."""
        self.counts_positions = True
        length, way = self.size(self.signal, 2), self.dice.randint(0, 2)
        if way == 0:
            places = self.add("Sin", self.add("Cast", self.add("Range", np.int64(0), length, np.int64(1)), to=1))
        elif way == 1:
            places = self.add("Slice", self.floats([CHANNELS, 3000]), [0], self.sizes(length), [1])
        else:
            ones = self.add("Expand", np.float32(1), self.sizes(length))
            places = self.add("Reciprocal", self.add("CumSum", ones, np.int64(0)))
        return self.add("Add", self.signal, places)

    def fold(self):
        """Time becomes part of a batch, for a recurrence over the channels."""
        order, back = self.dice.choice([([0, 2, 1], [0, 2, 1]), ([2, 0, 1], [1, 2, 0])])
        late = self.add("Conv", self.signal, *self.filter(3), pads=[1, 1])
        turned = [self.add("Transpose", one, perm=order) for one in (self.signal, late)]
        both = self.add("Add", *(self.add("Reshape", one, [-1, CHANNELS, 1]) for one in turned))
        mixed = self.recurrence(self.add("Transpose", both, perm=[1, 0, 2]), 1)
        rows = self.add("Reshape", self.add("Transpose", mixed, perm=[1, 0, 2]), self.add("Shape", turned[0]))
        return self.add("Transpose", rows, perm=back)

    def regroup(self):
        """A pixel shuffle, either way."""
        width = self.dice.choice([2, 8])
        even = self.add("Resize", self.signal, np.float32([]), np.float32([1, 1, 2])) if width == 8 else self.signal
        rows = self.add("Transpose", self.add("Pad", even, [0, 0, 1, 0, 0, 1]), perm=[0, 2, 1])
        mixed = self.add("MatMul", self.add("Reshape", rows, [0, -1, width]), self.floats([width, CHANNELS]))
        return self.add("Transpose", mixed, perm=[0, 2, 1])

    def transform(self):
        one = self.add("Pad", self.add("Slice", self.signal, [0], [1], [1]), [0, 0, 3, 0, 0, 3], mode="reflect")
        samples = self.add("Reshape", one, [0, -1, 1])
        spectrum = self.add("STFT", samples, np.int64(self.dice.randint(1, 4)), self.floats([6]), np.int64(6))
        return self.add("Transpose", self.add("Gather", spectrum, np.int64(1), axis=3), perm=[0, 2, 1])
