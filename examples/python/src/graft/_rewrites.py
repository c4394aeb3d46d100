"""The verbs that give back a model in the form in which they got it. They take the arguments that all verbs do."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar, overload

from . import _core
from ._compare import judge_with
from ._errors import ModelError, warn
from ._models import FileName, Model, Proto, Source
from ._operators import Operators
from ._reports import (
    Counts,
    SimplifyReport,
)
from ._request import (
    Assumptions,
    Bindings,
    Constants,
    InputDims,
    Names,
    Request,
    assumed,
    choice,
    names,
    open_report,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

WeightFolding = Literal["auto", "always", "never"]
Held = TypeVar("Held", bound=Proto | bytes | Model)


class Sizes(TypedDict, total=False):
    inputs: InputDims | None
    bind: Bindings | None
    assume: Assumptions
    operators: Operators | None


class SimplifyOptions(Sizes, total=False):
    """The keywords of `simplify_with_report`."""

    fixed_initializers: bool
    set: Constants | None
    fold_weights: WeightFolding
    skip: Names
    fewest_nodes: bool
    check: int
    unchecked: bool
    opset: int | None


@overload
def infer_shapes(
    model: Source,
    check_type: bool = False,
    strict_mode: bool = False,
    data_prop: bool = False,
    *,
    output: FileName,
    **options: Unpack[Sizes],
) -> Path: ...
@overload
def infer_shapes(
    model: Held,
    check_type: bool = False,
    strict_mode: bool = False,
    data_prop: bool = False,
    *,
    output: None = None,
    **options: Unpack[Sizes],
) -> Held: ...
@overload
def infer_shapes(
    model: FileName,
    check_type: bool = False,
    strict_mode: bool = False,
    data_prop: bool = False,
    *,
    output: None = None,
    **options: Unpack[Sizes],
) -> Model: ...
def infer_shapes(
    model: Source,
    check_type: bool = False,
    strict_mode: bool = False,
    data_prop: bool = False,
    *,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    output: FileName | None = None,
) -> Any:
    """The model with the inferred types written in, in the form of `model`, or the path of `output`.

    The three flags are those of `onnx.shape_inference.infer_shapes`, though graft always follows the data, and always
    raises for shapes that cannot run. `check_type` also raises for a type that an operator does not take, and
    `strict_mode` for a stored type that is wrong.
    """
    request = Request(model, inputs, bind, assume, operators, output)
    minded = {"operands": check_type, "stored_type": strict_mode}
    for fault in json.loads(_core.check(request, "")[0])["faults"] if check_type or strict_mode else ():
        if minded.get(fault["topic"]):
            raise ModelError(fault["message"], fault["node"])
    warnings, made = _core.annotate(request)
    warn(warnings)
    return request.result(made)


def simplify_with_report(
    model: Source,
    *,
    inputs: InputDims | None = None,
    bind: Bindings | None = None,
    assume: Assumptions = (),
    operators: Operators | None = None,
    fixed_initializers: bool = False,
    set: Constants | None = None,
    fold_weights: WeightFolding = "auto",
    skip: Names = (),
    fewest_nodes: bool = False,
    check: int = 0,
    unchecked: bool = False,
    opset: int | None = None,
    output: FileName | None = None,
) -> SimplifyReport[Any]:
    """As `simplify`, with what there is to say about the result."""
    request = Request(model, inputs, bind, assume, operators, output, fixed_initializers, set, unchecked, opset)
    checked = judge_with(request, check)
    weights = choice("fold_weights", fold_weights, "auto", "always", "never")
    printed, members, made = open_report(_core.simplify(request, weights, names(skip), bool(fewest_nodes)))
    nodes = Counts(members["nodes_before"], members["nodes_after"])
    by_type = {name: Counts(**counts) for name, counts in members["operators"].items()}
    rewrites, unasked = members["rewrites"], tuple(members["unasked"])
    return SimplifyReport(
        *printed, request.result(made), assumed(members), nodes, by_type, tuple(checked), rewrites, unasked
    )


@overload
def simplify(
    model: Source,
    *,
    output: FileName,
    **options: Unpack[SimplifyOptions],
) -> Path: ...
@overload
def simplify(
    model: Held,
    *,
    output: None = None,
    **options: Unpack[SimplifyOptions],
) -> Held: ...
@overload
def simplify(
    model: FileName,
    *,
    output: None = None,
    **options: Unpack[SimplifyOptions],
) -> Model: ...
def simplify(
    model: Source,
    *,
    output: FileName | None = None,
    **options: Unpack[SimplifyOptions],
) -> Any:
    """Folds what shapes and constants decide. The result is in the form of `model`, or is the path of `output`.

    With `check`, both models run in onnxruntime at that many sizes, and `CheckError` is raised if they differ. A warning
    says so if the result holds at fewer sizes than were asked for.
    """
    report = simplify_with_report(model, output=output, **options)
    if report.unasked:
        warn([f"the simplified model holds only where {'; '.join(report.unasked)}"])
    return report.model


def list_rewrites() -> Mapping[str, str]:
    """The rewrites of `simplify` in their order, each name with what it does."""
    _, members, _ = open_report(_core.list_rewrites())
    return {row["name"]: row["summary"] for row in members["rewrites"]}
