// An operator of your own that graft costs and tiles.
#include <cstdio>
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/driver/verbs.hpp>
#include <graft/ir/builder.hpp>
#include <graft/ops/categories.hpp>

// [operator]
struct Blur : graft::category::piecewise {  // y[c, t] is a weighted sum of x[c, t], ..., x[c, t + 4]
  static constexpr graft::schema decl{"acme", "Blur", {1}, {"x"}, {"y"}};
};

template <> struct graft::shape_rule<Blur> {
  static void apply(context<Blur> c) { c.set(0, {c.dims(0, 2, 2)[0], c.dims(0)[1] - 4}); }
};

template <> struct graft::slice_inferer<Blur> {
  static void apply(slice_context<Blur> c) {
    c.along<axis::elementwise>({{0, 0}}, 0);
    c.along<axis::sliding_window>({{0, 1}}, 1, {{.size = 5}});
  }
};
// [end]

// [cost]
template <> struct graft::cost_rule<Blur> {
  static expr apply(cost_context<Blur> c) { return 5 * c.output_size(); }
};
// [end]

// [piece]
struct Fade {  // y[c, t] = x[c, t] * 0.99 to the power of (start + t)
  static constexpr graft::schema decl{"acme", "Fade", {1}, {"x"}, {"y"}, {{"start", 0}}};
};
template <> struct graft::shape_rule<Fade> : math::same_shape_rule {};
template <> struct graft::slice_inferer<Fade> : math::unary_inferer {};
template <> struct graft::cost_rule<Fade> : math::no_products {};

template <> struct graft::piece_rule<Fade> {
  static void apply(piece_context<Fade> c) {
    const std::optional<std::int64_t> offset = c.part(1).begin.constant();
    if (!offset) return c.unsupported({"an attribute cannot hold a formula"});
    c.set_attribute("start", c.attr<std::int64_t>("start") + *offset);
  }
};
// [end]

struct operators : graft::registry<graft::family<Blur, Fade>> {};

int main() {
  graft::graph_builder net;
  graft::value_id signal = net.input("x", graft::dtype::float32, {16, 4104});
  for (const char* type : {"acme::Blur", "acme::Fade", "acme::Blur"}) signal = net.add(type, {signal});
  net.output(signal);
  const graft::model source = std::move(net).finish(18);

  namespace driver = graft::driver;
  const auto tools = driver::toolchain_of<operators>().over(driver::builtin_toolchain());
  if (!tools) return 1;
  const auto cost = driver::cost(*tools, {source});
  const auto tiled = driver::tile(*tools, {.source = source, .max_memory = 400'000});
  if (!cost || !tiled) {
    std::puts((cost ? tiled.error() : cost.error()).message.c_str());
    return 1;
  }
  std::puts((to_text(*cost) + to_text(*tiled)).c_str());
  return proved(cost->cost.multiply_adds == 5 * 16 * (4100 + 4096)) && !tiled->stretches.empty() ? 0 : 1;
}
