import copy
import gc
import pickle

import graft
import pytest
import sympy


@pytest.fixture
def sizes(parse):
    return graft.infer(parse("(float[n, m] x) => (y) { y = Relu(x) }"))["x"].shape


def test_arithmetic_agrees_with_python(sizes):
    n, m = sizes
    for text in ("(3 * n - m) // 4", "7 % m + n % 3", "10 - n**2", "abs(n - m)", "-n // m", "100 // n"):
        formula = eval(text)
        for values in ({"n": 5, "m": 3}, {"n": 2, "m": 9}):
            assert formula.evaluate(**values) == eval(text, values.copy())
            assert eval(formula.to_python(), values.copy()) == eval(text, values.copy())
            assert formula.to_sympy().subs(values) == eval(text, values.copy())


def test_equal_formulas_are_one_key_and_constants_are_ints(sizes):
    n, m = sizes
    assert len({n + m, m + n, n, 1}) == 3
    assert type(n - n) is int
    assert repr((1, 2 * n + m)) == "(1, 2*n + m)"
    assert (n * m).to_sympy() == sympy.Symbol("n") * sympy.Symbol("m")
    assert copy.deepcopy(sizes) == sizes


def test_a_comparison_is_a_bool_only_where_it_is_decided(sizes):
    n, m = sizes
    assert (n + 1 > n) is True
    assert str((n <= 4) & graft.equal(m, 2)) == "m == 2 and n <= 4"
    assert (~(n < m)).evaluate(n=3, m=3) is True
    assert graft.select(n <= m, n, m) == graft.minimum(n, m)
    assert graft.select(graft.equal(n, 2), 7, m).to_sympy().subs({"n": 2}) == 7
    with pytest.raises(TypeError, match="depends on the sizes"):
        min(n, m)


def test_equality_is_a_condition_where_one_is_wanted(sizes):
    n, m = sizes
    assert not n == m and n != m and n != "n"
    assert graft.evaluate([graft.select(n == 2, 7, m), graft.select(n != 2, 7, m), 1], n=2, m=3) == (7, 3, 1)
    assert graft.negate(n >= 1) is False


def test_rounding_in_float32_survives_in_sympy(parse):
    text = '(float[n] x) => (y) { s = Constant <value_floats = [0.3628118]> () y = Resize(x, "", s) }'
    (size,) = graft.infer(parse(text))["y"].shape
    assert "floor32" in str(size)
    assert size.to_sympy().subs("n", 44100) == size.evaluate(n=44100)


def test_a_formula_outlives_its_analysis(sizes):
    gc.collect()
    assert (sizes[0] + 1).evaluate(n=2) == 3


def test_misuse_raises(sizes, llama):
    n, m = sizes
    other = graft.infer(llama).symbol("seq")
    for mix in (lambda: n + other, lambda: n == other, lambda: n < other, lambda: graft.select(n > 2, other, 1)):
        with pytest.raises(graft.RequestError, match="different analyses"):
            mix()
    for kind, misuse in (
        (ZeroDivisionError, lambda: n // 0),
        (OverflowError, lambda: n * 2**70),
        (OverflowError, lambda: n**1000),
        (TypeError, lambda: n + 0.5),
        (TypeError, lambda: n + (m > 2)),
        (TypeError, lambda: graft.select(n, 1, 2)),
        (TypeError, lambda: graft.Expr(3)),
        (TypeError, lambda: pickle.dumps(n)),
        (graft.RequestError, lambda: (n + m).evaluate(n=1)),
        (ArithmeticError, lambda: (n // m).evaluate(n=1, m=0)),
    ):
        with pytest.raises(kind):
            misuse()
