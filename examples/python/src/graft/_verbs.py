"""The verbs of the command, as functions.

Each takes a model as a path, as the bytes of an `.onnx` file, as an `onnx.ModelProto` or as a `graft.Model`. `inputs`,
`bind`, `assume`, `set` and `fixed_initializers` are the command's --input, --bind, --assume, --set and
--fixed-initializers, and `operators` adds shape rules.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from . import _core
from ._analysis import Analysis
from ._compare import judge_with
from ._errors import RequestError, warn
from ._formulas import Dim, as_size, wrap
from ._models import FileName, Source
from ._operators import Operators
from ._reports import (
    AxesReport,
    Axis,
    CheckReport,
    ConvertReport,
    Cost,
    CostReport,
    Counts,
    Cut,
    ExtractReport,
    Fault,
    LowerReport,
    Operator,
    OpsReport,
    PadReport,
    RewriteReport,
    SliceReport,
    StreamReport,
    Stretch,
    TileReport,
)
from ._request import Assumptions, Bindings, Constants, InputDims, Names, Request, assumed, choice, names, open_report

_ANY_CHUNK = 2**63 - 1  # graft::any_chunk


def check(
    model: Source,
    *,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
    independent: str = "",
) -> CheckReport:
    """Lists all that makes a model invalid, or may mix the rows of the dim `independent`. The report is true if nothing does."""
    request = Request(model, inputs, bind, assume, operators, None, fixed_initializers, set)
    printed, members, _ = open_report(_core.check(request, independent))
    return CheckReport(
        *printed, tuple(Fault(fault["node"], fault["message"]) for fault in members["faults"]), members["nearest"]
    )


def infer(
    model: Source,
    *,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
    output: FileName | None = None,
) -> Analysis:
    """Infers every value of the main graph. With `output`, it also writes the model with its shapes."""
    request = Request(model, inputs, bind, assume, operators, output, fixed_initializers, set)
    native = _core.infer(request)
    warn(native.warnings())
    return Analysis(native, request.assume, bind)


def _budget(max_memory: int | str | None) -> int | None:
    budget = None if max_memory is None else _core.bytes_of(str(max_memory))
    if budget is None and max_memory is not None:
        raise RequestError(f"expected a number of bytes, such as 4096 or '8GB', found {max_memory!r}")
    return budget


def cost(
    model: Source,
    *,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
    largest: str = "",
    max_memory: int | str | None = None,
    output: FileName | None = None,
    fused: bool = False,
    runtime: Literal["onnxruntime"] | None = None,
) -> CostReport:
    """Counts work and memory. `largest` names a size to maximize within `max_memory`, and `output` an .svg file.

    With `fused`, the report also has the loop nests and their arena. With `runtime`, it estimates what a process needs.
    """
    request = Request(model, inputs, bind, assume, operators, output, fixed_initializers, set)
    in_runtime = runtime is not None and bool(choice("runtime", runtime, "onnxruntime"))
    printed, members, figures = open_report(_core.cost(request, largest, _budget(max_memory), bool(fused), in_runtime))
    work, weights, taken, given, peak = (None if figure is None else wrap(figure) for figure in figures)
    return CostReport(
        *printed, work, weights, taken, given, peak, members["largest"], members["fused"], members["runtime_bytes"]
    )


def tile(
    model: Source,
    *,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
    max_memory: int | str | None = None,
    tiles: tuple[int, int] | None = None,
    along: Names = (),
    piece: int | None = None,
    loop: bool = False,
    unchecked: bool = False,
    opset: int | None = None,
    check: int = 0,
    output: FileName | None = None,
) -> TileReport[Any]:
    """Rewrites a model to run piece by piece: within a budget such as "512MiB", on a grid, or along named dims."""
    request = Request(model, inputs, bind, assume, operators, output, fixed_initializers, set, unchecked, opset)
    judge_with(request, check)
    if tiles is not None and len(tiles) != 2:
        raise RequestError(f"expected rows and columns as tiles, found {tiles!r}")
    grid = None if tiles is None else (as_size(tiles[0]), as_size(tiles[1]))
    length = None if piece is None else as_size(piece)
    printed, members, made = open_report(
        _core.tile(request, _budget(max_memory), grid, names(along), length, bool(loop))
    )
    before, after = Cost(**members["before"]), Cost(**members["after"])
    stretches = tuple(Stretch(**part | {"piece": tuple(part["piece"])}) for part in members["stretches"])
    obstacles = tuple(Fault(one["node"], one["reason"]) for one in members["obstacles"])
    return TileReport(*printed, request.result(made), assumed(members), before, after, stretches, obstacles)


def stream(
    model: Source,
    *,
    along: str,
    chunk: int | Literal["any"] | None = None,
    max_length: int | None = None,
    pack_state: bool = False,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
    unchecked: bool = False,
    opset: int | None = None,
    check: int = 0,
    output: FileName | None = None,
) -> StreamReport[Any]:
    """Rewrites a model to take `chunk` positions of the dim `along` at a time; by default as few as its strides allow."""
    request = Request(model, inputs, bind, assume, operators, output, fixed_initializers, set, unchecked, opset)
    judge_with(request, check)
    length = None if chunk is None else _ANY_CHUNK if chunk == "any" else as_size(chunk)
    longest = None if max_length is None else as_size(max_length)
    printed, members, made = open_report(_core.stream(request, along, length, bool(pack_state), longest))
    figures = (members[name] for name in ("hop", "history", "look_ahead", "state_bytes"))
    delays = {name: port["delay"] for name, port in members["outputs"].items()}
    return StreamReport(*printed, request.result(made), assumed(members), delays, *figures)


def pad(
    model: Source,
    *,
    to: Mapping[str, int | Iterable[int]],
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
    unchecked: bool = False,
    opset: int | None = None,
    check: int = 0,
    output: FileName | None = None,
) -> PadReport[Any]:
    """Fixes every shape. `to` has the largest value of each size, or several, and each combination gives a model."""
    request = Request(model, inputs, bind, assume, operators, output, fixed_initializers, set, unchecked, opset)
    judge_with(request, check)
    lists = [(name, [*map(as_size, most if isinstance(most, Iterable) else [most])]) for name, most in to.items()]
    printed, members, made = open_report(_core.pad(request, lists))
    models = request.results(made, members["models"])
    return PadReport(*printed, models[-1], assumed(members), models)


def batch(
    model: Source,
    *,
    along: Mapping[str, int] | None = None,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
    unchecked: bool = False,
    opset: int | None = None,
    check: int = 0,
    output: FileName | None = None,
) -> RewriteReport[Any]:
    """Turns a model for one sample into one for any number. `along` has the inputs that get the batch, with their dims."""
    request = Request(model, inputs, bind, assume, operators, output, fixed_initializers, set, unchecked, opset)
    judge_with(request, check)
    printed, members, made = open_report(_core.batch(request, [*(along or {}).items()]))
    return RewriteReport(*printed, request.result(made), assumed(members))


def extract(
    model: Source,
    *,
    from_: Names = (),
    to: Names = (),
    keep_outputs: bool = False,
    stages: int | None = None,
    max_weights: int | str | None = None,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
    opset: int | None = None,
    check: int = 0,
    output: FileName | None = None,
) -> ExtractReport[Any]:
    """Cuts out the part of a model that computes the values `to` from the values `from_`, or cuts it into stages."""
    request = Request(model, inputs, bind, assume, operators, output, fixed_initializers, set, opset=opset)
    judge_with(request, check)
    count = None if stages is None else as_size(stages)
    printed, members, made = open_report(
        _core.extract(request, names(from_), names(to), bool(keep_outputs), count, _budget(max_weights))
    )
    parts = request.results(made, members["stages"] or [members])
    ports = tuple(members["inputs"]), tuple(members["outputs"])
    return ExtractReport(*printed, parts[-1], assumed(members), *ports, parts if members["stages"] else ())


def lower(
    model: Source,
    *,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
    to: Literal["ge", "onnx"] = "ge",
    keep_calls: bool = False,
    unchecked: bool = False,
    opset: int | None = None,
    check: int = 0,
    output: FileName | None = None,
) -> LowerReport[Any]:
    """Changes the dialect of a model."""
    request = Request(model, inputs, bind, assume, operators, output, fixed_initializers, set, unchecked, opset)
    judge_with(request, check)
    printed, members, made = open_report(_core.lower(request, choice("to", to, "ge", "onnx") == "ge", bool(keep_calls)))
    nodes = Counts(members["nodes_before"], members["nodes_after"])
    return LowerReport(*printed, request.result(made), assumed(members), nodes)


def convert(
    model: Source,
    output: FileName,
    *,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
    embed_weights: bool = False,
    all: bool = False,
    fused: bool = False,
    opset: int | None = None,
    check: int = 0,
) -> ConvertReport:
    """Writes a model in the format of the output's extension. The sizes only label the edges of a `.dot` file."""
    request = Request(model, inputs, bind, assume, operators, output, fixed_initializers, set, opset=opset)
    judge_with(request, check)
    printed, _, _ = open_report(_core.convert(request, bool(embed_weights), bool(all), bool(fused)))
    return ConvertReport(*printed, Path(output))


def slice(
    model: Source,
    *,
    value: str,
    axis: int,
    range: tuple[Dim | str | None, Dim | str | None],
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
) -> SliceReport:
    """The part of each input that a half-open range of a value needs. An end may be a formula, or None for the dim's."""
    begin, end = ("" if given is None else str(given) for given in range)
    request = Request(model, inputs, bind, assume, operators, None, fixed_initializers, set)
    printed, _, found = open_report(_core.slice(request, value, as_size(axis), begin, end))
    parts: dict[str, Any] = {}
    for name, needed, box in found:
        parts[name] = ("all" if needed else None) if box is None else tuple((wrap(a), wrap(b)) for a, b in box)
    return SliceReport(*printed, parts)


def axes(
    model: Source,
    *,
    node: str,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
) -> AxesReport:
    """What a node computes, and the axes along which it can be cut, as `graft slice --node` shows them."""
    printed, members, _ = open_report(
        _core.axes(Request(model, inputs, bind, assume, operators, None, fixed_initializers, set), node)
    )

    def cuts(listed: list[dict[str, int]]) -> tuple[Cut, ...]:
        return tuple(Cut(**at) for at in listed)

    found = (
        Axis(
            one["kind"],
            cuts(one["inputs"]),
            cuts(one["outputs"]),
            one["pieces"],
            cuts(one["beside"]),
            tuple(one["once"]),
        )
        for one in members["axes"]
    )
    return AxesReport(*printed, tuple(found), tuple(members["definitions"]), tuple(members["formulas"]))


def ops(*, operators: Operators | None = None) -> OpsReport:
    """Every operator, and the traits that it has."""
    printed, members, _ = open_report(_core.ops(() if operators is None else operators._rows()))
    return OpsReport(
        *printed, tuple(Operator(**row | {"traits": tuple(row["traits"])}) for row in members["operators"])
    )
