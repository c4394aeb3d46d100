// Mistakes in rules and hosts that the compiler cannot catch, and code that only looks like one.
#include <doctest/doctest.h>
#include <graft/driver/builtin_rules.hpp>
#include <graft/expr/print.hpp>
#include <graft/expr/walk.hpp>
#include <graft/infer/infer.hpp>
#include <graft/registry/registry.hpp>
#include <graft/serial/attributes.hpp>
#include <unordered_set>
#include "support/text_graph.hpp"

using namespace graft;
using namespace graft::test;

namespace {

struct window_size {
  std::int64_t cells = 0;
};

/// The attribute `body` chooses among the rules below.
struct Probe {
  static constexpr schema decl{"acme",      "Probe", {1},
                               {"x", "w?"}, {"y"},   {{"body", ""}, {"window", attribute_kind::named}}};
};

template <int Number> struct Layer : without_shape_rule {
  static constexpr schema decl{"acme", std::string_view("0123456789").substr(Number, 1)};
};

expr stray_size() {
  static workspace other;
  return other.symbols.symbol("n");
}

}  // namespace

template <> struct graft::serializer<window_size> {
  static constexpr std::string_view name = "acme.window";
  static attribute_list save(const window_size& size) { return {{"cells", size.cells}}; }
  static result<window_size> load(const attribute_list& saved) {
    return window_size{*saved.get<std::int64_t>("cells")};
  }
};

template <> struct graft::shape_rule<Probe> {
  static void apply(context<Probe> c) {
    const std::string_view body = c.text("body");
    const std::span<const expr> span = c.dims("x");
    const shape d = c.dims("x");
    if (body == "square") c.require(d[0] == d[1], {"expected a square"});
    if (body == "checked") c.check(d[0] == 1 || !(d[1] != 4), {"expected a row, or four columns"});
    if (body == "lenient") c.require(!body.empty() || d[0] == d[1], {"expected a square, if strict"});
    if (body == "guard") c.require(d[0] <= 4, {"expected few rows"});
    if (body == "guard") c.invalid({"and then it fails"});
    if (body == "select") return c.set("y", {select(d[0] == 1, d[1], d[0])});
    if (body == "window") return c.set("y", {d[0] * c.attr<window_size>("window").cells});
    if (body == "bad dim") return c.set(0, {2 * d[2] + 1});
    if (body == "bad dim in a guard") c.require(d[2] <= 4, {"expected few"});
    if (body == "bad input") return c.set(0, c.dims(7));
    if (body == "bad output") return c.set(3, d);
    if (body == "foreign") return c.set(0, {max(d[0], stray_size())});
    if (body == "foreign result") return c.set(0, {stray_size()});
    const std::vector<expr> local(span.rbegin(), span.rend());
    c.set("y", fact{.kind = value_kind::tensor, .type = c.type("x"), .ranked = true, .dims = local});
  }
};

namespace {

struct host {
  workspace space;
  expr n = space.symbols.symbol("n"), m = space.symbols.symbol("m");
  fact x = space.tensor_of(dtype::float32, {n, m});

  result<operator_outputs> probe(const char* body) { return infer_operator<Probe>(space, {{x}, {{"body", body}}}); }
};

}  // namespace

TEST_CASE_FIXTURE(host, "== gives a condition, also beside a bool") {
  CHECK(!identical(n, m));
  CHECK(identical(n + 1, 1 + n));
  REQUIRE(probe("lenient"));
  CHECK(space.guards.empty());
  CHECK(evaluate(probe("select")->front().dims[0], {{"n", 1}, {"m", 5}}) == 5);
  REQUIRE(probe("checked"));
  CHECK(to_string(space.guards.back().holds) == "m == 4 or n == 1");
  REQUIRE(probe("square"));
  CHECK(to_string(space.guards.back().holds) == "n == m");
  CHECK(condition(element(n) == 3) == equal(n, 3));
  CHECK(std::unordered_set<expr>{n + m, m + n, n, 1}.size() == 3);
}

TEST_CASE_FIXTURE(host, "local dims and a span of the input's stay valid") {
  CHECK(to_string(probe("")->front()) == "float32[m, n]");
  const auto constant =
      infer_operator(space, driver::builtin_rules(), "", "Constant", {{}, {{"value", make_scalar(2.0F)}}});
  CHECK(*elements_of<float>(*constant->front().constant) == std::vector<float>{2});
}

TEST_CASE("a rule's own fault is blamed on it, with its operator") {
  for (const char* body : {"bad dim", "bad dim in a guard", "bad input", "bad output", "foreign", "foreign result"}) {
    INFO(body);
    const error fault = host().probe(body).error();
    CHECK(fault.kind == error_kind::rule);
    CHECK(fault.message.starts_with("acme::Probe: its rule has a fault: "));
  }
  const model branched = parse_model(
      "x: float32[n]; c: bool[]; y = If(c) {then_branch={t = acme::Probe(x) {body=foreign}}, else_branch={e = "
      "Neg(x)}}");
  CHECK(
      infer(branched, *table_of<inference_entry, registry<family<Probe>>>.over(driver::builtin_rules())).error().kind ==
      error_kind::rule);
}

TEST_CASE_FIXTURE(host, "formulas of two workspaces give an unknown, and the workspace notes it") {
  CHECK(!equal(n, stray_size()).known());
  CHECK(!max(n, stray_size()).known());
  CHECK(space.symbols.foreign_meetings() == 2);
  workspace other;
  CHECK(contains(infer_operator<Probe>(other, {{x}}).error().message, "another workspace"));
}

TEST_CASE_FIXTURE(host, "a workspace goes back to a checkpoint, and a failed call leaves nothing") {
  CHECK(!probe("guard"));
  CHECK(!assume(n <= 4 && m <= n - 9));
  CHECK((space.guards.empty() && !proved(n <= 4)));
  const workspace::checkpoint before = space.mark();
  REQUIRE(probe("square"));
  CHECK(identical(simplified(n), simplified(m)));
  space.roll_back(before);
  CHECK((space.guards.empty() && !identical(simplified(n), simplified(m))));
}

TEST_CASE_FIXTURE(host, "a host learns why an operator is unsupported, and a rule reads the host's attribute type") {
  x = space.tensor_of(dtype::int64, {n, m});
  CHECK(
      contains(infer_operator(space, driver::builtin_rules(), "", "Relu", {{fact{}}})->unsupported, "rank of input 0"));
  const result<std::vector<fact>> plain =
      infer_operator<Probe>(space, {{x}, {{"body", "window"}, {"window", to_attribute(window_size{3})}}});
  CHECK(to_string(plain->front()) == "int64[3*n]");
  CHECK(contains(
      infer_operator<Probe>(space, {{x}, {{"body", "window"}, {"window", named_attributes{"other"}}}}).error().message,
      "expected a acme.window"));
}

TEST_CASE_FIXTURE(host, "the rules of control flow look into a host's regions") {
  struct branches final : region_inferer {
    host* owner = nullptr;
    result<std::vector<fact>> infer(std::string_view attribute, std::span<const fact>) override {
      return owner->probe(attribute == "then_branch" ? "square" : "");
    }
  } regions;
  regions.owner = this;
  const element is_small = as_integer(n <= 4);
  const fact when = space.tensor_of(dtype::boolean, {}, std::span(&is_small, 1));
  const auto out =
      infer_operator(space, driver::builtin_rules(), "", "If",
                     {.inputs = {when}, .region_names = {"then_branch", "else_branch"}, .regions = &regions});
  REQUIRE_MESSAGE(out, out.error().message);
  CHECK(evaluate(out->front().dims[0], {{"n", 7}, {"m", 2}}) == 2);
  CHECK(to_string(space.guards.at(0).holds) == "n == m or n >= 5");
}

TEST_CASE("a table keeps the temporary ones that it lies over") {
  const auto layer = []<int Number>(Layer<Number>) {
    return table_of<inference_entry, registry<family<Layer<Number>>>>;
  };
  const table_stack<inference_entry> four =
      *layer(Layer<3>()).over(*layer(Layer<2>()).over(*layer(Layer<1>()).over(layer(Layer<0>()))));
  CHECK(four.find("acme", "0", 1));
  CHECK(!layer(Layer<0>()).over(inference_table(four)));
  CHECK(layer(Layer<4>()).over(four)->rows().size() == 5);
}
