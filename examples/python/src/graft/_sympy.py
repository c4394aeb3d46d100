"""Formulas in SymPy's terms. It is imported only when one is asked for."""

from __future__ import annotations

from typing import Any

import sympy

from . import _core

_OPERATIONS: dict[str, Any] = {
    "sum": sympy.Add,
    "product": sympy.Mul,
    "floor_div": lambda a, b: sympy.floor(a / b),
    "mod": sympy.Mod,
    "min": sympy.Min,
    "max": sympy.Max,
    "select": lambda when, a, b: sympy.Piecewise((a, when), (b, True)),
    "zero": lambda a: sympy.Eq(a, 0),
    "non_zero": lambda a: sympy.Ne(a, 0),
    "non_negative": lambda a: sympy.Ge(a, 0),
    "all": sympy.And,
    "any": sympy.Or,
}


def convert(number: _core.Number) -> Any:
    if isinstance(number, int):
        return sympy.Integer(number)
    operation, operands = number.parts()
    if operation == "symbol":
        return sympy.Symbol(number.text())
    return _OPERATIONS[operation](*map(convert, operands)) if operands else _opaque(number)


def _opaque(formula: _core.Formula) -> Any:
    """SymPy does not round to float32, so such a part is a function that graft evaluates once it has numbers."""
    names = formula.symbols()

    def evaluate(cls: object, *sizes: Any) -> Any:
        if not all(size.is_Integer for size in sizes):
            return None
        value = formula.evaluate(dict(zip(names, map(int, sizes))))
        return sympy.nan if value is None else sympy.Integer(value)

    function = type(formula.text(), (sympy.Function,), {"eval": classmethod(evaluate)})
    return function(*map(sympy.Symbol, names))
