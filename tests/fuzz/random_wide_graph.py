"""A random network whose intermediates are far wider than its input and its output, so that tiling pays."""

import numpy as np
from random_graph import FAR, RandomGraph

WIDTH = 24


class RandomWideGraph(RandomGraph):
    opsets = (11, 12, 13, 14, 17, 18, 21, 23)

    def input_dims(self):
        return {"x": ["b", 4, "h", "w"]}

    def edge_sizes(self):
        return (1, 1, 17), (2, 23, 2), (1, 16, 16), (1, 19, 21)

    def makers(self, seed):
        self.image = self.add("Conv", "x", self.floats([WIDTH, 4, 1, 1]))
        layers = [self.convolve] * 3 + [self.residual, self.pool, self.enlarge, self.pad, self.excite, self.normalize]
        for _ in range(self.dice.randint(2, 6)):
            self.image = self.dice.choice(layers + [self.attend] * (seed % 3 == 2) * 4)() or self.image
        self.last = self.add("Conv", self.image, self.floats([1, WIDTH, 1, 1]))
        return [lambda: None]

    def model(self):
        whole = super().model()
        kept = [port for port in whole.graph.output if port.name == self.last]
        del whole.graph.output[:]
        whole.graph.output.extend(kept)
        return whole

    def weights(self, kernel, groups=1):
        return self.floats([WIDTH, WIDTH // groups, *kernel]) / 4

    def convolve(self):
        kernel, groups = self.some(2, 1, 4), self.dice.choice([1, 4, WIDTH])
        pads = [self.dice.randint(0, size - 1) for size in kernel * 2]
        kind = self.dice.choice(["Conv", "Conv", "ConvTranspose"])
        spec = {"strides": self.some(2, 1, 2), "dilations": self.some(2, 1, 2), "pads": pads, "group": groups}
        return self.add("Tanh", self.add(kind, self.image, self.weights(kernel, groups), self.floats([WIDTH]), **spec))

    def residual(self):
        return self.add("Add", self.image, self.add("Conv", self.image, self.weights([3, 3]), pads=[1] * 4))

    def pool(self):
        spec = {"kernel_shape": [3, 3], "strides": self.some(2, 1, 2), "pads": [1] * 4}
        return self.add(self.dice.choice(["MaxPool", "AveragePool"]), self.image, **spec)

    def enlarge(self):
        scales = np.float32([1, 1, *self.some(2, 1, 2)])
        return self.add("Resize", self.image, np.float32([]), scales, mode=self.dice.choice(["nearest", "linear"]))

    def pad(self):
        amounts = [0, 0, *self.some(2, 0, 2), 0, 0, *self.some(2, 0, 2)]
        return self.add("Pad", self.image, amounts, mode=self.dice.choice(["constant", "edge", "reflect"]))

    def excite(self):
        pooled = self.add(self.dice.choice(["GlobalAveragePool", "GlobalMaxPool"]), self.image)
        return self.add("Mul", self.image, self.add("Sigmoid", pooled))

    def normalize(self):
        scale, bias = self.floats([WIDTH]), self.floats([WIDTH])
        if self.opset >= 21:
            return self.add("GroupNormalization", self.image, scale, bias, num_groups=4, epsilon=0.01)
        return self.add("InstanceNormalization", self.image, scale, bias, epsilon=0.01)

    def attend(self):
        """Each column is a head, and each row attends to all rows or to the earlier ones."""
        rows, is_causal = self.add("Transpose", self.image, perm=[0, 3, 2, 1]), self.dice.randint(0, 1)
        if self.opset >= 23:
            mixed = self.add("Attention", rows, rows, rows, is_causal=is_causal)
        else:
            scores = self.add("MatMul", rows, self.add("Transpose", rows, perm=[0, 1, 3, 2]))
            if is_causal and self.opset >= 14:
                square = self.add("Slice", self.add("Shape", scores), [2], [FAR])
                ones = self.add("Expand", np.float32(1), square)
                scores = self.add("Sub", scores, self.add("Mul", self.add("Trilu", ones, np.int64(1)), np.float32(99)))
            mixed = self.add("MatMul", self.add("Softmax", scores, axis=3), rows)
        return self.add("Transpose", mixed, perm=[0, 3, 2, 1])
