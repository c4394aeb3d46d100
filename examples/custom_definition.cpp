// Operators of your own that have a schema, a shape rule and a definition, and nothing else, through every verb.
#include <cstdio>
#include <graft/define/define.hpp>
#include <graft/define/print.hpp>
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/driver/verbs.hpp>
#include <graft/ir/builder.hpp>
#include <graft/slice/check.hpp>

// [blur]
struct Blur {
  static constexpr graft::schema decl{"acme", "Blur", {1}, {"x"}, {"y"}};
};

template <> struct graft::shape_rule<Blur> {
  static void apply(context<Blur> c) {
    const shape x = c.dims("x", 2, 2);
    c.require(x[1] >= 5, {"expected at least 5 positions, found ", x[1]});
    c.set("y", {x[0], x[1] - 4});
  }
};

template <> struct graft::definition<Blur> {
  static scalar apply(definition_context<Blur> c) {
    const expr row = c.index()[0], t = c.index()[1];
    return c.sum(5, [&](expr k) { return item_at(k, {0.1, 0.2, 0.4, 0.2, 0.1}) * c.load("x", {row, t + k}); });
  }
};
// [end]

struct Difference {
  static constexpr graft::schema decl{"acme", "Difference", {1}, {"x"}, {"y"}};
};

template <> struct graft::shape_rule<Difference> {
  static void apply(context<Difference> c) { c.set("y", {c.dims("x", 2, 2)[0], c.dims("x")[1] - 1}); }
};

template <> struct graft::definition<Difference> {
  static scalar apply(definition_context<Difference> c) {
    const auto [row, t] = c.index<2>();
    return c.load("x", {row, t + 1}) - c.load("x", {row, t});
  }
};

struct Median {
  static constexpr graft::schema decl{"acme", "Median", {1}, {"x"}, {"y"}};
};

template <> struct graft::shape_rule<Median> {
  static void apply(context<Median> c) { c.set("y", c.dims("x", 2, 2)); }
};

template <> struct graft::definition<Median> {
  static scalar apply(definition_context<Median> c) {
    const auto x = [&](int k) { return c.load("x", {c.index()[0], clamp(c.index()[1] + k, 0, c.dims("x")[1] - 1)}); };
    // Neither the least nor the largest of four can be the median of five.
    const scalar low = max(min(x(-2), x(-1)), min(x(1), x(2))), high = min(max(x(-2), x(-1)), max(x(1), x(2)));
    return clamp(x(0), min(low, high), max(low, high));
  }
};

// [registry]
struct operators : graft::registry<graft::family<Blur, Difference, Median>> {};
// [end]

namespace {

template <class Report> bool show(const graft::result<Report>& report) {
  std::puts((report ? to_text(*report) : report.error().message).c_str());
  return static_cast<bool>(report);
}

bool goes_through_every_verb() {
  // [model]
  graft::graph_builder net;
  graft::value_id signal = net.input("x", graft::dtype::float32, {16, "time"});
  for (const char* type : {"acme::Blur", "acme::Median", "acme::Difference"}) signal = net.add(type, {signal});
  net.output(signal);
  const std::string y(net.name(signal));
  const graft::model source = std::move(net).finish(18);

  namespace driver = graft::driver;
  const auto tools = driver::toolchain_of<operators>().over(driver::builtin_toolchain());
  if (!tools) return false;
  // [end]

  // [verbs]
  const auto part = driver::slice(*tools, {.source = source, .value = y, .axis = 1, .begin = "a", .end = "b"});
  const auto cost = driver::cost(*tools, {source});
  const auto tiled = driver::tile(*tools, {.source = source, .along = {"time"}, .piece = 256});
  const auto live = driver::stream(*tools, {.source = source, .along = "time", .chunk = 64});
  const auto fixed = driver::pad(*tools, {.source = source, .to = {{"time", {512}}}});
  // [end]
  return show(part) && show(cost) && show(tiled) && show(live) && show(fixed) &&
         fixed->layouts[0].outputs[0].dims[1] == "time - 5" &&
         to_string(part->inputs[0].part.value_or(graft::region())) == "[0:16, max(a - 2, 0):min(b + 7, time)]" &&
         to_string(cost->cost.multiply_adds) == "80*time - 320" && tiled->stretches.size() == 1 &&
         live->layout.outputs[0].delay == 7;
}

bool is_folded() {
  graft::graph_builder net;
  const graft::value_id numbers = net.constant(graft::make_tensor<float>({1, 6}, {9, 1, 8, 2, 7, 3}));
  net.output(net.add("Add", {net.input("x", graft::dtype::float32, {5}),
                             net.add("acme::Difference", {net.add("acme::Median", {numbers})})}));
  const auto tools = graft::driver::toolchain_of<operators>().over(graft::driver::builtin_toolchain());
  if (!tools) return false;
  const auto simple = graft::driver::simplify(*tools, {std::move(net).finish(18)});
  return show(simple) && simple->model.main.nodes.size() == 1 &&
         simple->model.main.initializers[0].data.data == graft::make_vector<float>({-1, -1, -4, 0, 0}).data;
}

bool is_checked() {
  // [check]
  const auto make_trial = [](graft::draw between) { return graft::trial{{{{between(1, 4), between(2, 9)}}}}; };
  const auto reference = [](const graft::trial& given) {
    const graft::sample& x = given.inputs[0];
    return graft::sample::of({x.dims[0], x.dims[1] - 1},
                             [&](const auto& at) { return x.at({at[0], at[1] + 1}) - x.at(at); });
  };
  const graft::result<> verdict = graft::check_operator<Difference>(make_trial, reference, {.tight_slices = true});
  // [end]
  if (!verdict) std::puts(verdict.error().message.c_str());
  return verdict && graft::check_operator<Median>(make_trial);
}

bool is_composed() {
  // [compose]
  graft::workspace space;
  const graft::expr n = space.symbols.symbol("n", {3, 1000});
  const auto first = graft::define_operator<Difference>(space, {{space.tensor_of(graft::dtype::float32, {8, n})}});
  const auto second = graft::define_operator<Difference>(space, {{space.tensor_of(graft::dtype::float32, {8, n - 1})}});
  if (!first || !second) return false;
  const auto both = graft::compose(*second, 0, *first, 0);
  const std::string text = both ? to_string(*both, "y", std::array{std::string("x")}) : both.error().message;
  // y[i, j] = x[i, j + 2] - x[i, j + 1] - (x[i, j + 1] - x[i, j])
  // [end]
  std::puts(text.c_str());
  return text == "y[i, j] = x[i, j + 2] - x[i, j + 1] - (x[i, j + 1] - x[i, j])";
}

}  // namespace

int main() { return goes_through_every_verb() && is_folded() && is_checked() && is_composed() ? 0 : 1; }
