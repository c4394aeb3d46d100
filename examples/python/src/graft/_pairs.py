"""An original and what was made of it, and how each is fed."""

from __future__ import annotations

import copy
import json
import os
from collections.abc import Iterator
from typing import Any

from . import _core
from ._analysis import Analysis, Value
from ._errors import Error, warn
from ._formulas import Expr, evaluate
from ._models import Model, Source
from ._padded import Padded
from ._request import Request
from ._sessions import run_session
from ._sizes import draw_sizes, spell
from ._streamer import Streamer

Feed = dict[str, Any]
TOLERANCES = {"bfloat16": 5e-2, "float16": 1e-2, "float32": 1e-4}
ROWS = 3  # of a model that has been given a batch
MOST_WORK, MOST_BYTES = 2 * 10**10, 2**28  # of one run at the largest sizes


class CannotCompare(Exception):
    """The original itself gives nothing to compare with."""


class Pair:
    def __init__(self, request: Request, second: Model, folder: str) -> None:
        self._request, self._folder, self._sessions = request, folder, dict[tuple[int, bool], Any]()
        self._made = self._in_onnx(second)
        self._notes = self._made._native.metadata()
        self._source = self._in_onnx(Model(_core.load(request)))
        self._native = _core.infer(self._asking(self._source, sized=True))
        self._known, self._other = Analysis(self._native), Analysis(_core.infer(self._asking(self._made)))
        self._is_wrapped = bool({"graft.pad", "graft.stream"} & self._notes.keys())
        ports = [value.name for value in (*self._known.inputs, *self._known.outputs)]
        inner = [value.name for value in (*self._other.inputs, *self._other.outputs) if value.name not in ports]
        # A part of a model is fed with, and held against, values from inside the whole.
        self._inner = [] if self._is_wrapped else inner
        try:
            self._reference = self._exposing(self._source, [*ports, *self._inner]) if self._inner else self._source
            self._fed = [self._known[port.name] for port in self._session(self._reference, False).get_inputs()]
        except Exception as fault:  # onnxruntime's exceptions have no common base
            raise CannotCompare(f"onnxruntime cannot load the original: {fault}") from None
        self._batch_dims = {
            value.name: dim
            for value in self._other.inputs
            if value.name in ports and not self._is_wrapped
            for dim, (own, size) in enumerate(zip(self._known[value.name].shape or (), value.shape or ()))
            if isinstance(own, int) and own == 1 and isinstance(size, Expr) and str(size).startswith("batch")
        }

    @property
    def tolerance(self) -> float:
        types = {value.dtype for known in (self._known, self._other) for value in known.values}
        return max((share for name, share in TOLERANCES.items() if name in types), default=1e-9)

    def trials(self, count: int) -> Iterator[tuple[dict[str, int], list[Feed], Feed]]:
        """Sizes from small to large at which the original runs, each with a feed for each row and with the outputs."""
        stated = [holds for holds, _ in self._native.guards() + self._native.presumes()]
        texts = [*self._request.assume, *self._made._native.assumes(), *self._bounds_of_second()]
        conditions = [holds for holds in (*stated, *map(_core.parse, texts)) if isinstance(holds, _core.Formula)]
        dims = [(k, dim) for value in self._fed for k, dim in enumerate(value.shape or ()) if isinstance(dim, Expr)]
        symbols = sorted({name for _, dim in dims for name in dim.symbols})
        lists = {str(value.shape[0]) for value in self._fed if value.shape and len(value.shape) == 1}
        growing = sorted({name for k, dim in dims for name in dim.symbols if k > 0 or name in lists} or symbols)
        tried, trouble = list[dict[str, int]](), "no sizes were found that pass the guards"
        for turn in range(count):
            share = 0 if turn == 0 else 30.0 ** (turn + 1 - count)
            for attempt, sizes in enumerate(draw_sizes(symbols, growing, conditions, self._afford(share), turn)):
                if sizes and sizes in tried:
                    continue
                feeds = self._feeds(sizes, turn + attempt)
                try:
                    wanted = self.run_first(feeds, False)
                except Exception as fault:
                    trouble = f"the original does not run at {spell(sizes)}: {fault}"
                    continue
                tried.append(sizes)
                yield sizes, feeds, wanted
                break
        if not tried:
            raise CannotCompare(trouble)
        if len(tried) < count:
            warn([f"the models were compared at only {len(tried)} of {count} sizes"])

    def run_first(self, feeds: list[Feed], optimized: bool) -> Feed:
        """The outputs that the second model should give."""
        import numpy as np

        rows = [_run(self._session(self._reference, optimized), feed) for feed in feeds]
        parts = json.loads(self._notes.get("graft.parts", "{}"))
        out = {}
        for value in self._other.outputs:
            if value.name not in rows[0]:
                continue
            axis = next((k for k, dim in enumerate(value.shape or ()) if "batch" in str(dim)), 0)
            joined = [np.atleast_1d(row[value.name]) for row in rows] if self._batch_dims else []
            out[value.name] = np.concatenate(joined, axis) if joined else rows[0][value.name]
            for dim, begin, end, drops in parts.get(value.name, ()):
                out[value.name] = out[value.name][(*[slice(None)] * dim, begin if drops else slice(begin, end), ...)]
        if not out:
            raise CannotCompare("the models have no output of one name")
        return out

    def run_second(self, feeds: list[Feed], optimized: bool) -> Feed:
        import numpy as np

        session, feed = self._session(self._made, optimized), feeds[0]
        if "graft.pad" in self._notes:
            names = [*json.loads(self._notes["graft.pad"])["outputs"]]
            return dict(zip(names, Padded(session).run(names, feed)))
        if "graft.stream" in self._notes:
            return self._streamed(session, feed)
        if self._inner:
            feed = feed | _run(self._session(self._reference, optimized), feed)
        rows = {name: np.concatenate([one[name] for one in feeds], dim) for name, dim in self._batch_dims.items()}
        return _run(session, feed | rows)

    def shared_values(self, feed: Feed) -> Iterator[tuple[str, Any, Any]]:
        """What each model computes under one name, in the original's order. Nothing where the second is fed otherwise."""
        others = {value.name for value in self._other.values if value.dtype} - feed.keys()
        names = [value.name for value in self._known.values if value.dtype and value.name in others]
        if self._is_wrapped or self._batch_dims or self._inner or not names:
            return
        try:
            a, b = (_run(self._session(self._exposing(one, names), False), feed) for one in (self._source, self._made))
        except Exception:  # the run has said so already
            return
        yield from ((name, a[name], b[name]) for name in names)

    def _streamed(self, session: Any, feed: Feed) -> Feed:
        import numpy as np

        layout, streamer = json.loads(self._notes["graft.stream"]), Streamer(session)
        timed, finals = layout["outputs"], layout.get("finals", {})
        early, late = streamer.push(feed), streamer.flush()
        if not isinstance(late, dict):
            name = next(iter(timed | finals))
            early, late = {name: early}, {name: late}
        early = early if isinstance(early, dict) else dict.fromkeys(timed, early)
        return late | {name: np.concatenate([early[name], late[name]], port["axis"]) for name, port in timed.items()}

    def _bounds_of_second(self) -> Iterator[str]:
        for name, size in json.loads(self._notes.get("graft.pad", "{}")).get("sizes", {}).items():
            yield f"{name} <= {size['most']}"
        for value in () if self._is_wrapped else self._other.inputs:
            own = next((fed.shape for fed in self._fed if fed.name == value.name), None)
            for dim, size in zip(own or (), value.shape or ()):
                if isinstance(dim, Expr) and isinstance(size, int):
                    yield f"{dim} == {size}"

    def _afford(self, share: float) -> Any:
        """A test of whether a run at some sizes takes at most this share of the limits. None if they should be small."""
        if not share:
            return None
        work, _, taken, _, peak = _core.cost(self._asking(self._source, sized=True), "", None, False, False)[3]

        def is_within(amount: _core.Number | None, sizes: dict[str, int], most: float) -> bool:
            number = amount.evaluate(sizes) if isinstance(amount, _core.Formula) else amount
            return max(sizes.values(), default=0) <= 128 if number is None else number <= share * most

        limits = (work, MOST_WORK), (peak, MOST_BYTES), (taken, MOST_BYTES)
        return lambda sizes: all(is_within(amount, sizes, most) for amount, most in limits)

    def _feeds(self, sizes: dict[str, int], seed: int) -> list[Feed]:
        first = {value.name: _noise(value, sizes, (seed, 0, k)) for k, value in enumerate(self._fed)}
        return [
            first
            | {v.name: _noise(v, sizes, (seed, row, k)) for k, v in enumerate(self._fed) if v.name in self._batch_dims}
            for row in range(ROWS if self._batch_dims else 1)
        ]

    def _asking(self, model: Source, sized: bool = False) -> Request:
        """A request about another model, with the user's operators and perhaps the user's sizes."""
        out = copy.copy(self._request)
        plain = Request(model, None, None, (), None)
        out.source, out.file, out.held, out.output, out.constants = model, None, plain.held, b"", []
        out.opset, out.judge, out.fixed_initializers = None, None, False
        if not sized:
            out.inputs, out.bind, out.assume = [], [], []
        return out

    def _in_onnx(self, model: Model) -> Model:
        try:
            return model if model.dialect == "onnx" else Model(_core.lower(self._asking(model), False, False)[3])
        except Error as fault:
            raise CannotCompare(f"onnxruntime runs only ONNX, and {fault}") from None

    def _exposing(self, model: Model, names: list[str]) -> Model:
        return Model(_core.extract(self._asking(model), [], names, False, None, None)[3][0])

    def _session(self, model: Model, optimized: bool) -> Any:
        import onnxruntime

        if (id(model), optimized) not in self._sessions:
            options = onnxruntime.SessionOptions()
            options.log_severity_level = 4
            if not optimized:
                options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            model._native.save(os.fsencode(file := os.path.join(self._folder, f"{len(self._sessions)}.onnx")))
            self._sessions[id(model), optimized] = (
                model,
                onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"]),
            )
        return self._sessions[id(model), optimized][1]


def _run(session: Any, feed: Feed) -> Feed:
    return run_session(session, {port.name: feed[port.name] for port in session.get_inputs()})


def _noise(value: Value, sizes: dict[str, int], seed: tuple[int, int, int]) -> Any:
    import numpy  # which onnxruntime brings

    if value.shape is None or value.dtype is None or not hasattr(numpy, value.dtype):
        raise CannotCompare(f"graft cannot make up data for the input {value.name!r}")
    dims, noise = evaluate(value.shape, sizes), numpy.random.default_rng(seed)
    if value.dtype.startswith("float"):
        return numpy.asarray(noise.uniform(-1, 1, dims), value.dtype)
    # Integers are mostly indices, masks and lengths, for which 1 is valid and 0 often is. A mask must show something.
    drawn = numpy.asarray(noise.integers(seed[0] % 2, 2, dims), value.dtype)
    if drawn.ndim >= 2:
        drawn[..., :1] = 1
    return drawn
