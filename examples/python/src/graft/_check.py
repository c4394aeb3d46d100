"""Running a simplified model beside its original, in onnxruntime."""

from __future__ import annotations

import copy
import importlib.util
import os
import tempfile
from collections.abc import Mapping
from typing import Any

from . import _core
from ._analysis import Analysis, Value
from ._errors import CheckError, warn
from ._formulas import Expr
from ._request import Request
from ._sizes import draw_sizes


class _Unchecked(Exception):
    """The original itself gives nothing to compare with."""


def compare(request: Request, simplified: _core.Model, count: int) -> list[Mapping[str, int]]:
    """The sizes at which both agree. Raises `CheckError` where they do not, and warns if there are too few."""
    try:
        if importlib.util.find_spec("onnxruntime") is None:
            raise _Unchecked("onnxruntime is not installed")
        with tempfile.TemporaryDirectory() as folder:
            return _compare(request, simplified, count, folder)
    except _Unchecked as reason:
        warn([f"the simplified model was not checked: {reason}"])
        return []


def _compare(request: Request, simplified: _core.Model, count: int, folder: str) -> list[Mapping[str, int]]:
    request = copy.copy(request)
    request.output, request.opset = b"", None
    native = _core.infer(request)
    known = Analysis(native)
    source = _loadable(request, folder)
    try:
        original = _session(source)
    except Exception as fault:  # onnxruntime's exceptions have no common base
        raise _Unchecked(f"onnxruntime cannot load the original: {fault}") from None
    simplified.save(os.fsencode(result_file := os.path.join(folder, "simplified.onnx")))
    try:
        result = _session(result_file)
    except Exception as fault:
        raise CheckError(f"onnxruntime loads the original, but not the simplified model: {fault}") from None

    fed = [known[port.name] for port in original.get_inputs()]
    symbols = sorted({str(dim) for value in fed for dim in value.shape or () if isinstance(dim, Expr)})
    stated = [holds for holds, _ in native.guards() + native.presumes()] + [*map(_core.parse, simplified.assumes())]
    conditions = [holds for holds in stated if isinstance(holds, _core.Formula)]
    checked: list[Mapping[str, int]] = []
    trouble = "no sizes were found that pass the guards"
    for attempt, sizes in enumerate(draw_sizes(symbols, conditions, 4 * count + 8)):
        if sizes and sizes in checked:
            continue
        feed = {value.name: _noise(value, sizes, attempt) for value in fed}
        try:
            wanted, repeated = original.run(None, feed), original.run(None, feed)
        except Exception as fault:
            trouble = f"the original does not run at {spell(sizes)}: {fault}"
            continue
        _compare_outputs(result, feed, wanted, repeated, spell(sizes))
        checked.append(sizes)
        if len(checked) == count:
            return checked
    if not checked:
        raise _Unchecked(trouble)
    warn([f"the simplified model was checked at only {len(checked)} of {count} sizes"])
    return checked


def _compare_outputs(result: Any, feed: dict[str, Any], wanted: list[Any], repeated: list[Any], where: str) -> None:
    try:
        found = result.run(None, feed)
    except Exception as fault:
        raise CheckError(f"the original runs at {where}, but the simplified model does not: {fault}") from None
    for port, want, twin, got in zip(result.get_outputs(), wanted, repeated, found):
        if not _same(want, twin):
            warn([f"output {port.name!r} is random, and was not compared"])
        elif not _same(want, got):
            raise CheckError(f"the simplified model gives another {port.name!r} at {where}")


def _loadable(request: Request, folder: str) -> str | bytes:
    if isinstance(request.held, bytes):
        return request.held
    if request.file is not None and request.file.lower().endswith(b".onnx"):
        return os.fsdecode(request.file)
    saving = copy.copy(request)
    saving.output = os.fsencode(os.path.join(folder, "original.onnx"))
    _core.convert(saving, False, False, False)
    return os.fsdecode(saving.output)


def _session(model: str | bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _noise(value: Value, sizes: Mapping[str, int], attempt: int) -> Any:
    import numpy  # which onnxruntime brings

    if value.shape is None or value.dtype is None or not hasattr(numpy, value.dtype):
        raise _Unchecked(f"graft cannot make up data for the input {value.name!r}")
    dims = [dim if isinstance(dim, int) else dim.evaluate(sizes) for dim in value.shape]
    noise = numpy.random.default_rng(attempt)
    if value.dtype.startswith("float"):
        return numpy.asarray(noise.uniform(-1, 1, dims), value.dtype)
    # Integers are mostly indices, masks and lengths, for which 1 is valid and 0 often is.
    return numpy.asarray(noise.integers(attempt % 2, 2, dims), value.dtype)


def _same(want: Any, got: Any) -> bool:
    import numpy

    if isinstance(want, list):
        return isinstance(got, list) and len(want) == len(got) and all(map(_same, want, got))
    if isinstance(want, dict):
        return want.keys() == got.keys() and _same(numpy.array([*want.values()]), numpy.array([*got.values()]))
    if not isinstance(want, numpy.ndarray):
        return bool(want == got)
    if (want.shape, want.dtype) != (got.shape, got.dtype):
        return False
    if want.dtype.kind != "f":
        return bool(numpy.array_equal(want, got))
    largest = float(numpy.abs(want[numpy.isfinite(want)]).max(initial=0))
    return bool(numpy.allclose(want, got, 0, (1e-2 if want.itemsize == 2 else 1e-4) * largest, equal_nan=True))


def spell(sizes: Mapping[str, int]) -> str:
    return ", ".join(f"{name} = {size}" for name, size in sizes.items()) or "its fixed sizes"
