"""A random graph of what can be tiled, in which rows and columns change places with other dims."""

import numpy as np
from random_graph import RandomGraph


class RandomImageGraph(RandomGraph):
    window_ranks = (3, 4, 5)

    def makers(self, seed):
        return (
            [self.window] * 4
            + [self.transpose] * 2
            + [self.spread, self.enlarge, self.pad, self.move, self.arithmetic, self.add_depth]
        )

    def transpose(self):
        x, dims = self.pick()
        self.add("Transpose", x, perm=self.dice.sample(range(len(dims)), len(dims)))

    def add_depth(self):
        x, _ = self.pick(lambda a: a.dtype == np.float32 and a.ndim == 4)
        self.add("Tile", self.with_axes("Unsqueeze", x, [2], 13), [1, 1, self.dice.randint(2, 5), 1, 1])

    def spread(self):
        """A transposed convolution to a stated size, of a tensor whose own size is fixed."""
        count, stride = self.dice.randint(2, 3), self.dice.randint(1, 3)
        x = self.add("Add", self.add("ReduceMax", self.pick()[0], keepdims=0), self.floats([1, 2] + [4] * count))
        kernel = self.some(count, 1, 4)
        sizes = [3 * stride + size + self.dice.randint(1 - size, stride - 1) for size in kernel]
        self.add("ConvTranspose", x, self.floats([2, 4] + kernel), strides=[stride] * count, output_shape=sizes)

    def enlarge(self):
        x, _ = self.pick(lambda a: a.dtype == np.float32 and a.ndim == 4)
        self.add(
            "Resize",
            x,
            np.float32([]),
            np.float32([1, 1] + self.some(2, 1, 3)),
            mode=self.dice.choice(["nearest", "linear", "cubic"]),
            coordinate_transformation_mode=self.dice.choice(["half_pixel", "asymmetric", "pytorch_half_pixel"]),
        )

    def pad(self):
        x, dims = self.pick()
        self.add("Pad", x, [self.dice.choice([0, 0, 1, 2, -1]) for _ in range(2 * len(dims))])
