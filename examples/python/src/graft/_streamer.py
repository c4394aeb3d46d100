"""Runs a streaming model on pieces of any length."""

from __future__ import annotations

import json
from typing import Any

from ._errors import RequestError
from ._formulas import size_of
from ._sessions import run_session


def _size(dim: int | str, sizes: dict[str, int]) -> int:
    if isinstance(dim, str) and dim.startswith("stream."):  # a cache starts empty
        return 0
    return size_of(dim, sizes)


class Streamer:
    """Feeds an `onnxruntime.InferenceSession` of a model that `graft.stream` wrote.

    Joined, the results of all calls of `push` and of the final `flush` are the outputs of the offline model. Where a
    model has one input or one output, an array stands in place of a dict of arrays. Only `flush` returns an output
    without time; if the model has no other, `push` returns None.
    """

    def __init__(self, session: Any) -> None:
        metadata = session.get_modelmeta().custom_metadata_map
        if "graft.stream" not in metadata:
            raise RequestError("expected a session of a model that graft.stream wrote")
        self._session, self._layout = session, json.loads(metadata["graft.stream"])
        self._finals = self._layout.get("finals", {})
        self._ports = {port.name: port for port in session.get_inputs()}
        self.reset()

    def reset(self) -> None:
        """Forgets the signal so far."""
        self._waiting: dict[str, Any] = {}  # input that does not fill a chunk yet
        self._ready: dict[str, Any] = {}  # output that has not been returned yet
        self._feed: dict[str, Any] = {}
        self._latest: dict[str, Any] = {}  # what the last step gave for the final outputs
        self._sizes: dict[str, int] = {}
        self._pushed = dict.fromkeys(self._layout["inputs"], 0)
        self._steps = 0
        self._returned = dict.fromkeys(self._layout["outputs"], 0)

    def push(self, piece: Any) -> Any:
        """Takes the next positions of the inputs, and returns those of the outputs that are final now, which may be none.

        An input that does not depend on time has to be in the first piece, and keeps its value until it is given again.
        """
        import numpy as np

        inputs = self._layout["inputs"]
        given = dict(piece) if isinstance(piece, dict) else {next(iter(inputs)): piece}
        arrays = {name: np.asarray(array) for name, array in given.items()}
        self._check(arrays)
        if not self._feed:
            self._start(arrays)
        for name, port in inputs.items():
            self._pushed[name] += arrays[name].shape[port["axis"]]
            self._waiting[name] = np.concatenate([self._waiting[name], arrays.pop(name)], port["axis"])
        self._feed |= arrays
        while full := min(self._pushed[name] // port["chunk"] for name, port in inputs.items()) - self._steps:
            self._step(-1, full if self._layout.get("multiples") else 1)
        return self._take({})

    def flush(self) -> Any:
        """Ends the signal, and returns the rest of the outputs. The next `push` starts a new signal."""
        if not self._length:
            raise RequestError("the signal is empty")
        for name, port in self._layout["inputs"].items():
            if self._pushed[name] != self._whole_length(port):
                raise RequestError(
                    f"expected {self._whole_length(port)} positions of {name!r}, found {self._pushed[name]}"
                )
        chunks = max(-(-self._pushed[name] // port["chunk"]) for name, port in self._layout["inputs"].items())
        needed = [chunks + final["steps"] for final in self._finals.values()]
        for port in self._layout["outputs"].values():
            needed.append(-(-(port["delay"] + self._whole_length(port)) // port["chunk"]))
        while self._steps < max(needed):
            self._step(self._length)
        rest = self._take(self._latest)
        self.reset()
        return rest

    @property
    def _length(self) -> int:
        """How far the signal has come, in positions of time."""
        inputs = self._layout["inputs"].items()
        return next(self._pushed[name] for name, port in inputs if port["length"] == self._layout["along"])

    def _check(self, arrays: dict[str, Any]) -> None:
        own = {state["input"] for state in self._layout["states"]} | {self._layout["length"]}
        needed = set(self._layout["inputs"] if self._feed else self._ports.keys() - own)
        if not needed <= arrays.keys() <= self._ports.keys() - own:
            raise RequestError(f"expected the inputs {sorted(needed)}, found {sorted(arrays)}")
        for name, array in arrays.items():
            dims = [self._sizes.get(dim, dim) for dim in self._ports[name].shape]
            if name in self._layout["inputs"]:
                dims[self._layout["inputs"][name]["axis"]] = "any"
            if len(dims) != array.ndim or any(isinstance(a, int) and a != b for a, b in zip(dims, array.shape)):
                raise RequestError(f"expected the dims {dims} for {name!r}, found {list(array.shape)}")

    def _zeros(self, port: Any, axis: int | None = None, stated: list[int | str] | None = None) -> Any:
        """With `axis`, it has no positions along that. `stated` dims prevail over those that the session has inferred."""
        import numpy as np

        kind = port.type.removeprefix("tensor(").removesuffix(")")
        dims = [0 if k == axis else _size(dim, self._sizes) for k, dim in enumerate(stated or port.shape)]
        return np.zeros(dims, "float32" if kind == "float" else kind)

    def _start(self, arrays: dict[str, Any]) -> None:
        for name, array in arrays.items():
            self._sizes |= {
                dim: size for dim, size in zip(self._ports[name].shape, array.shape) if isinstance(dim, str)
            }
        self._waiting = {
            name: self._zeros(self._ports[name], port["axis"]) for name, port in self._layout["inputs"].items()
        }
        outputs = {port.name: port for port in self._session.get_outputs()}
        self._ready = {
            name: [self._zeros(outputs[name], port["axis"], port.get("dims"))]
            for name, port in self._layout["outputs"].items()
        }
        self._feed = {
            state["input"]: self._zeros(self._ports[state["input"]]) for state in self._layout["states"]
        } | self._waiting

    def _step(self, length: int, chunks: int = 1) -> None:
        import numpy as np

        for name, port in self._layout["inputs"].items():
            count = chunks * port["chunk"]
            chunk, self._waiting[name] = np.split(self._waiting[name], [count], port["axis"])
            missing = [(0, count - size if k == port["axis"] else 0) for k, size in enumerate(chunk.shape)]
            self._feed[name] = np.pad(chunk, missing).astype(self._feed[name].dtype, copy=False)
        if self._layout["length"]:
            self._feed[self._layout["length"]] = np.array(length, np.int64)
        results = self._run()
        self._feed |= {state["input"]: results[state["output"]] for state in self._layout["states"]}
        self._latest = {name: results[name] for name in self._finals}
        for name, port in self._layout["outputs"].items():
            early = max(port["delay"] - self._steps * port["chunk"], 0)
            self._ready[name].append(np.split(results[name], [early], port["axis"])[1])
        self._steps += chunks

    def _run(self) -> dict[str, Any]:
        """A constant state is written where it is read, which spares the runtime a copy."""
        constant = {one["output"]: self._feed[one["input"]] for one in self._layout["states"] if one.get("constant")}
        if not constant:
            return run_session(self._session, self._feed)
        names = [port.name for port in self._session.get_outputs() if port.name not in self._feed]
        binding = self._session.io_binding()
        for name, array in self._feed.items():
            binding.bind_cpu_input(name, array)
        for name in names:
            if (kept := constant.get(name)) is None:
                binding.bind_output(name)
            else:
                binding.bind_output(name, "cpu", 0, kept.dtype, kept.shape, kept.ctypes.data)
        self._session.run_with_iobinding(binding)
        results = zip(names, binding.get_outputs())
        return self._feed | {name: constant[name] if name in constant else value.numpy() for name, value in results}

    def _whole_length(self, port: dict[str, Any]) -> int:
        """Of an input or an output, if the signal ends where it stands now."""
        return max(_size(port["length"], {self._layout["along"]: self._length}), 0)

    def _take(self, finals: dict[str, Any]) -> Any:
        """A step may compute positions that the output will not have if the signal ends now, so those are held back."""
        import numpy as np

        out = dict(finals)
        for name, port in self._layout["outputs"].items():
            due = max(self._whole_length(port) - self._returned[name], 0)
            out[name], held = np.split(np.concatenate(self._ready[name], port["axis"]), [due], port["axis"])
            self._ready[name] = [held]
            self._returned[name] += out[name].shape[port["axis"]]
        return out if len(self._layout["outputs"]) + len(self._finals) > 1 else next(iter(out.values()), None)
