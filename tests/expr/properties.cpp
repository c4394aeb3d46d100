// Random expressions, computed once with plain integers and once through the algebra.
#include <doctest/doctest.h>

#include <graft/expr/guards.hpp>
#include <graft/expr/parse.hpp>
#include <graft/expr/print.hpp>

#include "support/random.hpp"

using namespace graft;

namespace {

using samples = std::vector<std::optional<std::int64_t>>;

/// An expression beside its value at each point, worked out without the algebra. A missing value is undefined.
struct subject {
  expr formula;
  samples values;
};

std::int64_t round_down(std::int64_t a, std::int64_t b) { return (a - ((a % b) + b) % b) / b; }

class generator {
 public:
  explicit generator(std::uint64_t seed) : dice_(seed), points_(24) {
    for (bindings& point : points_) {
      point = {{"a", dice_.between(1, 12)}, {"b", dice_.between(0, 6)}, {"c", dice_.between(-9, 9)}};
    }
    leaves_ = {symbols.symbol("a"), symbols.symbol("b", {0, int64_max}), symbols.symbol("c", {})};
  }

  subject number(int depth) {
    if (depth == 0 || dice_.below(8) == 0) return leaf();
    const subject x = number(depth - 1);
    const subject y = dice_.coin() ? leaf() : number(depth - 1);
    const expr p = x.formula;
    const expr q = y.formula;
    using value = std::optional<std::int64_t>;
    switch (dice_.below(12)) {
      case 0:
      case 1: return combine(p + q, x, y, [](std::int64_t a, std::int64_t b) { return checked_add(a, b); });
      case 2: return combine(p - q, x, y, [](std::int64_t a, std::int64_t b) { return checked_add(a, -b); });
      case 3: return combine(p * q, x, y, [](std::int64_t a, std::int64_t b) { return checked_multiply(a, b); });
      case 4:
      case 5:
        return combine(floor_div(p, q), x, y,
                       [](std::int64_t a, std::int64_t b) { return b == 0 ? value() : round_down(a, b); });
      case 6:
        return combine(floor_mod(p, q), x, y,
                       [](std::int64_t a, std::int64_t b) { return b == 0 ? value() : ((a % b) + b) % b; });
      case 7: return combine(min(p, q), x, y, [](std::int64_t a, std::int64_t b) { return std::min(a, b); });
      case 8: return combine(max(p, q), x, y, [](std::int64_t a, std::int64_t b) { return std::max(a, b); });
      case 9:
        return combine(trunc_div(p, q), x, y, [](std::int64_t a, std::int64_t b) { return b == 0 ? value() : a / b; });
      case 10:
        return combine(trunc_mod(p, q), x, y, [](std::int64_t a, std::int64_t b) { return b == 0 ? value() : a % b; });
      default: break;
    }
    const subject test = truth(depth - 1);
    subject out{select(condition(test.formula), p, q), test.values};
    for (std::size_t k = 0; k < points_.size(); ++k) {
      if (test.values[k]) out.values[k] = *test.values[k] != 0 ? x.values[k] : y.values[k];
    }
    return out;
  }

  subject truth(int depth) {
    const auto flag = [](bool holds) { return holds ? 1 : 0; };
    if (depth > 0 && dice_.below(3) == 0) {
      const subject x = truth(depth - 1);
      const subject y = truth(depth - 1);
      const condition p(x.formula);
      const condition q(y.formula);
      if (dice_.coin())
        return combine((p && !q).form(), x, y, [&](std::int64_t a, std::int64_t b) { return flag(a != 0 && b == 0); });
      return combine((p || q).form(), x, y, [](std::int64_t a, std::int64_t b) { return a | b; });
    }
    const subject x = number(depth);
    const subject y = number(std::min(depth, 1));
    if (dice_.coin())
      return combine(equal(x.formula, y.formula).form(), x, y,
                     [&](std::int64_t a, std::int64_t b) { return flag(a == b); });
    return combine((x.formula < y.formula).form(), x, y, [&](std::int64_t a, std::int64_t b) { return flag(a < b); });
  }

  /// Checks `formula` against `expected` wherever that is defined, and returns how many points that was.
  int check(expr formula, const samples& expected) const {
    int checked = 0;
    for (std::size_t k = 0; k < points_.size() && formula.known(); ++k) {
      if (!expected[k]) continue;
      ++checked;
      if (evaluate(formula, points_[k]) == expected[k] && bounds(formula).contains(*expected[k])) continue;
      FAIL(to_string(formula), " is not ", *expected[k], " at a=", points_[k].at("a"), " b=", points_[k].at("b"),
           " c=", points_[k].at("c"));
    }
    return checked;
  }

  arena symbols;

 private:
  subject leaf() {
    subject out{dice_.coin() ? expr(dice_.between(-4, 8)) : dice_.pick(leaves_), {}};
    for (const bindings& point : points_) {
      out.values.push_back(out.formula.is_constant() ? out.formula.constant()
                                                     : point.find(symbol_name(out.formula))->second);
    }
    return out;
  }

  static subject combine(expr formula, const subject& x, const subject& y,
                         function_ref<std::optional<std::int64_t>(std::int64_t, std::int64_t)> operation) {
    subject out{formula, samples(x.values.size())};
    for (std::size_t k = 0; k < out.values.size(); ++k) {
      if (x.values[k] && y.values[k]) out.values[k] = operation(*x.values[k], *y.values[k]);
    }
    return out;
  }

  test::dice dice_;
  std::vector<bindings> points_;
  std::vector<expr> leaves_;
};

constexpr std::uint64_t seeds = 1500;

}  // namespace

TEST_CASE("the canonical form keeps an expression's value, and so does printing it") {
  int checked = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    generator random(seed);
    const subject made = random.number(4);
    checked += random.check(made.formula, made.values);
    if (!made.formula.known()) continue;
    const result<expr> read = parse_expr(to_string(made.formula), random.symbols);
    if (made.formula.node() != nullptr && made.formula.node()->size > 200 && !read) continue;
    REQUIRE_MESSAGE(read, read.error().message);
    random.check(*read, made.values);
  }
  CHECK(checked > 10 * seeds);
}

TEST_CASE("an assumption keeps every value at which it holds, and ends with its scope") {
  int checked = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    generator random(seed);
    const subject made = random.number(3);
    {
      const arena::scope scope(random.symbols);
      samples remaining = made.values;
      const std::array premises{random.truth(1), random.truth(2)};
      bool consistent = true;
      for (const subject& premise : premises) {
        consistent = consistent && assume(condition(premise.formula));
        for (std::size_t k = 0; k < remaining.size(); ++k) {
          if (premise.values[k] != 1) remaining[k].reset();
        }
      }
      const int points = random.check(simplified(made.formula), remaining);
      CHECK((consistent || points == 0));
      checked += points;
    }
    random.check(simplified(made.formula), made.values);
  }
  CHECK(checked > seeds);
}

TEST_CASE("reducing conditions keeps their conjunction") {
  int dropped = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    generator random(seed);
    std::vector<condition> conditions;
    samples together(24, 1);
    for (int count = 0; count < 4; ++count) {
      const subject next = random.truth(1);
      if (next.formula.node() == nullptr) continue;
      conditions.emplace_back(next.formula);
      for (std::size_t k = 0; k < together.size(); ++k) {
        together[k] = together[k] && next.values[k] ? std::optional(*together[k] & *next.values[k]) : std::nullopt;
      }
    }
    reduce_conditions(conditions);
    condition all = true;
    for (const condition each : conditions) {
      all = all && each;
      dropped += proved(each) ? 1 : 0;
    }
    random.check(all.form(), together);
  }
  CHECK(dropped > 0);
}
