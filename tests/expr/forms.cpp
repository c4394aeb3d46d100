#include <doctest/doctest.h>

#include <graft/expr/guards.hpp>
#include <graft/expr/parse.hpp>
#include <graft/expr/print.hpp>

using namespace graft;

namespace {

std::string canonical(std::string_view text, std::string_view assumption = "True") {
  arena symbols;
  const result<expr> value = parse_expr(text, symbols);
  if (!value) return value.error().message;
  REQUIRE(assume(*parse_condition(assumption, symbols)));
  return to_string(simplified(*value));
}

std::string reduced(std::initializer_list<std::string_view> texts) {
  arena symbols;
  std::vector<condition> conditions;
  for (const std::string_view text : texts) conditions.push_back(*parse_condition(text, symbols));
  reduce_conditions(conditions);
  std::erase_if(conditions, proved);
  return join(conditions, "; ");
}

}  // namespace

TEST_CASE("formulas come out as a person would write them") {
  CHECK(canonical("(((((h + 1) // 2 + 1) // 2 + 1) // 2 + 1) // 2 + 1) // 2") == "(h + 31) // 32");
  CHECK(canonical("batch*seq*24 // (batch*6)") == "4*seq");
  CHECK(canonical("(seq + past)*batch*8 // (2*past + 2*seq)") == "4*batch");
  CHECK(canonical("h + (4 - h % 4) % 4") == "4*((h + 3) // 4)");
  CHECK(canonical("(4 - h % 4) % 4") == "-h % 4");
  CHECK(canonical("h % 4") == "h % 4");
  CHECK(canonical("(h - 3) // 2 + 1") == "(h - 1) // 2");
  CHECK(canonical("max(max(s, t), s)") == "max(s, t)");
  CHECK(canonical("min(h, 2*((h + 1) // 2))") == "h");
  CHECK(canonical("a if a > b else b") == "max(a, b)");
  CHECK(canonical("-(a // 2)") == "-(a // 2)");
  CHECK(canonical("3 - a") == "3 - a");
}

TEST_CASE("comparisons open divisions and extrema") {
  CHECK(reduced({"min(seq, 64) == seq or min(seq, 64) == 1"}) == "seq <= 64");
  CHECK(reduced({"(h - 3) // 2 >= 1"}) == "h >= 5");
  CHECK(reduced({"b*h == b*w"}) == "h == w");
  CHECK(reduced({"1 <= n <= 8", "n <= 4"}) == "n <= 4");
  CHECK(reduced({"total == past + seq or total == 1 or past + seq == 1", "total <= past + seq"}) ==
        "total == 1 or total == past + seq");
}

TEST_CASE("assumptions simplify") {
  CHECK(canonical("min(seq, 64)", "seq <= 64") == "seq");
  CHECK(canonical("total - seq", "total == past + seq") == "past");
  CHECK(canonical("(h + 15) // 16", "h % 32 == 0") == "h // 16");
  CHECK(canonical("32*((h + 31) // 32)", "h % 32 == 0") == "h");
}

TEST_CASE("overflow, division by zero and oversize give unknown, which equals nothing") {
  arena symbols;
  const expr n = symbols.symbol("n");
  CHECK(!(expr(int64_max) + 1).known());
  CHECK(!(n * int64_max * 2).known());
  CHECK(!floor_div(int64_min, -1).known());
  CHECK(!floor_div(n, 0).known());
  CHECK(!identical(expr(), expr()));
  expr grown = n;
  for (int k = 0; k < 40; ++k) grown = floor_div(grown + 1, symbols.symbol("m") + k) * grown + n;
  CHECK(!grown.known());
}

TEST_CASE("what is not proved is not refuted") {
  arena symbols;
  const condition open = symbols.symbol("a") < symbols.symbol("b");
  CHECK(!proved(open));
  CHECK(!refuted(open));
}

TEST_CASE("parse errors say what and where") {
  CHECK(canonical("a / 2") == "cannot read 'a / 2': unexpected '/' (floor division is '//') at column 3");
  CHECK(canonical("min(a") == "cannot read 'min(a': expected ')', found the end at column 6");
  CHECK(canonical(std::string(100000, '(')).ends_with("it nests too deeply at column 202"));
  CHECK(to_identifier("p2o.dim.0") == "p2o_dim_0");
  CHECK(to_identifier("lambda") == "lambda_");
}
