#include <doctest/doctest.h>
#include <cmath>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/builtin_rules.hpp>
#include <graft/expr/print.hpp>
#include "support/text_graph.hpp"

using namespace graft;
using namespace graft::test;

namespace {

/// `steps` computes `y` from the size `s`, an int64, or from `f`, the same as a float32.
driver::analysed_model sized(std::string_view steps) {
  const std::string text = concat({"x: float32[n]; s = Size(x); f = Cast(s) {to=1}; ", steps});
  const auto out = driver::analyse(parse_model(text), driver::builtin_rules());
  REQUIRE_MESSAGE(out, out.error().message);
  return *out;
}

std::string presumed(std::string_view text) {
  const auto subject = driver::analyse(parse_model(text), driver::builtin_rules());
  std::vector<std::string> bounds;
  for (const guard& bound : subject->known().presumptions()) bounds.push_back(to_string(bound.holds));
  return join(bounds, "; ");
}

/// The formula of `y` is right wherever it is claimed, and it is claimed for all small inputs.
void check_against(const driver::analysed_model& subject, expr formula, function_ref<std::int64_t(std::int64_t)> real) {
  REQUIRE(formula.known());
  CHECK(subject.known().check({{"n", limits::small_input}}));
  std::int64_t wrong = 0;
  const auto test = [&](std::int64_t n) {
    if (evaluate(formula, {{"n", n}}) != real(n) && subject.known().check({{"n", n}})) wrong = n;
  };
  for (std::int64_t n = 1; n <= 20'000; ++n) test(n);
  for (std::int64_t n = 20'000; n < std::int64_t{1} << 33; n += n / 1000 + 1) test(n);
  CHECK(wrong == 0);
}

std::int64_t floored(float number) { return static_cast<std::int64_t>(std::floor(number)); }

}  // namespace

TEST_CASE("a size that goes through float32 is right wherever its presumptions hold") {
  for (const char* text : {"0.5", "0.9990234375", "0.7", "1.5", "0.33333334", "0.36281179", "3.0", "1333.0"}) {
    INFO(text);
    const float scale = std::stof(text);
    const auto product = sized(concat({"p = Mul(f, ", text, "); y = Cast(p) {to=7}"}));
    check_against(product, product["y"].value[0].integer(),
                  [&](std::int64_t n) { return floored(static_cast<float>(n) * scale); });
    const auto quotient = sized(concat({"q = Div(f, ", text, "); c = Ceil(q); y = Cast(c) {to=7}"}));
    check_against(quotient, quotient["y"].value[0].integer(),
                  [&](std::int64_t n) { return -floored(-(static_cast<float>(n) / scale)); });
    const auto resized = sized(concat({"y = Resize(x, _, [", text, "])"}));
    check_against(resized, resized["y"].dims[0],
                  [&](std::int64_t n) { return floored(static_cast<float>(n) * scale); });
  }
}

TEST_CASE("a size that goes through int32 is right wherever its presumptions hold") {
  for (const std::int64_t factor : {3, 160, 44'100}) {
    const auto subject =
        sized(concat({"i = Cast(s) {to=6}; k = Cast(", factor, ") {to=6}; p = Mul(i, k); y = Cast(p) {to=7}"}));
    check_against(subject, subject["y"].value[0].integer(),
                  [&](std::int64_t n) { return static_cast<std::int32_t>(n * factor); });
  }
}

TEST_CASE("only what can go wrong is presumed, and check names it") {
  CHECK(presumed("x: float32[b, s, 8]; n = Size(x); y = Mul(n, 3)").empty());
  CHECK(presumed("x: float32[b, s]; n = Size(x); y = Cast(n) {to=6}") == "b*s <= 2147483647");
  CHECK(presumed("x: float32[n]; s = Size(x); y = Mul(s, s)") == "n*n <= 4611686018427387904");
  CHECK(presumed("x: float32[n]; y = Slice(x, [1], [2147483647])") == "n <= 2147483647");
  CHECK(presumed("x: float32[n]; y = Slice(x, [1], [9223372036854775807])").empty());
  CHECK(contains(sized("y = Floor(f)").known().check({{"n", 20'000'000}}).error().message,
                 "(Cast) has a formula that presumes n <= 16777216"));
}

TEST_CASE("a formula is unknown where its bound would exclude small inputs") {
  for (const char* steps : {"q = Mul(s, s); y = Mul(q, q)", "q = Mul(s, s); y = Cast(q) {to=1}"}) {
    const auto subject = sized(steps);
    CHECK(!subject["y"].has_value);
  }
}

TEST_CASE("sizes are read from 16-bit floats") {
  model source = parse_model("x: float32[4]; c = Cast([2.0]) {to=1}; y = Resize(x, _, c)");
  source.main.initializers[0].data = {dtype::float16, {1}, blob(std::string("\x00\x3e", 2))};
  CHECK(outcome(source) == "float32[6]");
  source.main.initializers[0].data = {dtype::bfloat16, {1}, blob(std::string{0x20, 0x40})};
  CHECK(outcome(source) == "float32[10]");
}

TEST_CASE("a monitor can stop an analysis, also inside a loop") {
  struct : progress_monitor {
    bool goes_on(std::string_view, std::size_t, std::size_t) override { return false; }
  } impatient;
  std::string text = "v0: float32[n]";
  for (int k = 0; k < 300; ++k) text += concat({"; v", k + 1, " = Relu(v", k, ")"});
  CHECK(outcome(text, {.monitor = &impatient}) == "error: interrupted");
  CHECK(outcome(
            "x: float32[n]; y = Loop(60, _, x) {body={i: int64[]; c: bool[]; v: float32[n]; a = Relu(v); b = Relu(a); "
            "d = Relu(b); e = Relu(d); f = Relu(e); return c, f}}",
            {.monitor = &impatient}) == "error: interrupted");
}
