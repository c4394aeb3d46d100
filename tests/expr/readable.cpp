// Answers as a person would write them.
#include <doctest/doctest.h>
#include <graft/expr/abbreviate.hpp>
#include <graft/expr/guards.hpp>
#include <graft/expr/parse.hpp>
#include <graft/slice/region.hpp>
#include "support/random.hpp"

using namespace graft;

TEST_CASE("conditions on multiples are printed as remainders, and mean the same") {
  arena symbols;
  const expr h = symbols.symbol("h");
  const auto prints = [&](condition built, auto truth) {
    const condition read = *parse_condition(to_string(built), symbols);
    for (std::int64_t size = 1; size < 200; ++size) REQUIRE(evaluate(read, {{"h", size}}) == truth(size));
    return to_string(built);
  };
  CHECK(prints(equal(floor_mod(h + 1, 4), 1), [](auto n) { return (n + 1) % 4 == 1; }) == "h % 4 == 0");
  CHECK(prints(equal(ceil_div(h, 8), floor_div(h, 8)), [](auto n) { return (n + 7) / 8 == n / 8; }) == "h % 8 == 0");
  CHECK(prints(equal(ceil_div(h, 4), 8 * ceil_div(h, 32)), [](auto n) { return (n + 3) / 4 == 8 * ((n + 31) / 32); }) ==
        "(h + 3) % 32 < 4");
  std::array<condition, 2> guards{h >= 9, equal(floor_mod(h, 8), 0)};
  reduce_conditions(guards);
  CHECK(join(guards) == "h >= 16, h % 8 == 0");
}

TEST_CASE("formulas in float32 are read back as they were") {
  arena symbols;
  const expr h = symbols.symbol("h"), w = symbols.symbol("w");
  const auto of = [](auto value) { return float32::of(value); };
  for (const expr size : {floor32(of(h + 1) * of(0.3F)), ceil32(of(h) * (of(96.0F) / of(w))),
                          floor32(of(h * w) / of(3.0F)), floor32(of(h) * of(w) / of(3.0F)),
                          floor32(of(h) * of(96.0F) / of(w)), floor32(of(floor32(of(h) * of(0.7F))) * of(1e-5F)) + 1}) {
    REQUIRE(size.known());
    const result<expr> read = parse_expr(to_string(size), symbols);
    CHECK_MESSAGE((read && read->is_same_formula(size)), to_string(size));
  }
}

TEST_CASE("a long formula has named parts, which put together give it again") {
  arena symbols;
  expr size = symbols.symbol("height");
  const expr other = symbols.symbol("t1");
  for (int k = 2; k < 6; ++k) size = min(floor_div(size * other + 1, k), max(size - k, other * other));
  abbreviator brief;
  CHECK(brief(other + 1) == "t1 + 1");
  const std::string text = brief(size);
  CHECK(text.size() < 150);
  std::map<std::string, expr, std::less<>> named;
  const auto lookup = [&](std::string_view name) {
    return named.contains(name) ? named.find(name)->second : symbols.find_symbol(name);
  };
  for (const auto& [name, formula] : brief.parts()) named[name] = *parse_expr(formula, lookup);
  CHECK(!named.contains("t1"));
  CHECK(parse_expr(text, lookup)->is_same_formula(size));
}

TEST_CASE("clipping and joining ranges keeps them short, and their value") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    test::dice dice(seed);
    arena symbols;
    const expr n = symbols.symbol("n");
    range formula{symbols.symbol("a", {0, int64_max}), symbols.symbol("b", {0, int64_max})};
    const bindings sizes{{"a", dice.between(0, 900)}, {"b", dice.between(900, 1200)}, {"n", dice.between(1, 300)}};
    range numbers{sizes.at("a"), sizes.at("b")};
    for (int layer = 0; layer < 20; ++layer) {
      const std::int64_t shrink = layer % 7 == 0 ? 2 : 1, near = dice.between(0, 2), far = dice.between(0, 4),
                         scale = 8 >> (layer / 7 + 1);
      const auto step = [&](range part, expr extent) {
        const auto reach = [&](std::int64_t halo) {
          return clip({floor_div(part.begin - halo, shrink), ceil_div(part.end + halo, shrink)}, extent * scale);
        };
        return hull(reach(near), reach(far));
      };
      formula = step(formula, n);
      numbers = step(numbers, sizes.at("n"));
    }
    CHECK(to_string(formula).size() < 70);
    CHECK(evaluate(formula.begin, sizes) == numbers.begin.offset());
    CHECK(evaluate(formula.end, sizes) == numbers.end.offset());
  }
}
