"""What the verbs return. Printing a report gives what the command prints, and `to_json` what it prints with --json."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from ._formulas import Dim

Made = TypeVar("Made")


@dataclass(frozen=True)
class Report:
    _json: str = field(repr=False, compare=False)
    _text: str = field(repr=False, compare=False)

    def to_json(self) -> str:
        return self._json

    def __str__(self) -> str:
        return self._text.rstrip("\n")


@dataclass(frozen=True)
class Counts:
    """Of the nodes of the main graph."""

    before: int
    after: int


@dataclass(frozen=True)
class RewriteReport(Report, Generic[Made]):
    model: Made = field(repr=False)
    """The path of the output if there is one, and otherwise the model in the form of the source."""
    assumes: tuple[str, ...]
    """Where the result holds; everywhere that the original runs, if this is empty."""

    @property
    def unchecked(self) -> tuple[str, ...]:
        """The conditions outside which it may give other numbers, since no node checks them."""
        return tuple(json.loads(self.to_json()).get("unchecked", ()))


@dataclass(frozen=True)
class SimplifyReport(RewriteReport[Made]):
    nodes: Counts
    operators: Mapping[str, Counts]
    checked: tuple[Mapping[str, int], ...]
    """The sizes at which onnxruntime gave the same outputs for both models."""
    rewrites: Mapping[str, int]
    """How often each rewrite was applied."""
    unasked: tuple[str, ...]
    """Those of `assumes` that the call did not state."""


@dataclass(frozen=True)
class ExtractReport(RewriteReport[Made]):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    stages: tuple[Made, ...] = field(default=(), repr=False)
    """Where stages were asked for. The other members are about the last."""


@dataclass(frozen=True)
class LowerReport(RewriteReport[Made]):
    nodes: Counts


@dataclass(frozen=True)
class CostReport(Report):
    """A figure that graft cannot know is None."""

    multiply_adds: Dim | None
    weight_bytes: Dim | None
    input_bytes: Dim | None
    output_bytes: Dim | None
    peak_bytes: Dim | None
    largest: Mapping[str, int]
    fused: Mapping[str, Any] | None = None
    """The member `fused` of the JSON: the loop nests, and their arena."""
    runtime_bytes: int | None = None


@dataclass(frozen=True)
class Cost:
    peak_bytes: int
    multiply_adds: int
    peak_formula: int | str = 0
    """The peak at any sizes, as a Python expression."""
    knows_memory: bool = True
    knows_work: bool = True
    with_outputs: int = 0
    """The peak where the outputs count too."""


@dataclass(frozen=True)
class Stretch:
    """The nodes from `first` to `last`, which run tile by tile."""

    first: str
    last: str
    rows: int
    columns: int
    piece: tuple[int, int] = (0, 0)
    """The height and the width of a piece, if the stretch is a Loop."""
    end: str = ""
    """Why its last result is joined into a whole."""


@dataclass(frozen=True)
class Fault:
    node: str | None
    message: str


@dataclass(frozen=True)
class TileReport(RewriteReport[Made]):
    before: Cost
    after: Cost
    stretches: tuple[Stretch, ...]
    obstacles: tuple[Fault, ...] = ()
    """The nodes that cannot run on a tile."""


@dataclass(frozen=True)
class StreamReport(RewriteReport[Made]):
    delays: Mapping[str, int]
    """For each output, how many of its positions come before the first real one."""
    hop: int
    """Every chunk is a multiple of this."""
    history: int | None
    """How many positions of the input before a chunk its outputs depend on; None if there is no bound."""
    look_ahead: int
    state_bytes: int | str
    """A number, or a Python expression in the other sizes."""


@dataclass(frozen=True)
class PadReport(RewriteReport[Made]):
    models: tuple[Made, ...] = field(repr=False)
    """One for each combination of sizes. `model` is the last, which is the largest."""


@dataclass(frozen=True)
class CheckReport(Report):
    faults: tuple[Fault, ...]
    nearest: Mapping[str, int] | None
    """The nearest sizes that work, where those that were given break a guard."""

    def __bool__(self) -> bool:
        return not self.faults


@dataclass(frozen=True)
class ConvertReport(Report):
    output: Path


@dataclass(frozen=True)
class SliceReport(Report):
    inputs: Mapping[str, tuple[tuple[Dim, Dim], ...] | Literal["all"] | None]
    """For each input a half-open range on each dim; "all" if its rank is unknown, and None if nothing is read."""


@dataclass(frozen=True)
class Cut:
    port: int
    dim: int


@dataclass(frozen=True)
class Axis:
    kind: str
    inputs: tuple[Cut, ...]
    outputs: tuple[Cut, ...]
    pieces: str
    """How the results of the pieces combine."""
    beside: tuple[Cut, ...] = ()
    """Inputs that are cut where the output is."""
    once: tuple[int, ...] = ()
    """Inputs that apply once, after the pieces are combined."""


@dataclass(frozen=True)
class AxesReport(Report):
    axes: tuple[Axis, ...]
    definitions: tuple[str, ...] = ()
    """How an element of each output is computed, where the operator has a definition."""
    formulas: tuple[str, ...] = ()
    """Each output that depends on no data, as a formula in its indices."""


@dataclass(frozen=True)
class Operator:
    domain: str
    name: str
    first_opset: int
    last_opset: int | None
    traits: tuple[str, ...]


@dataclass(frozen=True)
class OpsReport(Report):
    operators: tuple[Operator, ...]
