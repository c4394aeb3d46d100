"""A random graph that only computes with sizes, so that it can run at sizes of any magnitude."""

import numpy as np
from random_graph import RandomGraph


class RandomSizeGraph(RandomGraph):
    def input_dims(self):
        return {"x": ["b", "h", "w", 0]}  # no elements, however large the other dims are

    def edge_sizes(self):
        lengths = [0, 4901, 99_999, 480_000, 2**24 + 1, 2**31 + 1]
        lengths += [int(2 ** self.dice.uniform(10, 33)) for _ in range(12)]
        return [self.dice.sample([length, 1, self.dice.randint(1, 300)], 3) for length in lengths]

    def makers(self, seed):
        return [self.size, self.size, self.rescale, self.narrow, self.resample, self.allow_for_nothing]

    def a_size(self):
        if self.dice.random() < 0.6 and any(self.runs[0][1][name].shape == (1,) for name in self.values):
            return self.pick(lambda a: a.dtype == np.int64 and a.shape == (1,))[0]
        return self.add("Gather", self.add("Shape", "x"), [self.dice.randint(0, 2)])

    def narrow(self):
        # onnxruntime joins two Casts in a row, even where that changes an overflow.
        int32 = lambda: self.add("Cast", self.add("Add", self.a_size(), [1]), to=6)
        other = int32() if self.dice.random() < 0.5 else np.int32([self.dice.choice([3, 160, 44_100])])
        result = self.add(self.dice.choice(["Mul", "Add", "Sub"]), int32(), other)
        self.add("Cast", self.add("Div", result, np.int32([self.dice.choice([1, 7, 441])])), to=7)

    def resample(self):
        scale = np.float32([self.dice.choice([0.5, 1023 / 1024, 0.7, 1 / 3, 1.5, 160 / 441, 3, 1333])])
        scaled = self.add(self.dice.choice(["Mul", "Div"]), self.add("Cast", self.a_size(), to=1), scale)
        self.add("Cast", self.add(self.dice.choice(["Floor", "Ceil", "Round"]), scaled), to=7)
