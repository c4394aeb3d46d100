"""Symbolic shapes for ONNX models, and what is built on them: simplifying, slicing, tiling, streaming and lowering.

>>> known = graft.infer("model.onnx", bind={"batch": 1})
>>> known["logits"].shape
(1, seq, 64)
"""

from . import _core
from ._analysis import Analysis, Guard, Node, Value
from ._compare import Comparison, Run, compare
from ._errors import CheckError, Error, FileError, GraftWarning, ModelError, RequestError
from ._formulas import Condition, Dim, Expr, equal, evaluate, maximum, minimum, negate, select
from ._models import Model
from ._operators import Call, Operators, Tensor
from ._padded import Padded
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
    SimplifyReport,
    SliceReport,
    StreamReport,
    Stretch,
    TileReport,
)
from ._rewrites import infer_shapes, list_rewrites, simplify, simplify_with_report
from ._streamer import Streamer
from ._verbs import axes, batch, check, convert, cost, extract, infer, lower, ops, pad, slice, stream, tile

__version__: str = _core.version

__all__ = [
    "Analysis", "AxesReport", "Axis", "Call", "CheckError", "CheckReport", "Comparison", "Condition", "ConvertReport",
    "Cost", "CostReport", "Counts", "Cut", "Dim", "Error", "Expr", "ExtractReport", "Fault", "FileError",
    "GraftWarning", "Guard", "LowerReport", "Model", "ModelError", "Node", "Operator", "Operators", "OpsReport",
    "PadReport", "Padded", "RequestError", "RewriteReport", "Run", "SimplifyReport", "SliceReport", "StreamReport",
    "Streamer", "Stretch", "Tensor", "TileReport", "Value", "axes", "batch", "check", "compare", "convert", "cost",
    "equal", "evaluate", "extract", "infer", "infer_shapes", "list_rewrites", "lower", "maximum", "minimum", "negate",
    "ops", "pad", "select", "simplify", "simplify_with_report", "slice", "stream", "tile",
]  # fmt: skip
