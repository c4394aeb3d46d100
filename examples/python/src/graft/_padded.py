"""Runs padded models on inputs of their true sizes."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._errors import RequestError
from ._formulas import size_of
from ._sessions import run_session
from ._sizes import spell


class _Gear:
    """One padded model."""

    def __init__(self, session: Any) -> None:
        metadata = session.get_modelmeta().custom_metadata_map
        if "graft.pad" not in metadata:
            raise RequestError("expected a session of a model that graft.pad wrote")
        self.session, self.layout = session, json.loads(metadata["graft.pad"])
        self.shapes = {port.name: port.shape for port in session.get_inputs() if port.name in self.layout["inputs"]}

    def rank(self) -> tuple[int, int]:
        decided = sum(size["most"] for size in self.layout["decided"].values())
        return sum(map(math.prod, self.shapes.values())), decided

    def excess(self, kind: str, sizes: Mapping[str, int]) -> str:
        for name, size in self.layout[kind].items():
            if sizes[name] > size["most"]:
                return f"{name} is {sizes[name]}, and the largest model holds {size['most']}"
        return ""

    def run(self, arrays: Mapping[str, Any], sizes: dict[str, int]) -> dict[str, Any]:
        """Adds the sizes that the data decides to `sizes`. The outputs still have their padding."""
        import numpy as np

        feed = {size["input"]: np.array([sizes[name]], np.int32) for name, size in self.layout["sizes"].items()}
        for name, array in arrays.items():
            feed[name] = np.zeros(self.shapes.get(name, array.shape), array.dtype)
            feed[name][tuple(map(slice, array.shape))] = array
        made = run_session(self.session, feed)
        sizes.update({name: int(made[size["output"]][0]) for name, size in self.layout["decided"].items()})
        return made


class Padded:
    """Stands in for the original's `onnxruntime.InferenceSession`, given a session of each model that `graft.pad` wrote."""

    def __init__(self, sessions: Any) -> None:
        self._gears = sorted(map(_Gear, sessions if isinstance(sessions, Iterable) else [sessions]), key=_Gear.rank)
        if not self._gears or any(gear.shapes.keys() != self._gears[0].shapes.keys() for gear in self._gears):
            raise RequestError("expected one or more sessions, all of which come from one original")

    def run(self, output_names: Iterable[str] | None, input_feed: Mapping[str, Any]) -> list[Any]:
        """Pads the inputs, runs the smallest model that holds them, and crops its outputs.

        If a size that the data decides overflows, a larger model runs. `RequestError` is raised if none is large enough.
        """
        import numpy as np

        arrays = {name: np.asarray(array) for name, array in input_feed.items()}
        sizes = self._sizes_of(arrays)
        for gear in self._gears:
            if excess := gear.excess("sizes", sizes):
                continue
            made = gear.run(arrays, sizes)
            if excess := gear.excess("decided", sizes):
                continue
            outputs = gear.layout["outputs"]
            names = list(output_names or outputs)
            if unknown := sorted({*names} - outputs.keys()):
                raise RequestError(f"the model has no output {unknown[0]!r}")
            return [made[name][(*(slice(size_of(dim, sizes)) for dim in outputs[name]), ...)] for name in names]
        raise RequestError(excess)

    def _sizes_of(self, arrays: Mapping[str, Any]) -> dict[str, int]:
        layout, sizes = self._gears[-1].layout, dict[str, int]()
        for name in self._gears[-1].shapes:
            if name not in arrays:
                raise RequestError(f"expected an array for the input {name!r}")
            sizes |= {
                dim: size for dim, size in zip(layout["inputs"][name], arrays[name].shape) if dim in layout["sizes"]
            }
        for name in self._gears[-1].shapes:
            wanted = tuple(size_of(dim, sizes) for dim in layout["inputs"][name])
            if arrays[name].shape != wanted:
                raise RequestError(f"expected the shape {wanted} for {name!r}, found {arrays[name].shape}")
        for guard in layout["guards"]:
            if isinstance(holds := _core.parse(guard), _core.Formula) and holds.evaluate(sizes) == 0:
                raise RequestError(f"the model needs {guard}, but {spell(sizes)}")
        return sizes
