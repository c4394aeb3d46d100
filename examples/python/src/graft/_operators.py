"""Shape rules for operators that graft does not know."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias, TypeVar

from . import _core
from ._analysis import Value, make_value
from ._errors import ModelError, RequestError
from ._formulas import Dim, Truth, unwrap, unwrap_truth

_NEWEST = 1 << 30
Shape: TypeAlias = Sequence[Dim | None]


@dataclass(frozen=True)
class Tensor:
    """An output as a rule gives it. A dim or a shape of None is unknown, and a dtype of None is that of input 0."""

    shape: Shape | None
    dtype: str | None = None


@dataclass(frozen=True)
class Call:
    """The node that a rule is asked about."""

    inputs: tuple[Value | Any, ...]
    """None for one that is left out. Every tensor among them has a shape."""
    attributes: Mapping[str, Any]
    """Numbers, texts and lists of them; a `Value` for a tensor, and None for a graph."""
    opset: int
    output_count: int
    _required: list[tuple[_core.Number, str]] = field(default_factory=list, repr=False)

    def require(self, condition: Truth, message: str = "its rule requires what does not hold") -> None:
        """The node runs only where the condition holds. If that depends on the sizes, it becomes a guard."""
        if condition is False:
            raise ModelError(message)
        self._required.append((unwrap_truth(condition), str(message)))


Rule: TypeAlias = Callable[[Call], Shape | Tensor | Sequence[Shape | Tensor] | None]
_Rule = TypeVar("_Rule", bound=Rule)


class Operators:
    """A set of shape rules. Pass it to any function as `operators=`; nothing else is affected by it."""

    def __init__(self) -> None:
        self._rules: list[tuple[str, str, int, int, bool, Rule]] = []

    def shape_rule(
        self, domain: str, name: str, *, since: int = 1, until: int | None = None, replace: bool = False
    ) -> Callable[[_Rule], _Rule]:
        """A decorator for the rule of one operator, at the opsets from `since` to `until`.

        The rule gets a `Call`. It returns a shape or a `Tensor`, a list of them for several outputs, or None if it cannot
        tell. It raises `ModelError` for a node that is invalid. `replace` allows it to stand in for a built-in rule.
        """
        domain, last = "" if domain == "ai.onnx" else domain, _NEWEST if until is None else until
        if not 1 <= since <= last <= _NEWEST:
            raise RequestError(f"expected a range of opsets, found {since} to {until}")

        def register(rule: _Rule) -> _Rule:
            if any(old[:2] == (domain, name) and old[2] <= last and since <= old[3] for old in self._rules):
                raise RequestError(f"{domain}::{name} already has a rule at these opsets")
            self._rules.append((domain, name, since, last, bool(replace), rule))
            return rule

        return register

    def _rows(self) -> tuple[tuple[Any, ...], ...]:
        return tuple((*row[:5], partial(_apply, row[5])) for row in self._rules)


def _apply(rule: Rule, inputs: tuple[Any, ...], attributes: dict[str, Any], opset: int, outputs: int) -> Any:
    """The node's fault or None, what is required, and the dtype and dims of each output."""
    values = tuple(given and make_value(f"input {port}", given) for port, given in enumerate(inputs))
    named = {key: make_value(key, given) if isinstance(given, tuple) else given for key, given in attributes.items()}
    call = Call(values, named, opset, outputs)
    try:
        answer: Any = rule(call)
    except ModelError as fault:
        return str(fault), (), ()
    if answer is None:
        answer = []
    elif isinstance(answer, Tensor) or not any(isinstance(part, Tensor | tuple | list) for part in answer):
        answer = [answer]
    tensors = [part if isinstance(part, Tensor) else Tensor(part) for part in answer]
    return None, call._required, [(part.dtype, _dims(part.shape)) for part in tensors]


def _dims(shape: Shape | None) -> list[_core.Number | None] | None:
    return None if shape is None else [None if dim is None else unwrap(dim) for dim in shape]
