#include <doctest/doctest.h>

#include <graft/expr/parse.hpp>
#include <graft/expr/print.hpp>
#include <graft/expr/walk.hpp>
#include "support/random.hpp"

using namespace graft;

namespace {
/// A computation, in symbols and in the machine's own float32 at one size.
struct twin {
  float32 formula;
  float number;
};

twin random_computation(test::dice& dice, arena& symbols, const bindings& sizes, int operations) {
  if (operations == 0) {
    const std::string name = dice.coin() ? "h" : "w";
    const auto literal = dice.pick<float>({1, 2, 0.25F, 3, 14, 96, 800, 1333, 1.3F, 0.3F});
    return dice.below(3) == 0 ? twin{float32::of(literal), literal}
                              : twin{float32::of(symbols.symbol(name)), static_cast<float>(sizes.at(name))};
  }
  const int left = static_cast<int>(dice.between(0, operations - 1));
  const twin a = random_computation(dice, symbols, sizes, left);
  const twin b = random_computation(dice, symbols, sizes, operations - 1 - left);
  switch (dice.below(8)) {
    case 0: return {min(a.formula, b.formula), std::min(a.number, b.number)};
    case 1: return {max(a.formula, b.formula), std::max(a.number, b.number)};
    case 2:
    case 3:
    case 4: return {a.formula * b.formula, a.number * b.number};
    default: return {a.formula / b.formula, a.number / b.number};
  }
}

/// Nothing where the integers outgrow 64 bits, which Python's do not.
std::optional<std::int64_t> spelled_value(expr formula, const bindings& sizes) {
  const result<expr> value =
      parse_expr(to_python(formula), [&](std::string_view name) { return expr(sizes.find(name)->second); });
  return value ? value->constant() : std::nullopt;
}
}  // namespace

TEST_CASE("a size that passes through float32 rounds as the machine rounds it") {
  test::dice dice(32);
  std::size_t spelled = 0;
  for (std::size_t round = 0; round < test::many_rounds; ++round) {
    arena symbols;
    const std::int64_t h = dice.between(1, dice.coin() ? 40 : 3000);
    const bindings sizes{{"h", h}, {"w", dice.coin() ? h * dice.between(1, 3) : dice.between(1, 3000)}};
    const twin x = random_computation(dice, symbols, sizes, static_cast<int>(dice.between(1, 3)));
    if (x.number >= limits::float_size || !x.formula.known()) continue;
    for (const auto& [formula, truth] :
         {std::pair(floor32(x.formula), std::floor(x.number)), std::pair(ceil32(x.formula), std::ceil(x.number))}) {
      const auto expected = static_cast<std::int64_t>(truth);
      const std::string text = to_string(formula);
      INFO(text, " at ", h, ", ", sizes.at("w"));
      CHECK(evaluate(formula, sizes) == expected);
      CHECK(bounds(formula).contains(expected));
      const std::optional<std::int64_t> value = spelled_value(formula, sizes);
      CHECK(value.value_or(expected) == expected);
      spelled += value ? 1U : 0U;
    }
  }
  CHECK(spelled > test::many_rounds);
}

TEST_CASE("a product that should be whole can fall short of it") {
  arena symbols;
  const float32 h = float32::of(symbols.symbol("h"));
  const expr resized = floor32(h * (float32::of(96.0F) * (float32::of(1.0F) / h)));
  CHECK(to_string(resized) == "floor32(h*(96*(1 / h)))");
  std::size_t short_by_one = 0;
  for (std::int64_t size = 1; size <= 300; ++size) {
    const auto number = static_cast<float>(size);
    const auto expected = static_cast<std::int64_t>(number * (96 * (1 / number)));
    CHECK(spelled_value(resized, {{"h", size}}) == expected);
    short_by_one += expected == 95 ? 1U : 0U;
  }
  CHECK(short_by_one > 0);
}

TEST_CASE("float32 gives up on what it cannot follow") {
  arena symbols;
  const float32 h = float32::of(symbols.symbol("h")), third = float32::of(0.3F);
  CHECK(floor32(h * third * third * third * float32::of(2.0F)).known());
  CHECK(!floor32(h * third * third * third * third).known());
  CHECK(!(h / float32::of(symbols.symbol("past", {0, int64_max}))).known());
  CHECK(!float32::of(symbols.symbol("h") - 2).known());
  CHECK(!float32::of(-1.5F).known());
}

TEST_CASE("nested roundings count towards the limit, which keeps a formula short in Python") {
  arena symbols;
  const auto scaled = [](expr size) { return floor32(float32::of(size + 1) * float32::of(1.3F)); };
  const expr thrice = scaled(scaled(scaled(symbols.symbol("h"))));
  REQUIRE(evaluate(thrice, {{"h", 20}}) == 48);
  CHECK(to_python(thrice).size() < 200'000);
  CHECK(!scaled(thrice).known());
  CHECK(!scaled(2 * thrice + symbols.symbol("w")).known());
}
