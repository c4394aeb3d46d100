#include <doctest/doctest.h>
#include <graft/expr/parse.hpp>
#include <graft/expr/print.hpp>
#include <graft/expr/prove.hpp>
#include <graft/expr/walk.hpp>
#include "support/random.hpp"
#include "support/text_graph.hpp"

using namespace graft;

namespace {

/// The names i to k are positions, from 0 on. All others are sizes.
bool follows(std::initializer_list<std::string_view> given, std::string_view goal) {
  arena symbols;
  const auto lookup = [&](std::string_view name) {
    return symbols.symbol(name, {name >= "i" && name <= "k" ? 0 : 1, int64_max});
  };
  for (const std::string_view text : given) REQUIRE(assume(*parse_condition(text, lookup)));
  return provable(*parse_condition(goal, lookup));
}

expr draw_formula(test::dice& dice, std::span<const expr> leaves, int depth) {
  if (depth == 0) return dice.below(4) == 0 ? dice.between(-3, 6) : leaves[dice.below(leaves.size())];
  const expr a = draw_formula(dice, leaves, depth - 1),
             b = draw_formula(dice, leaves, static_cast<int>(dice.between(0, depth - 1)));
  const expr divisor = dice.coin() ? leaves[0] : dice.between(2, 5);
  const expr other = draw_formula(dice, leaves, 0);
  return dice.pick<expr>({a + b, a - b, a * b, floor_div(a, divisor), floor_mod(a, divisor), min(a, b), max(a, b),
                          select(other >= 2, a, b)});
}

condition draw_condition(test::dice& dice, std::span<const expr> leaves) {
  const expr a = draw_formula(dice, leaves, static_cast<int>(dice.between(0, 2))),
             b = draw_formula(dice, leaves, static_cast<int>(dice.between(0, 2)));
  return dice.pick<condition>({a <= b, a < b, a <= b + 3, equal(a, b), not_equal(a, b), a <= b || a >= b + 2});
}

}  // namespace

TEST_CASE("what a scheduler needs is provable") {
  CHECK(follows({"n <= m", "m <= p"}, "n <= p"));
  CHECK(follows({"n + m <= 4096"}, "n <= 4096"));
  CHECK(follows({"i < (n + 7) // 8"}, "8*i < n"));
  CHECK(follows({"i < n", "j < m"}, "i*m + j < n*m"));
  CHECK(follows({}, "n % t < t"));
  CHECK(follows({}, "(n + t - 1) // t * t >= n"));
  CHECK(follows({}, "(n + t - 1) // t * t < n + t"));
  CHECK(follows({}, "n // t * t + n % t == n"));
  CHECK(follows({}, "n // t <= n"));
  CHECK(follows({"i < (n + t - 1) // t"}, "i*t < n"));
  CHECK(follows({"i < (n + t - 1) // t"}, "min(t, n - i*t) >= 1"));
  CHECK(follows({"i < n // t", "j < t"}, "i*t + j < n"));
  CHECK(follows({"i < a", "j < b", "k < c"}, "(i*b + j)*c + k < a*b*c"));
  CHECK(follows({"j < m"}, "(i*m + j) // m == i and (i*m + j) % m == j"));
  CHECK(follows({"i < n*m"}, "i // m < n"));
  CHECK(follows({"n <= m"}, "n // t <= m // t"));
  CHECK(follows({"s <= t"}, "n // t <= n // s"));
  CHECK(follows({"n <= m", "a <= b"}, "n*a <= m*b"));
  CHECK(follows({"n <= 64", "m <= 64"}, "n*m <= 4096"));
  CHECK(follows({"n*m <= 4096"}, "n <= 4096"));
  CHECK(follows({"n % 32 == 0"}, "n % 8 == 0"));
  CHECK(follows({"n % 4 == 0", "n % 6 == 0"}, "n % 12 == 0"));
  CHECK(follows({"n % t == 0"}, "(n + t - 1) // t == n // t"));
  CHECK(follows({"n % t == 0"}, "n >= t"));
  CHECK(follows({}, "n // a // b == n // (a*b)"));
  CHECK(follows({}, "min(n, m) + max(n, m) == n + m"));
  CHECK(follows({"n == m or n == 1"}, "n <= m"));
  CHECK(follows({"i != j", "k < t"}, "i*t + k != j*t"));
}

TEST_CASE("what does not follow is not provable, and neither is what the budget does not reach") {
  CHECK(!follows({"n <= m"}, "m <= n"));
  CHECK(!follows({"i < n", "j <= m"}, "i*m + j < n*m"));
  CHECK(!follows({"n % 4 == 0", "n % 6 == 0"}, "n % 24 == 0"));
  CHECK(!provable(condition()));
  arena symbols;
  const expr n = symbols.symbol("n"), t = symbols.symbol("t");
  CHECK(!provable(ceil_div(n, t) * t >= n, 1));
}

TEST_CASE("no statement is provable that some values refute") {
  std::size_t beyond_algebra = 0;
  for (std::uint64_t seed = 0; seed < test::many_rounds; ++seed) {
    test::dice dice(seed);
    arena symbols;
    const std::array leaves{symbols.symbol("t"), symbols.symbol("i", {0, int64_max}),
                            symbols.symbol("d", {-3, int64_max})};
    const condition first = draw_condition(dice, leaves), second = draw_condition(dice, leaves),
                    goal = draw_condition(dice, leaves);
    {
      const arena::scope supposed(symbols);
      if (!assume(first) || !assume(second) || proved(simplified(goal)) || !provable(goal)) continue;
    }
    ++beyond_algebra;
    bool refutes = false;
    for (std::int64_t k = 0; k < 343; ++k) {
      const bindings at{{"t", k % 7 + 1}, {"i", k / 7 % 7}, {"d", k / 49 - 3}};
      refutes = refutes || (evaluate(first, at) == true && evaluate(second, at) == true && evaluate(goal, at) == false);
    }
    CHECK_MESSAGE(!refutes, concat({first, "; ", second, " => ", goal}));
  }
  CHECK(beyond_algebra > test::many_rounds / 30);
}

TEST_CASE("a guard that the others imply only together is dropped") {
  CHECK(test::outcome("x: float32[a]; y: float32[b]; z: float32[c]; q = Size(x); r = Size(y); s = Size(z);"
                      "d = Sub(r, q); e = Sub(s, r); f = Sub(s, q); g = Unsqueeze(d, [0]); h = Unsqueeze(e, [0]); i = "
                      "Unsqueeze(f, [0]);"
                      "t = Concat(g, h, i) {axis=0}; u = ConstantOfShape(t)") ==
        "float32[b - a, c - b, c - a] if b >= a if c >= b");
}

TEST_CASE("a false statement with many lower bounds ends within the budget") {
  CHECK(!follows({"i % 2 <= (i*n) % 2"}, "i <= (i + 3) // 4"));
}
