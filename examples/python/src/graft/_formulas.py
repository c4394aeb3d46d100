"""Sizes and conditions in symbols. One without a symbol is a plain int or bool."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias, TypeVar, overload

from . import _core
from ._errors import RequestError

if TYPE_CHECKING:
    import sympy

_Self = TypeVar("_Self", bound="_Symbolic")


def as_size(given: SupportsIndex) -> int:
    size = operator.index(given)
    if not -(2**63) <= size < 2**63:
        raise OverflowError(f"{size} does not fit into 64 bits")
    return size


def as_sizes(sizes: Mapping[str, int] | None, named: Mapping[str, int]) -> dict[str, int]:
    """By symbol. A dim whose name is no identifier can be given under either name."""
    out = {_core.identifier(name): as_size(size) for name, size in {**(sizes or {}), **named}.items()}
    if negative := [f"{name} = {size}" for name, size in out.items() if size < 0]:
        raise RequestError(f"expected sizes, found {', '.join(negative)}")
    return out


class _Symbolic:
    __slots__ = ("_formula",)

    def __init__(self, formula: _core.Formula) -> None:
        if not isinstance(formula, _core.Formula):
            raise TypeError("formulas come from an analysis; see graft.infer")
        self._formula = formula

    @property
    def symbols(self) -> frozenset[str]:
        return frozenset(self._formula.symbols())

    def to_python(self) -> str:
        """The formula as a Python expression in integers, as the command's JSON has it."""
        return self._formula.python()

    def to_sympy(self) -> sympy.Basic:
        """Needs SymPy. Its symbols are plain ones, such as `sympy.Symbol("seq")`."""
        from ._sympy import convert

        return convert(self._formula)

    def _evaluate(self, sizes: dict[str, int]) -> int:
        value = self._formula.evaluate(sizes)
        if value is not None:
            return value
        if missing := self.symbols - sizes.keys():
            raise RequestError(f"{self} needs a size for {', '.join(sorted(missing))}")
        raise ArithmeticError(f"{self} divides by zero or overflows at these sizes")

    def __eq__(self, other: object) -> bool:
        return self._formula.same(other._formula) if isinstance(other, _Symbolic) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._formula.identity())

    def __repr__(self) -> str:
        return self._formula.text()

    def __deepcopy__(self: _Self, memo: object) -> _Self:
        return self

    def __copy__(self: _Self) -> _Self:
        return self

    def __reduce__(self) -> Any:
        raise TypeError(f"{self} belongs to its analysis and cannot be pickled; use str() or to_python()")


class Expr(_Symbolic):
    """A size as a formula, such as `past + seq`. It keeps its analysis alive, and mixes only with that one's formulas."""

    __slots__ = ()

    def evaluate(self, sizes: Mapping[str, int] | None = None, /, **named: int) -> int:
        return self._evaluate(as_sizes(sizes, named))

    def __eq__(self, other: object) -> Any:
        """As a bool, whether both are the same formula. Where a condition is wanted, that they are equal."""
        if not isinstance(other, Expr | SupportsIndex):
            return NotImplemented
        holds = equal(self, other if isinstance(other, Expr) else operator.index(other))
        return _Equal(holds._formula) if isinstance(holds, Condition) else holds

    def __ne__(self, other: object) -> Any:
        if (same := self.__eq__(other)) is NotImplemented:
            return NotImplemented
        holds = negate(same)
        return _Unequal(holds._formula) if isinstance(holds, Condition) else holds

    __hash__ = _Symbolic.__hash__

    def __add__(self, other: Dim) -> Dim:
        return _compute("+", self, other)

    def __radd__(self, other: int) -> Dim:
        return _compute("+", other, self)

    def __sub__(self, other: Dim) -> Dim:
        return _compute("-", self, other)

    def __rsub__(self, other: int) -> Dim:
        return _compute("-", other, self)

    def __mul__(self, other: Dim) -> Dim:
        return _compute("*", self, other)

    def __rmul__(self, other: int) -> Dim:
        return _compute("*", other, self)

    def __floordiv__(self, other: Dim) -> Dim:
        return _compute("//", self, other)

    def __rfloordiv__(self, other: int) -> Dim:
        return _compute("//", other, self)

    def __mod__(self, other: Dim) -> Dim:
        return _compute("%", self, other)

    def __rmod__(self, other: int) -> Dim:
        return _compute("%", other, self)

    def __pow__(self, exponent: int) -> Dim:
        if operator.index(exponent) < 0:
            raise ValueError("a size has no negative powers")
        power: Dim = 1
        for _ in range(exponent):
            power = self * power
        return power

    def __neg__(self) -> Dim:
        return 0 - self

    def __pos__(self) -> Dim:
        return self

    def __abs__(self) -> Dim:
        return maximum(self, -self)

    def __ge__(self, other: Dim) -> Truth:
        return _decide(">=", unwrap(self), unwrap(other))

    def __le__(self, other: Dim) -> Truth:
        return _decide(">=", unwrap(other), unwrap(self))

    def __gt__(self, other: Dim) -> Truth:
        return self - 1 >= other

    def __lt__(self, other: Dim) -> Truth:
        return self + 1 <= other

    def __bool__(self) -> bool:
        return not equal(self, 0)


class Condition(_Symbolic):
    """A truth that depends on the sizes, such as `seq <= 64`. `&`, `|` and `~` combine conditions."""

    __slots__ = ()

    def evaluate(self, sizes: Mapping[str, int] | None = None, /, **named: int) -> bool:
        return bool(self._evaluate(as_sizes(sizes, named)))

    def __and__(self, other: Truth) -> Truth:
        return _decide("and", self._formula, unwrap_truth(other))

    def __or__(self, other: Truth) -> Truth:
        return _decide("or", self._formula, unwrap_truth(other))

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> Truth:
        return _decide("not", self._formula, 0)

    def __bool__(self) -> bool:
        raise TypeError(
            f"whether {self} holds depends on the sizes; evaluate it, or use graft.select, minimum or maximum"
        )


class _Equal(Condition):
    """Of two formulas that differ, but may be equal at some sizes."""

    def __bool__(self) -> bool:
        return False


class _Unequal(Condition):
    def __bool__(self) -> bool:
        return True


Dim: TypeAlias = int | Expr
Truth: TypeAlias = bool | Condition


def wrap(number: _core.Number) -> Dim:
    return number if isinstance(number, int) else Expr(number)


def wrap_truth(number: _core.Number) -> Truth:
    return bool(number) if isinstance(number, int) else Condition(number)


def unwrap(size: Dim) -> _core.Number:
    return size._formula if isinstance(size, Expr) else as_size(size)


def unwrap_truth(truth: Truth) -> _core.Number:
    if not isinstance(truth, bool | Condition):
        raise TypeError(f"expected a bool or a graft.Condition, found {type(truth).__name__}")
    return int(truth) if isinstance(truth, bool) else truth._formula


def _known(result: _core.Number | None) -> _core.Number:
    if result is None:
        raise OverflowError("the formula is too large, or a number in it passes 64 bits")
    return result


def _compute(operation: str, left: Dim, right: Dim) -> Dim:
    if operation in ("//", "%") and unwrap(right) == 0:
        raise ZeroDivisionError("a size is divided by zero")
    return wrap(_known(_core.combine(operation, unwrap(left), unwrap(right))))


def _decide(operation: str, left: _core.Number, right: _core.Number) -> Truth:
    return wrap_truth(_known(_core.combine(operation, left, right)))


def equal(a: Dim, b: Dim) -> Truth:
    """The condition that two sizes are equal. Unlike `a == b`, it has no truth value while it is undecided."""
    return _decide("==", unwrap(a), unwrap(b))


def minimum(a: Dim, b: Dim) -> Dim:
    return _compute("min", a, b)


def maximum(a: Dim, b: Dim) -> Dim:
    return _compute("max", a, b)


def select(when: Truth, if_true: Dim, if_false: Dim) -> Dim:
    """`if_true if when else if_false`, as a formula."""
    return wrap(_known(_core.choose(unwrap_truth(when), unwrap(if_true), unwrap(if_false))))


def negate(truth: Truth) -> Truth:
    """`not`, for a condition and for the bool that a decided one is."""
    return _decide("not", unwrap_truth(truth), 0)


@overload
def evaluate(given: Dim, sizes: Mapping[str, int] | None = None, /, **named: int) -> int: ...
@overload
def evaluate(given: Iterable[Dim], sizes: Mapping[str, int] | None = None, /, **named: int) -> tuple[int, ...]: ...
def evaluate(given: Dim | Iterable[Dim], sizes: Mapping[str, int] | None = None, /, **named: int) -> Any:
    """A dim or a whole shape at these sizes, whether or not it has symbols."""
    if isinstance(given, int | Expr):
        return given if isinstance(given, int) else given.evaluate(sizes, **named)
    return tuple(evaluate(dim, sizes, **named) for dim in given)


def size_of(dim: int | str, sizes: Mapping[str, int]) -> int:
    """A dim as a rewritten model's metadata spells it, at these sizes."""
    formula = dim if isinstance(dim, int) else _core.parse_size(dim)
    if formula is None:
        raise RequestError(f"expected a formula as a size of the model, found {dim!r}")
    return evaluate(wrap(formula), sizes)
