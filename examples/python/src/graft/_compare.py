"""Running two models side by side in onnxruntime."""

from __future__ import annotations

import importlib.util
import json
import math
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from . import _core
from ._errors import CheckError, RequestError, warn
from ._formulas import as_size
from ._models import Model, Source
from ._operators import Operators
from ._pairs import CannotCompare, Pair
from ._request import Assumptions, Bindings, Constants, InputDims, Request
from ._sizes import spell


@dataclass(frozen=True)
class Run:
    sizes: Mapping[str, int]
    optimized: bool
    output: str
    """The one that is furthest past its tolerance, or nearest to it."""
    difference: float
    """As a share of that output's largest element. It is infinite for another shape, or if the second model fails."""
    tolerance: float
    fault: str = ""

    def __bool__(self) -> bool:
        return self.difference <= self.tolerance

    def __str__(self) -> str:
        where = f"at {spell(self.sizes)}, {'with' if self.optimized else 'without'} optimizations"
        figure = f"{self.output!r} differs by {self.difference:.1e} of its largest element"
        return f"{where}: {self.fault or figure}" + (
            f", where {self.tolerance:.0e} is allowed" * (not self and not self.fault)
        )


@dataclass(frozen=True)
class Comparison:
    """It is true if the models agree in every run."""

    runs: tuple[Run, ...]
    first_difference: str | None
    """The first value that both models have by name and that differs, in the first run that fails."""

    @property
    def difference(self) -> float:
        return max(run.difference for run in self.runs)

    def to_json(self) -> str:
        """An infinite difference is null there."""
        runs = [asdict(run) | ({} if math.isfinite(run.difference) else {"difference": None}) for run in self.runs]
        return json.dumps({"agree": bool(self), "first_difference": self.first_difference, "runs": runs})

    def __bool__(self) -> bool:
        return all(self.runs)

    def __str__(self) -> str:
        verdict = "the models agree" if self else "the models differ"
        first = f", first in {self.first_difference!r}" if self.first_difference else ""
        return "\n".join([*map(str, self.runs), f"{verdict}{first}; the largest difference is {self.difference:.1e}"])


def compare(
    first: Source,
    second: Source,
    *,
    sizes: int = 3,
    tolerance: float | None = None,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
) -> Comparison:
    """Runs both models on noise, at this many sizes from small to large, with onnxruntime's optimizations and without.

    `second` may be what any verb has made of `first`. The other keywords speak of `first`. `tolerance` is a share of each
    output's largest element, and by default follows the narrowest real type in the models. With optimizations,
    an output may also differ by twice what those change in `first`.

    The sizes pass the guards of `first`, and grow to what 2e10 multiply-adds and 256 MiB allow. Reals are drawn between
    -1 and 1, and integers are 0 or 1. Random outputs are left out, with a warning. A batched model gets three samples,
    a part gets values from inside the whole, and a GE model is first lowered to ONNX.
    """
    if as_size(sizes) < 1 or not (tolerance is None or tolerance >= 0):
        raise RequestError("expected a positive number of sizes, and no negative tolerance")
    request = Request(first, inputs, bind, assume, operators, None, fixed_initializers, set)
    try:
        return _compared(request, _core.load(Request(second, None, None, (), None)), sizes, tolerance)
    except CannotCompare as reason:
        raise RequestError(f"the models cannot be compared: {reason}") from None


def judge_with(request: Request, check: int) -> list[Mapping[str, int]]:
    """Makes a verb compare its result at `check` sizes. The list gets those at which it has."""
    count, checked = 3 if check is True else as_size(check or 0), list[Mapping[str, int]]()
    if count < 0:
        raise RequestError(f"expected a number of sizes to check, found {count}")
    if count:
        request.judge = lambda made: checked.extend(judge(request, made, count))
    return checked


def judge(request: Request, made: _core.Model, count: int) -> list[Mapping[str, int]]:
    """The sizes at which both agree. Raises `CheckError` where they do not, and warns if they cannot be compared."""
    try:
        found = _compared(request, made, count, None)
    except CannotCompare as reason:
        warn([f"the result was not checked: {reason}"])
        return []
    if not found:
        first = f"; the first value that differs is {found.first_difference!r}" if found.first_difference else ""
        raise CheckError(f"the result is not the original's {next(run for run in found.runs if not run)}{first}")
    return [run.sizes for run in found.runs if not run.optimized]


def _compared(request: Request, second: _core.Model, count: int, tolerance: float | None) -> Comparison:
    if importlib.util.find_spec("onnxruntime") is None:
        raise CannotCompare("onnxruntime is not installed")
    with tempfile.TemporaryDirectory() as folder:
        pair, runs, first = Pair(request, Model(second), folder), list[Run](), None
        allowed = pair.tolerance if tolerance is None else tolerance
        for sizes, feeds, wanted in pair.trials(count):
            failed_before = not all(runs)
            runs += _runs_at(pair, sizes, feeds, wanted, allowed, tolerance is None)
            if not failed_before and not all(runs):
                differing = (name for name, a, b in pair.shared_values(feeds[0]) if difference(a, b) > allowed)
                first = next(differing, None)
        return Comparison(tuple(runs), first)


def _runs_at(
    pair: Pair, sizes: dict[str, int], feeds: list[Any], wanted: dict[str, Any], allowed: float, adapts: bool
) -> Iterator[Run]:
    again = pair.run_first(feeds, False)
    steady = [name for name in wanted if difference(wanted[name], again[name]) == 0]
    warn([f"output {name!r} is random, and was not compared" for name in wanted if name not in steady])
    warn([f"output {name!r} has no finite element at {spell(sizes)}" for name in steady if _is_void(wanted[name])])
    if not steady:
        raise CannotCompare("every output is random")
    for optimized in False, True:
        try:
            want = pair.run_first(feeds, True) if optimized else wanted
        except Exception:  # onnxruntime's optimizations can fail on a model that is right
            continue
        try:
            got = pair.run_second(feeds, optimized)
        except Exception as fault:
            yield Run(sizes, optimized, "", math.inf, allowed, f"the second model fails: {fault}")
            continue
        # The optimizations change roundings too, and the second model may be as far off as they put the first.
        limits = {name: max(allowed, 2 * difference(wanted[name], want[name]) if adapts else 0) for name in steady}
        found = {name: difference(want[name], got[name]) for name in steady}
        worst = max(steady, key=lambda name: (found[name] > limits[name], found[name]))
        shapes = [getattr(array, "shape", None) for array in (got[worst], want[worst])]
        other_shape = f"{worst!r} has the shape {shapes[0]}, and not {shapes[1]}" if shapes[0] != shapes[1] else ""
        yield Run(sizes, optimized, worst, found[worst], limits[worst], other_shape)


def _is_void(made: Any) -> bool:
    import numpy as np

    return isinstance(made, np.ndarray) and made.dtype.kind == "f" and made.size > 0 and not np.isfinite(made).any()


def difference(want: Any, got: Any) -> float:
    """The largest, as a share of the largest finite element. Integers have to be equal."""
    import numpy as np

    if isinstance(want, dict) and isinstance(got, dict) and want.keys() == got.keys():
        return difference(np.array([*want.values()]), np.array([got[key] for key in want]))
    if isinstance(want, list) and isinstance(got, list) and len(want) == len(got):
        return max(map(difference, want, got), default=0)
    if not isinstance(want, np.ndarray) or not isinstance(got, np.ndarray):
        return 0 if type(want) is type(got) and want == got else math.inf
    if (want.shape, want.dtype) != (got.shape, got.dtype):
        return math.inf
    if want.dtype.kind != "f":
        return 0 if np.array_equal(want, got) else math.inf
    finite = np.isfinite(want)
    if not np.array_equal(want[~finite], got[~finite], equal_nan=True) or not np.isfinite(got[finite]).all():
        return math.inf
    gap = float(np.abs(want[finite].astype(float) - got[finite]).max(initial=0))
    return gap / float(np.abs(want[finite]).max() or 1) if gap else 0
